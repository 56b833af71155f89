//! A resource lies in another subscription than its provider's. A replacement would delete it there and create it here.

use acceptance_tests::simulator::{OTHER_SUBSCRIPTION_ID, SUBSCRIPTION_ID};
use serde_json::json;

use crate::cases::{EXTERNAL, TOP_LEVEL};
use crate::rig::{Action, Subject, assert_silent, assert_warns, paused};

const BOTH: [&str; 2] = [SUBSCRIPTION_ID, OTHER_SUBSCRIPTION_ID];

fn under_provider_of(subscription: &str, kind: &str) -> Subject {
    let mut it = paused(Subject::created(kind));
    it.settings = json!({"subscription_id": subscription});
    it.restart();
    it
}

#[test]
fn each_plan_warns() {
    for kind in TOP_LEVEL {
        let mut it = under_provider_of(OTHER_SUBSCRIPTION_ID, kind);
        for _ in 0..2 {
            let (action, said) = paused(it.plan());
            assert_eq!(action, Action::Keep);
            BOTH.iter().for_each(|subscription| assert_warns(&said, subscription));
        }
        // With -refresh=false too.
        it.restart();
        assert_warns(&it.core.plan(&it.config(), false).1, SUBSCRIPTION_ID);
    }
}

#[test]
fn a_replacement_that_an_edit_needs_is_refused() {
    for kind in TOP_LEVEL {
        let mut it = under_provider_of(OTHER_SUBSCRIPTION_ID, kind);
        paused(it.set(&json!({"name": "renamed"})).plan()).1.assert_error(&BOTH);
    }
}

#[test]
fn a_replacement_that_the_user_asks_for_is_refused() {
    for kind in TOP_LEVEL {
        let it = under_provider_of(OTHER_SUBSCRIPTION_ID, kind);
        it.core.plan(&it.config(), true).1.assert_error(&BOTH);
    }
}

#[test]
fn an_update_and_a_destroy_go_to_where_the_resource_is() {
    for kind in TOP_LEVEL {
        let mut it = under_provider_of(OTHER_SUBSCRIPTION_ID, kind);
        paused(it.edit().converge());
        assert_eq!(it.live("/tags"), json!({"team": "blue"}));
        paused(it.remove().converge());
        assert!(!it.exists());
        it.azure.requests().under(&format!("/subscriptions/{OTHER_SUBSCRIPTION_ID}")).assert_none();
    }
}

#[test]
fn the_right_provider_ends_the_warning_and_the_refusal() {
    for kind in TOP_LEVEL {
        let mut it = under_provider_of(OTHER_SUBSCRIPTION_ID, kind);
        paused(it.edit().converge());
        it.settings = json!({"subscription_id": SUBSCRIPTION_ID.to_uppercase()});
        assert_silent(&paused(it.plan()).1);
        it.core.plan(&it.config(), true).1.assert_success();
    }
}

#[test]
fn an_endpoint_follows_its_profile_and_so_may_be_replaced() {
    let mut it = under_provider_of(OTHER_SUBSCRIPTION_ID, EXTERNAL);
    paused(it.set(&json!({"name": "renamed"})).apply()).assert_success();
    assert_eq!(it.core.state["id"].text(), it.id.replace("/subject", "/renamed"));
}
