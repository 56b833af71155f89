//! The portal's settings and the sample API and products, which a create resets and deletes without being told to.

use acceptance_tests::simulator::arm_error;
use azfix::mapping::Scope;
use serde_json::json;

use crate::cases::{APIM, Case};
use crate::rig::{Action, Subject, assert_silent, assert_warns, denial, paused};

#[test]
fn a_key_rotated_since_the_last_refresh_survives_an_edit_beside_it() {
    let case = Case::new("api_management");
    let setting = case.id() + "/portalsettings/delegation";
    paused(async {
        let mut core = case.created().await;
        case.azure.patch(&setting, json!({"properties": {"validationKey": "cm90YXRlZA=="}}));
        let changes = json!({"delegation": [{"subscriptions_enabled": true, "url": "https://other.example.com/"}]});
        core.apply(&case.config(&case.first_with(changes))).await.assert_success();
    });
    assert_eq!(case.azure.send("POST", &(setting + "/listSecrets"), json!({}))["validationKey"], "cm90YXRlZA==");
}

/// Refuses a step of a service's create that no configuration declares, until two applies have met the refusal.
async fn with_a_step_refused(methods: &str, pattern: &str) -> Subject {
    let mut it = Subject::new(APIM);
    let refusal = it.azure.on(methods, pattern).answer(422, arm_error("ManagementApiRequestFailed", "Not now."));
    let said = it.apply().await;
    it.assert_kept(&said);
    assert_warns(&said, "ManagementApiRequestFailed");
    for _ in 0..2 {
        let (action, said) = it.plan().await;
        assert_eq!(action, Action::Update);
        assert_warns(&said, "write `sign_up`");
        let before = refusal.hits();
        it.apply().await.assert_error(&["ManagementApiRequestFailed"]);
        assert!(refusal.hits() > before, "the step was not tried again");
    }
    refusal.release();
    it.converge().await;
    assert_silent(&it.plan().await.1);
    it
}

#[test]
fn undeclared_portal_settings_that_are_refused_remain_to_be_done() {
    for (methods, pattern) in [("*", "portalsettings/signup"), ("PUT", "portalsettings/signup")] {
        let it = paused(with_a_step_refused(methods, pattern));
        assert_eq!(it.azure.get(&(it.id.clone() + "/portalsettings/signup"))["properties"]["enabled"], false);
    }
}

#[test]
fn a_reset_that_remains_gives_way_to_a_block_that_is_declared_since() {
    let mut it = Subject::new(APIM);
    let refusal = it.azure.on("PUT", "portalsettings/signup").answer(403, denial());
    paused(it.apply()).assert_success();
    refusal.release();
    let terms = json!([{"enabled": false, "consent_required": false}]);
    paused(it.set(&json!({"sign_up": [{"enabled": true, "terms_of_service": terms}]})).converge());
    assert_eq!(it.azure.get(&(it.id.clone() + "/portalsettings/signup"))["properties"]["enabled"], true);
}

#[test]
fn sign_up_that_cannot_be_turned_off_fails_each_later_apply() {
    let mut it = Subject::new(APIM);
    let refusal = it.azure.on("PUT", "portalsettings/signup").answer(403, denial());
    let said = paused(it.apply());
    it.assert_kept(&said);
    paused(it.apply()).assert_error(&["RequestDisallowedByPolicy"]);

    // Under `exec`, state has the block whether or not it is declared.
    refusal.release();
    let core = &mut it.core;
    let private = azfix::engine::PrivateState::decode(&core.private);
    let once = paused(core.provider.calls.read(core.resource, &core.state, private, Scope::Computed)).unwrap();
    let twice = paused(core.provider.calls.read(core.resource, &once.state, once.private, Scope::Computed)).unwrap();
    core.private = twice.private.encode();
    paused(it.converge());
    assert_eq!(it.child("portalsettings/signup")["enabled"], false);
}

#[test]
fn samples_that_cannot_be_deleted_are_warned_of_once() {
    for (methods, pattern) in [("DELETE", "apis/*"), ("DELETE", "products/*"), ("GET", "products")] {
        let mut it = Subject::new(APIM);
        it.azure.on(methods, pattern).answer(403, denial());
        let said = paused(it.apply());
        it.assert_kept(&said);
        assert_warns(&said, "sample");
        let (action, said) = paused(it.plan());
        assert_eq!(action, Action::Keep);
        assert_silent(&said);
    }
}
