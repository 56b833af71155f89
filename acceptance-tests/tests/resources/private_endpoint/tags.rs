//! The three routes of a tag edit, on an endpoint whose target refuses a rebuilt PUT (azurerm#20909).

use acceptance_tests::simulator::{Behaviour, TagsApiReply, arm_error};
use azfix::value::Json;
use serde_json::json;

use crate::rig::{Action, Subject, forbidden, paused};

const TAGS_API: &str = "PATCH tags/default";
const PATCH: &str = "PATCH privateEndpoints/*";
const PUT: &str = "PUT privateEndpoints/*";

/// An applied endpoint with the tag `team = "red"`, to a cache that has since been geo-replicated.
struct Cache(Subject);

impl Cache {
    fn new(behave: impl FnOnce(&mut Behaviour)) -> Self {
        let mut it = Subject::bare_endpoint();
        it.azure.behave(behave);
        let connection = json!({
            "name": "cache", "private_connection_resource_id": it.azure.prerequisites().redis_id,
            "subresource_names": ["redisCache"], "is_manual_connection": false,
        });
        paused(it.set(&json!({"private_service_connection": [connection], "tags": {"team": "red"}})).converge());
        it.azure.geo_replicate();
        Self(it)
    }

    fn stored_tags(&self) -> Json {
        self.0.live("/tags").as_object().cloned().unwrap_or_default().into()
    }

    #[track_caller]
    fn retag(&mut self, tags: Json, writes: &[&str]) {
        paused(self.0.set(&json!({"tags": tags})).apply_quietly());
        self.0.writes().assert_are(writes);
        assert_eq!(self.stored_tags(), tags);
        paused(self.0.assert_settled());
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
        paused(self.0.set(&json!({"tags": {"team": "blue"}})).apply()).assert_error(words);
        self.0.writes().assert_are(writes);
        assert_eq!(self.stored_tags(), json!({"team": "red"}));
        assert_eq!(self.0.state("/tags"), json!({"team": "red"}));
    }
}

#[test]
fn the_tags_api_comes_first_however_it_answers() {
    let mut cache = Cache::new(|_| {});
    for reply in [TagsApiReply::Immediate, TagsApiReply::Accepted, TagsApiReply::AcceptedButPollFails] {
        cache.0.azure.behave(|it| it.tags_api_reply = reply);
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
    let answers = [(403, forbidden()), (405, Json::Null)];
    for (status, body) in answers {
        cache.0.azure.on("PATCH", "tags/default").times(1).answer(status, body);
        cache.retag(json!({"team": status.to_string()}), &[TAGS_API, PATCH]);
    }
}

#[test]
fn a_transient_error_or_a_lost_reply_does_not_change_the_route() {
    let mut cache = Cache::new(|_| {});
    let wrapped = arm_error("ProviderError", &arm_error("AnotherOperationInProgress", "Busy.").to_string());
    cache.0.azure.on("PATCH", "tags/default").times(1).answer(409, wrapped);
    cache.retag(json!({"team": "blue"}), &[TAGS_API, TAGS_API]);
    cache.0.azure.on("PATCH", "tags/default").times(1).lose_reply();
    cache.retag(json!({"team": "green"}), &[TAGS_API]);
}

#[test]
fn a_lock_that_stops_every_route_is_named_with_its_remedy() {
    let mut cache = Cache::new(|_| {});
    cache.0.azure.on("PUT|PATCH", "*").answer(409, arm_error("ScopeLocked", "The scope is locked."));
    cache.assert_refused(&["ScopeLocked", "Remove the management lock"], &[TAGS_API, PATCH, PUT]);
}

#[test]
fn when_every_route_fails_each_error_is_shown_and_nothing_is_replaced() {
    let mut cache = Cache::new(|_| {});
    cache.0.azure.on("PATCH", "tags/default").answer(403, forbidden());
    cache.0.azure.on("PATCH", "privateEndpoints/*").answer(405, arm_error("MethodNotAllowed", "No PATCH here."));
    cache.assert_refused(&["AuthorizationFailed", "MethodNotAllowed", "geo replicated"], &[TAGS_API, PATCH, PUT]);
    assert_eq!(paused(cache.0.plan()).0, Action::Update);
}

#[test]
fn default_tags_and_a_zone_group_get_past_the_cache_too() {
    let Cache(mut it) = Cache::new(|it| it.tag_names_in_lower_case = true);
    it.settings = json!({"default_tags": [{"tags": {"CostCentre": "A7"}}]});
    let group = json!({"name": "dns", "private_dns_zone_ids": [it.azure.prerequisites().other_dns_zone_id]});
    paused(it.set(&json!({"tags": {"Team": "Blue"}, "private_dns_zone_group": [group]})).converge());
    it.writes().assert_are(&["PUT privateDnsZoneGroups/dns", TAGS_API]);
    assert_eq!(it.live("/tags"), json!({"costcentre": "A7", "team": "Blue"}));
    assert_eq!(it.state("/tags"), json!({"Team": "Blue"}));
}
