//! Many refreshes share a list, and no list hides drift or decides what exists.

use std::sync::Arc;
use std::time::Duration;

use acceptance_tests::simulator::arm_error;
use acceptance_tests::{Requests, Simulator};
use azfix::value::{Json, Value};
use futures::StreamExt;
use serde_json::json;

use crate::cases::{Case, PARENT_PROFILE};
use crate::rig::{Core, Provider, paused};

const LIST: &str = "privateEndpoints";

/// Applied resources of one type.
struct Estate {
    azure: Simulator,
    all: Vec<(Core, Value)>,
    latency: Duration,
}

impl Estate {
    async fn of(case: &Case, count: usize, arguments: impl Fn(usize) -> Json) -> Self {
        let mut all = Vec::new();
        for n in 0..count {
            let mut own = arguments(n);
            own["name"] = json!(format!("n{n:03}"));
            let (mut core, config) = (case.core(), case.config(&case.first_with(own)));
            core.apply(&config).await.assert_success();
            all.push((core, config));
        }
        Self { azure: case.azure.clone(), all, latency: Duration::from_millis(80) }
    }

    /// Private endpoints, dealt out to this many resource groups.
    async fn endpoints(count: usize, groups: usize) -> Self {
        let case = Case::new("private_endpoint");
        let it = case.azure.prerequisites();
        for group in 0..groups {
            case.azure.put(&format!("{}{group}", it.resource_group_id), json!({"location": it.location}));
        }
        let in_group = |n| json!({"resource_group_name": format!("{}{}", it.resource_group_name, n % groups)});
        Self::of(&case, count, in_group).await
    }

    fn id(&self, n: usize) -> String {
        self.all[n].0.state["id"].text().to_owned()
    }

    /// Refreshes all in a run of their own, and gives the requests.
    async fn refresh(&mut self) -> Requests {
        self.refresh_under(&self.opted_in()).await
    }

    fn opted_in(&self) -> Arc<Provider> {
        Provider::configured(&self.azure, &json!({"refresh_by_lists": true}))
    }

    /// Ten at a time, as Terraform does.
    async fn refresh_under(&mut self, provider: &Arc<Provider>) -> Requests {
        provider.link.delay(self.latency);
        let before = self.azure.request_count();
        let refresh = async |(core, _): &mut (Core, Value)| {
            core.provider = provider.clone();
            let said = core.refresh().await;
            assert!(!said.failed() && said.warnings.is_empty(), "{said:?}");
        };
        futures::stream::iter(&mut self.all).for_each_concurrent(10, refresh).await;
        self.azure.requests_after(before)
    }

    fn changed(&self) -> Vec<usize> {
        (0..self.all.len()).filter(|&n| self.all[n].0.has_changes(&self.all[n].1)).collect()
    }

    /// Has every list answer what it would now.
    fn freeze_list(&self) {
        let list = self.azure.get(self.id(0).rsplit_once('/').unwrap().0);
        self.azure.on("GET", LIST).answer(200, list);
    }
}

fn single_gets(requests: &Requests) -> usize {
    requests.matching("GET", "privateEndpoints/*").len()
}

#[test]
fn a_few_endpoints_send_what_each_would_alone() {
    paused(async {
        let requests = Estate::endpoints(4, 1).await.refresh().await;
        assert_eq!((requests.len(), single_gets(&requests)), (8, 4));
    });
}

#[test]
fn many_endpoints_share_the_list_of_their_group_or_of_their_subscription() {
    for (groups, scope) in
        [(1, "resourceGroups/*/providers/*/privateEndpoints"), (6, "subscriptions/*/providers/*/privateEndpoints")]
    {
        paused(async {
            let mut estate = Estate::endpoints(24, groups).await;
            let requests = estate.refresh().await;
            assert_eq!(requests.matching("GET", "privateDnsZoneGroups").len(), 24);
            assert_eq!((single_gets(&requests), requests.matching("GET", scope).len(), requests.len()), (4, 1, 29));
            assert_eq!(estate.changed(), [0; 0]);
        });
    }
}

#[test]
fn a_few_endpoints_do_not_pay_for_a_long_list() {
    paused(async {
        let mut estate = Estate::endpoints(30, 1).await;
        estate.azure.behave(|it| it.page_size = 1);
        estate.all.drain(..22);
        let requests = estate.refresh().await;
        assert_eq!((requests.matching("GET", LIST).len(), single_gets(&requests)), (1, 8));
    });
}

