//! A tag edit goes on to the resource's next route for as long as the tags are unchanged.

use acceptance_tests::simulator::{TagsApiReply, arm_error};
use serde_json::json;

use crate::cases::{ENDPOINT, PROFILE, TOP_LEVEL};
use crate::rig::{Subject, assert_silent, denial, paused};

const TAGS_API: &str = "tags/default";

fn retagged(kind: &str) -> Subject {
    let mut it = paused(Subject::created(kind));
    it.config = it.case.retagged();
    it
}

#[test]
fn the_put_follows_a_tags_api_that_sets_nothing_and_a_patch_that_is_refused() {
    for status in [200, 202, 403, 409, 503] {
        let mut it = retagged(ENDPOINT);
        let body = if status < 300 { json!({}) } else { arm_error("ScopeLocked", "No.") };
        it.azure.on("PATCH", TAGS_API).answer(status, body);
        it.azure.on("PATCH", &it.id).answer(405, arm_error("MethodNotAllowed", "No."));
        paused(it.apply()).assert_success();
        assert_eq!(it.live("/tags"), json!({"team": "blue"}));
    }
}

#[test]
fn a_route_whose_every_poll_is_refused_counts_only_if_the_tags_show() {
    let mut it = retagged(ENDPOINT);
    it.azure.behave(|azure| azure.tags_api_reply = TagsApiReply::AcceptedButPollFails);
    assert_silent(&paused(it.apply()));
    assert_eq!(it.writes().len(), 1);

    let location = format!("https://simulator.invalid{}/operations/lost?api-version=1", it.id);
    it.azure.on("PATCH", "*").header("location", &location).answer(202, json!({}));
    it.azure.on("GET", "operations/lost").answer(403, denial());
    paused(it.set(&json!({"tags": {"team": "green"}})).apply()).assert_success();
    assert_eq!(it.live("/tags"), json!({"team": "green"}));
}

#[test]
fn a_tag_edit_that_no_route_takes_is_an_error() {
    for (kind, tags) in TOP_LEVEL.into_iter().flat_map(|kind| [json!({"team": "blue"}), json!({})].map(|it| (kind, it)))
    {
        let mut it = paused(Subject::created(kind));
        // Without an etag, an ignored removal looks just like one that a policy has undone.
        if tags == json!({}) && it.live("/etag").is_null() {
            it.azure.on("PATCH", &it.id).answer(405, arm_error("MethodNotAllowed", "No."));
        }
        it.azure.on("PUT|PATCH", "*").answer(200, json!({}));
        paused(it.set(&json!({"tags": tags})).apply()).assert_error(&["No route took the tags", "ignore_tags"]);
        assert_eq!(it.writes().matching("PUT", "*").len(), usize::from(kind == ENDPOINT));
        assert!(it.core.has_changes(&it.config()));
    }
}

#[test]
fn a_tag_contributor_can_tag_each_type() {
    for kind in TOP_LEVEL {
        let mut it = retagged(kind);
        it.azure.on("PUT|PATCH", &it.id).answer(403, arm_error("AuthorizationFailed", "Tags only."));
        assert_silent(&paused(it.apply()));
        assert_eq!(it.live("/tags"), json!({"team": "blue"}));
    }
}

#[test]
fn tags_that_a_write_of_the_object_has_dropped_take_their_own_route() {
    let mut it = paused(Subject::created(PROFILE));
    let (azure, id) = (it.azure.clone(), it.id.clone());
    it.azure
        .on("GET", &it.id)
        .nth(2)
        .first(move || azure.edit(&id, |it| it["tags"] = json!({"team": "red", "stage": "test"})));
    paused(it.edit().apply_unrefreshed()).assert_success();
    assert_eq!(it.live("/tags"), json!({"team": "blue"}));
}
