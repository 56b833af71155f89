//! How a create ends. An error gets the resource destroyed, and a success is believed, so each must be earned.

use std::time::Duration;

use acceptance_tests::simulator::{Lag, arm_error};
use serde_json::json;

use crate::cases::{APIM, ASSOCIATION, BUS_KEY, DOMAIN, ENDPOINT, EVENT_HUBS, HUBS_KEY, KINDS, SERVICE_BUS};
use crate::rig::{Action, MINUTE, Subject, assert_fails, assert_warns, breakdown, denial, paused};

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

#[test]
fn a_declared_block_that_meets_a_lasting_outage_fails_the_create() {
    let declared = [
        (ENDPOINT, "privateDnsZoneGroups/*"),
        (EVENT_HUBS, "networkRuleSets/default"),
        (SERVICE_BUS, "networkRuleSets/default"),
        (APIM, "portalsettings/delegation"),
        (APIM, "tenant/access"),
    ];
    for (kind, pattern) in declared {
        let mut it = Subject::new(kind);
        let outage = it.azure.on("PUT|PATCH", pattern).answer(503, arm_error("ServiceUnavailable", "Later."));
        let said = paused(it.apply());
        it.assert_tainted(&said);
        // The object was seen to be made, so the taint stands.
        outage.release();
        assert_eq!(paused(it.plan()).0, Action::Replace);
        paused(it.converge_by_any_means());
    }
}

#[test]
fn a_create_that_timed_out_and_that_azure_finished_is_not_replaced() {
    for kind in [EVENT_HUBS, SERVICE_BUS, APIM, ASSOCIATION, HUBS_KEY, BUS_KEY, DOMAIN] {
        let mut it = Subject::new(kind);
        let held = it.azure.on("PUT|PATCH", &it.id).times(1).hold_operation();
        assert_fails(&paused(it.set(&json!({"timeouts": {"create": "5m"}})).apply()));
        held.release();
        paused(it.untaint_as_advised());
        paused(it.converge());
        assert!(it.exists());

        // A taint of the user's own stands. A key's create leaves nothing that an apply could finish.
        if !it.outlives_destroy() {
            it.core.is_tainted = true;
            let (action, said) = paused(it.plan());
            assert_eq!((action, said.errors.as_str()), (Action::Replace, ""));
        }
    }
}

#[test]
fn a_create_that_azure_failed_is_replaced() {
    for kind in [ENDPOINT, EVENT_HUBS, SERVICE_BUS, APIM] {
        let mut it = Subject::new(kind);
        it.azure.on("PUT", &it.id).times(1).fail_operation(breakdown());
        let said = paused(it.apply());
        it.assert_tainted(&said);
        paused(it.converge_by_any_means());
        it.writes().only("DELETE", &it.id);
    }
}

/// Under `create_before_destroy`, an untainted successor would let the next apply destroy the old endpoint.
#[test]
fn a_stopped_create_of_an_endpoint_is_tainted() {
    let mut it = Subject::new(ENDPOINT);
    it.azure.on("PUT", &it.id).times(1).hold_operation();
    let said = paused(it.apply_for(MINUTE));
    it.assert_tainted(&said);
}
