//! The three routes of a tag edit, on an endpoint whose target refuses a rebuilt PUT (azurerm#20909).

use acceptance_tests::declare::{Declared, private_endpoint};
use acceptance_tests::harness::Action;
use acceptance_tests::simulator::{Behaviour, TagsApiReply, arm_error};
use acceptance_tests::{Simulator, Workspace};
use serde_json::{Value, json};

use crate::support::forbidden;

const TAGS_API: &str = "PATCH tags/default";
const PATCH: &str = "PATCH privateEndpoints/*";
const PUT: &str = "PUT privateEndpoints/*";

/// An applied endpoint with the tag `team = "red"`, to a cache that has since been geo-replicated.
struct Cache {
    azure: Simulator,
    tf: Workspace,
    endpoint: Declared,
}

impl Cache {
    fn new(behave: impl FnOnce(&mut Behaviour)) -> Self {
        let azure = Simulator::start_with(behave);
        let (mut tf, endpoint) = (azure.workspace(), private_endpoint("cache").target("var.redis_id", "redisCache"));
        tf.declare([endpoint.tags(r#"team = "red""#)]).apply();
        azure.geo_replicate();
        Self { azure, tf, endpoint }
    }

    fn stored_tags(&self) -> Value {
        let tags = self.azure.get(&self.endpoint.id(self.azure.prerequisites()))["tags"].take();
        tags.as_object().cloned().unwrap_or_default().into()
    }

    #[track_caller]
    fn retag(&mut self, tags: Value, writes: &[&str]) {
        let run = self.tf.declare([self.endpoint.and(format!("tags = {tags}"))]).apply();
        run.writes.assert_are(writes);
        run.assert_no_warnings();
        assert_eq!(self.stored_tags(), tags);
    }

    /// Adds and changes a tag, removes one, and removes the last.
    #[track_caller]
    fn edit_every_way(&mut self, writes: &[&str]) {
        for tags in [json!({"team": "blue", "stage": "test"}), json!({"stage": "test"}), json!({})] {
            self.retag(tags, writes);
        }
    }

    #[track_caller]
    fn assert_refused(&mut self, words: &[&str], writes: &[&str]) {
        let run = self.tf.declare([self.endpoint.tags(r#"team = "blue""#)]).try_apply();
        run.assert_error(words);
        run.writes.assert_are(writes);
        assert_eq!(self.stored_tags(), json!({"team": "red"}));
        assert_eq!(self.tf.state(&self.endpoint.address())["tags"], json!({"team": "red"}));
    }
}

#[test]
fn the_tags_api_comes_first_however_it_answers() {
    let mut cache = Cache::new(|_| {});
    for reply in [TagsApiReply::Immediate, TagsApiReply::Accepted, TagsApiReply::AcceptedButPollFails] {
        cache.azure.behave(|it| it.tags_api_reply = reply);
        cache.retag(json!({"team": "blue"}), &[TAGS_API]);
        cache.retag(json!({}), &[TAGS_API]);
    }
}

#[test]
fn a_patch_comes_second() {
    Cache::new(|it| it.redis_allows_tags_api = false).edit_every_way(&[TAGS_API, PATCH]);
}

#[test]
fn a_faithful_put_comes_last() {
    let only_put = |it: &mut Behaviour| {
        (it.redis_allows_tags_api, it.redis_allows_patch, it.redis_allows_echoed_put) = (false, false, true);
    };
    Cache::new(only_put).edit_every_way(&[TAGS_API, PATCH, PUT]);
}

#[test]
fn a_route_that_is_closed_gives_way_to_the_next() {
    let mut cache = Cache::new(|_| {});
    let answers = [(403, forbidden()), (405, Value::Null)];
    for (status, body) in answers {
        cache.azure.on("PATCH", "tags/default").times(1).answer(status, body);
        cache.retag(json!({"team": status.to_string()}), &[TAGS_API, PATCH]);
    }
}

#[test]
fn a_transient_error_or_a_lost_reply_does_not_change_the_route() {
    let mut cache = Cache::new(|_| {});
    let wrapped = arm_error("ProviderError", &arm_error("AnotherOperationInProgress", "Busy.").to_string());
    cache.azure.on("PATCH", "tags/default").times(1).answer(409, wrapped);
    cache.retag(json!({"team": "blue"}), &[TAGS_API, TAGS_API]);
    cache.azure.on("PATCH", "tags/default").times(1).lose_reply();
    cache.retag(json!({"team": "green"}), &[TAGS_API]);
}

#[test]
fn a_lock_that_stops_every_route_is_named_with_its_remedy() {
    let mut cache = Cache::new(|_| {});
    cache.azure.on("PUT|PATCH", "*").answer(409, arm_error("ScopeLocked", "The scope is locked."));
    cache.assert_refused(&["ScopeLocked", "Remove the management lock"], &[TAGS_API, PATCH, PUT]);
}

#[test]
fn when_every_route_fails_each_error_is_shown_and_nothing_is_replaced() {
    let mut cache = Cache::new(|_| {});
    cache.azure.on("PATCH", "tags/default").answer(403, forbidden());
    cache.azure.on("PATCH", "privateEndpoints/*").answer(405, arm_error("MethodNotAllowed", "No PATCH here."));
    cache.assert_refused(&["AuthorizationFailed", "MethodNotAllowed", "geo replicated"], &[TAGS_API, PATCH, PUT]);
    cache.tf.plan().assert_only(&cache.endpoint.address(), Action::Update);
}

#[test]
fn default_tags_and_a_zone_group_get_past_the_cache_too() {
    let Cache { mut tf, endpoint, azure } = Cache::new(|it| it.tag_names_in_lower_case = true);
    tf.provider(r#"default_tags { tags = { CostCentre = "A7" } }"#);
    let run = tf.declare([endpoint.tags(r#"Team = "Blue""#).zone_group("dns", &["var.other_dns_zone_id"])]).apply();
    run.writes.assert_are(&["PUT privateDnsZoneGroups/dns", TAGS_API]);
    assert_eq!(azure.get(&tf.id(&endpoint))["tags"], json!({"costcentre": "A7", "team": "Blue"}));
    assert_eq!(tf.state(&endpoint)["tags"], json!({"Team": "Blue"}));
}
