//! An error from a create gets the resource destroyed, and a success is believed. Each must be earned.

use std::time::Duration;

use acceptance_tests::simulator::{Lag, arm_error};
use serde_json::json;

use super::subject::{Subject, assert_fails, assert_silent, assert_warns};
use super::{APIM, ENDPOINT, EVENT_HUBS, SERVICE_BUS, breakdown, denial};
use crate::cases::KINDS;
use crate::rig::{Action, paused};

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
fn a_refusal_of_what_is_declared_stays_an_error() {
    let declared = [
        (ENDPOINT, "privateDnsZoneGroups/*"),
        (EVENT_HUBS, "networkRuleSets/default"),
        (SERVICE_BUS, "networkRuleSets/default"),
        (APIM, "portalsettings/delegation"),
        (APIM, "tenant/access"),
    ];
    for (kind, pattern) in declared {
        let mut it = Subject::new(kind);
        it.azure.on("PUT|PATCH", pattern).answer(403, denial());
        paused(it.apply()).assert_error(&["RequestDisallowedByPolicy"]);
        it.assert_in_state();
    }
}

#[test]
fn keys_or_an_interface_that_cannot_be_read_taint_nothing() {
    let reads =
        [(ENDPOINT, "networkInterfaces/*"), (EVENT_HUBS, "listKeys"), (SERVICE_BUS, "listKeys"), (APIM, "listSecrets")];
    for (kind, pattern) in reads {
        for (status, code) in [(403, "AuthorizationFailed"), (500, "InternalServerError")] {
            let mut it = Subject::new(kind);
            it.azure.on("GET|POST", pattern).answer(status, arm_error(code, "No."));
            let said = paused(it.apply());
            it.assert_kept(&said);
            assert_warns(&said, code);
        }
    }
}

#[test]
fn a_create_that_can_no_longer_be_read_is_an_error_and_can_be_kept() {
    for kind in [ENDPOINT, APIM] {
        let undisturbed = paused(Subject::created(kind));
        for reads in 1..undisturbed.azure.requests().matching("GET", &undisturbed.id).len() {
            let mut it = Subject::new(kind);
            let refusal = it.azure.on("GET", &it.id).after(reads).answer(403, arm_error("AuthorizationFailed", "No."));
            let said = paused(it.apply());
            it.assert_tainted(&said);
            said.assert_error(&["AuthorizationFailed", "terraform untaint"]);
            refusal.release();
            it.core.is_tainted = false;
            paused(it.converge());
        }
    }
}

fn soft_deleted() -> Subject {
    let it = paused(Subject::created(APIM));
    it.azure.delete(&it.id);
    it
}

#[test]
fn a_restore_that_no_read_has_shown_is_an_error() {
    for is_dropped in [false, true] {
        let mut it = soft_deleted();
        let put = it.azure.on("PUT", &it.id);
        let fault = if is_dropped { put.drop_request() } else { put.answer(504, arm_error("GatewayTimeout", "Late.")) };
        let said = paused(it.apply());
        assert_fails(&said);
        assert!(!said.warnings.contains("Restored"), "{said:?}");

        // The service that is still waiting to be restored must not be purged as a tainted one.
        fault.release();
        paused(it.converge());
        it.writes().matching("DELETE", "*").assert_none();
    }
}

#[test]
fn a_restore_whose_reply_is_lost_succeeds_once_a_read_shows_the_service() {
    let mut it = soft_deleted();
    let lost = it.azure.on("PUT", &it.id).lose_reply();
    paused(it.converge());
    assert_eq!(lost.hits(), 1);
}

#[test]
fn a_restore_that_ends_failed_is_never_tainted_and_heals_once_it_is_imported() {
    // It comes back as it was, so nothing differs from the configuration.
    let mut it = paused(Subject::created(APIM));
    it.azure.edit(&it.id, |service| service["properties"]["provisioningState"] = json!("Failed"));
    it.azure.delete(&it.id);
    paused(it.apply()).assert_error(&["Failed", "import {"]);
    assert!(it.core.state.is_null());

    paused(it.core.import(&it.id.clone())).assert_success();
    paused(it.converge());
    assert_eq!(it.live("/properties/provisioningState"), "Succeeded");
}

#[test]
fn an_imported_service_that_never_worked_is_healed_before_its_settings_are_written() {
    let mut it = Subject::new(APIM);
    it.azure.on("PUT", &it.id).times(2).fail_operation(breakdown());
    assert_fails(&paused(it.apply()));
    it.azure.delete(&it.id);
    paused(it.apply()).assert_error(&["import {"]);
    paused(it.core.import(&it.id.clone())).assert_success();
    paused(it.set(&json!({"publisher_name": "Another", "sign_in": [{"enabled": true}]})).converge());
}

#[test]
fn a_stop_that_follows_an_error_taints_nothing_either() {
    paused(async {
        let mut it = Subject::new(EVENT_HUBS);
        it.azure.lag("*", Lag::Steady(Duration::from_secs(25)));
        it.azure.on("PUT", &it.id).times(1).lose_reply();
        it.azure.on("PUT", &it.id).answer(403, denial());
        let said = it.apply_for(Duration::from_secs(5)).await;
        it.assert_kept(&said);
    });
}

#[test]
fn a_create_that_no_read_has_shown_is_an_error() {
    for kind in KINDS {
        let mut it = Subject::new(kind);
        let fault = it.azure.on("PUT", &it.id).answer(504, arm_error("GatewayTimeout", "Late."));
        assert_fails(&paused(it.apply()));
        fault.release();
        paused(it.converge());
    }
}

/// The provider cannot tell this from a resource that someone else made: it sees only the create.
#[test]
fn a_name_that_is_taken_is_explained_for_create_before_destroy_too() {
    for kind in KINDS {
        let mut it = paused(Subject::created(kind));
        it.core = it.case.core();
        paused(it.apply()).assert_error(&["import", "create_before_destroy"]);
        it.writes().assert_none();
        assert!(it.core.state.is_null());
    }
}
