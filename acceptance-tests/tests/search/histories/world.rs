//! The Azure that a history takes place in: how it behaves, how its reads lag, and its policies.

use std::fmt;
use std::time::Duration;

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{Behaviour, Busy, Lag, NamespaceReply, Policy, Refusal, TagsApiReply};
use fastrand::Rng;
use serde_json::json;

use super::catalog::{CHILD_PROFILE, PREREQUISITES};
use super::{chance, pick};
use crate::cases::PARENT_PROFILE;

/// azfix looks for a write for about 30 s, so no longer lag is drawn.
pub const LONGEST_LAG: Duration = Duration::from_secs(25);
/// The tag that a policy adds or rewrites, and the value that it gives.
pub const POLICY_TAG: (&str, &str) = ("owner", "policy");

type Departure = (&'static str, fn(&mut Behaviour));

macro_rules! departures {
    ($($switch:ident = $value:expr),* $(,)?) => {
        &[$((stringify!($switch = $value), |behaviour| behaviour.$switch = $value)),*]
    };
}

const DEPARTURES: &[Departure] = departures![
    polls = 0,
    polls = 3,
    operation_time = Duration::from_secs(4),
    operation_time = Duration::from_secs(70),
    retry_after = Some(10),
    retry_after = None,
    page_size = 1,
    empty_first_page = true,
    if_none_match_honoured = false,
    references_in_other_case = true,
    tags_api_reply = TagsApiReply::Accepted,
    tags_api_reply = TagsApiReply::AcceptedButPollFails,
    endpoint_delete_removes_zone_group = false,
    profile_patch_merges_monitor_config = false,
    event_hubs_reply = NamespaceReply::Activating,
    event_hubs_reply = NamespaceReply::WithHeaders,
    service_bus_reply = NamespaceReply::Activating,
    service_bus_reply = NamespaceReply::WithoutHeaders,
    service_bus_put_demands_zone_flag = true,
    event_hubs_patch_demands_zone_flag = true,
    rule_set_shares_public_access = false,
    list_keys_without_local_auth = false,
    failed_namespace_update_shows_new_values = true,
    apim_polls_by_location_only = true,
];

pub struct World {
    departures: Vec<Departure>,
    /// A profile's PATCH cannot clear a value, so the user has allowed a PUT.
    pub needs_profile_put: bool,
    lag: Option<Lag>,
    /// How something else keeps the endpoints' subnets busy.
    busy_subnets: Option<(Refusal, Busy)>,
    pub tag_policy: Option<TagPolicy>,
    /// How long after an endpoint's create a policy attaches a zone group.
    pub dns_policy: Option<Duration>,
    pub latency: Duration,
    pub token_life: Duration,
}

#[derive(Clone, Copy, Debug)]
pub enum TagPolicy {
    Adds,
    Rewrites,
}

impl World {
    pub fn draw(rng: &mut Rng) -> Self {
        let rate = *pick(rng, &[5, 20, 40]);
        let lag = *pick(rng, &[Duration::from_secs(1), Duration::from_secs(3), Duration::from_secs(7), LONGEST_LAG]);
        Self {
            departures: DEPARTURES.iter().filter(|_| chance(rng, rate)).copied().collect(),
            needs_profile_put: chance(rng, 15),
            lag: chance(rng, 40).then(|| *pick(rng, &[Lag::Steady(lag), Lag::Flipping(lag)])),
            busy_subnets: chance(rng, 25).then(|| {
                let times = [Busy::ForLooks(8), Busy::Repeatedly { looks: 3, writes: 1 }, Busy::AfterEachWrite(lag)];
                (*pick(rng, &[Refusal::OnRequest, Refusal::OnRequestAs400, Refusal::InOperation]), *pick(rng, &times))
            }),
            tag_policy: chance(rng, 25).then(|| *pick(rng, &[TagPolicy::Adds, TagPolicy::Rewrites])),
            dns_policy: chance(rng, 25).then(|| Duration::from_secs(*pick(rng, &[0, 5, 120]))),
            latency: Duration::from_millis(*pick(rng, &[10, 30, 30, 400])),
            // The odd half millisecond keeps a renewal off the clock's ticks, where the wall clock could tip it.
            token_life: Duration::from_secs(*pick(rng, &[60, 3600, 3600])) + Duration::from_micros(500),
        }
    }

    pub fn start(&self) -> Simulator {
        let azure = Simulator::start();
        for name in [PARENT_PROFILE, CHILD_PROFILE] {
            let dns = json!({"relativeName": name.rsplit('/').next(), "ttl": 60});
            let monitor = json!({"protocol": "TCP", "port": 443});
            let properties = json!({"trafficRoutingMethod": "Priority", "dnsConfig": dns, "monitorConfig": monitor});
            azure.put(&azure.id(name), json!({"location": "global", "properties": properties}));
        }
        azure.behave(|behaviour| {
            self.departures.iter().for_each(|(_, depart)| depart(behaviour));
            behaviour.profile_patch_clears_by_empty_list = !self.needs_profile_put;
            behaviour.profile_patch_clears_by_empty_string = !self.needs_profile_put;
        });
        if let Some(lag) = self.lag {
            azure.lag("*", lag);
        }
        let (name, value) = POLICY_TAG;
        let tags = self.tag_policy.map(|policy| match policy {
            TagPolicy::Adds => Policy::add_tag(name, value),
            TagPolicy::Rewrites => Policy::set_tag(name, value),
        });
        let dns = self.dns_policy.map(|after| Policy::attach_zone_group(&PREREQUISITES.dns_zone_id, after));
        for policy in tags.into_iter().chain(dns) {
            azure.assign("*", policy);
        }
        azure
    }

    /// Runs an apply while the subnets are busy, if this world has that. The simulator's DNS policy never gets past a
    /// subnet that is busy after each write, so the two do not go together.
    pub async fn with_busy_subnets<T>(&self, azure: &Simulator, apply: impl Future<Output = T>) -> T {
        let subnets = [&PREREQUISITES.subnet_id, &PREREQUISITES.other_subnet_id];
        if let Some((refusal, busy)) = self.busy_subnets.filter(|_| self.dns_policy.is_none()) {
            subnets.iter().for_each(|subnet| azure.occupy_subnet(subnet, refusal, busy));
        }
        let result = apply.await;
        subnets.iter().for_each(|subnet| azure.free_subnet(subnet));
        result
    }
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { departures, needs_profile_put, lag, busy_subnets, tag_policy, dns_policy, latency, token_life } =
            self;
        let departures: Vec<_> = departures.iter().map(|(name, _)| *name).collect();
        writeln!(f, "Azure: {}; a PATCH of a profile clears: {}", departures.join(", "), !needs_profile_put)?;
        writeln!(f, "lag: {lag:?}, tag policy: {tag_policy:?}, DNS policy: {dns_policy:?}")?;
        write!(f, "busy subnets: {busy_subnets:?}, latency: {latency:?}, tokens last {token_life:.0?}")
    }
}