#[test]
fn drift_and_deletion_show_whether_or_not_the_list_does() {
    for does_list_lag in [false, true] {
        paused(async {
            let mut estate = Estate::endpoints(12, 1).await;
            let azure = estate.azure.clone();
            if does_list_lag {
                estate.freeze_list();
            } else {
                azure.edit(&estate.id(7), |it| it["tags"]["team"] = json!("theirs"));
            }
            azure.delete(&estate.id(9));
            azure.delete(&(estate.id(11) + "/privateDnsZoneGroups/first"));
            estate.refresh().await;
            assert_eq!(estate.changed(), if does_list_lag { &[9, 11][..] } else { &[7, 9, 11] });
            assert_eq!(estate.all[9].0.state, Value::Null);
        });
    }
}

#[test]
fn a_list_from_before_the_last_apply_brings_no_old_value_back() {
    paused(async {
        let mut estate = Estate::endpoints(8, 1).await;
        estate.freeze_list();
        let (core, config) = &mut estate.all[7];
        config.set("tags", Value::object([("team", "blue".into())]));
        core.apply(config).await.assert_success();
        estate.refresh().await;
        assert_eq!(estate.changed(), [0; 0]);
    });
}

#[test]
fn a_list_that_is_forbidden_broken_or_empty_is_tried_once_and_changes_nothing() {
    let answers = [(403, arm_error("AuthorizationFailed", "No.")), (500, json!("<html>")), (200, json!({"value": []}))];
    for (status, body) in answers {
        paused(async {
            let mut estate = Estate::endpoints(12, 1).await;
            let list = estate.azure.on("GET", LIST).answer(status, body);
            let requests = estate.refresh().await;
            assert_eq!((list.hits(), single_gets(&requests)), (1, 12));
            assert_eq!(estate.changed(), [0; 0]);
        });
    }
}

#[test]
fn a_snapshot_outlives_neither_a_write_nor_half_a_minute() {
    paused(async {
        let mut estate = Estate::endpoints(8, 1).await;
        let (azure, provider) = (estate.azure.clone(), estate.opted_in());
        estate.refresh_under(&provider).await;

        azure.edit(&estate.id(6), |it| it["tags"]["team"] = json!("theirs"));
        tokio::time::sleep(Duration::from_secs(31)).await;
        estate.refresh_under(&provider).await;
        assert_eq!(estate.changed(), [6]);

        azure.edit(&estate.id(7), |it| it["tags"]["team"] = json!("theirs"));
        let (core, config) = &mut estate.all[6];
        core.apply(config).await.assert_success();
        estate.refresh_under(&provider).await;
        assert_eq!(estate.changed(), [7]);
    });
}

#[test]
fn by_default_each_private_endpoint_is_read_singly() {
    paused(async {
        let mut estate = Estate::endpoints(8, 1).await;
        estate.freeze_list();
        estate.azure.edit(&estate.id(7), |it| it["tags"]["team"] = json!("theirs"));
        assert_eq!(estate.refresh_under(&Provider::of(&estate.azure)).await.len(), 17);
        assert_eq!(estate.changed(), [7]);
    });
}

#[test]
fn the_endpoints_of_a_profile_are_read_from_it() {
    paused(async {
        let case = Case::new("traffic_manager_external_endpoint");
        let mut estate = Estate::of(&case, 20, |n| json!({"target": format!("n{n}.example.com")})).await;
        case.azure.patch(&estate.id(10), json!({"properties": {"weight": 9}}));
        case.azure.delete(&estate.id(15));
        let requests = estate.refresh_under(&Provider::of(&case.azure)).await;
        // The missing endpoint is read again before it leaves state.
        let others =
            requests.len() - requests.matching("GET", &case.azure.id(&format!("{PARENT_PROFILE}/*/n015"))).len();
        assert_eq!((requests.matching("GET", &case.azure.id(PARENT_PROFILE)).len(), others), (1, 5));
        assert_eq!(estate.changed(), [10, 15]);
    });
}

#[test]
fn a_list_that_takes_longer_than_a_snapshot_lasts_is_not_fetched_without_end() {
    paused(async {
        let mut estate = Estate::endpoints(60, 1).await;
        let next = format!(
            "https://{}{}?api-version=1",
            acceptance_tests::simulator::IN_PROCESS_HOST,
            estate.id(0).rsplit_once('/').unwrap().0
        );
        estate.azure.on("GET", LIST).answer(200, json!({"value": [], "nextLink": next}));
        estate.latency = Duration::from_secs(3);
        let pages = estate.refresh().await.matching("GET", LIST).len();
        assert!((1..=60 / 4).contains(&pages), "{pages} pages");
    });
}
