//! How a create or a delete ends when Azure has done only a part of it.

use acceptance_tests::simulator::{Policy, arm_error};
use serde_json::json;

use super::subject::{Subject, assert_fails, assert_silent, assert_warns};
use super::{APIM, ENDPOINT, EVENT_HUBS, MINUTE, SERVICE_BUS, breakdown, denial};
use crate::cases::slices::hostname;
use crate::cases::{ASSOCIATION, BUS_KEY, DOMAIN, HUBS_KEY, every_kind};
use crate::rig::{Action, paused};

const ACCESS: &str = "/properties/publicNetworkAccess";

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
fn a_wait_for_a_zone_group_that_cannot_look_fails_the_create() {
    let mut it = Subject::new(ENDPOINT);
    it.set(&json!({"private_dns_zone_group": [], "wait_for_private_dns_zone_group": true}));
    it.azure.on("GET", "privateDnsZoneGroups").answer(403, denial());
    let said = paused(it.apply());
    it.assert_tainted(&said);
}

#[test]
fn a_restored_service_that_cannot_be_updated_is_an_error_with_its_import_block() {
    let mut it = paused(Subject::created_with(APIM, &json!({"virtual_network_type": "External"})));
    it.azure.delete(&it.id);
    let refusal = it.azure.on("PATCH", &it.id).answer(403, denial());
    let said = paused(it.set(&json!({"virtual_network_type": "Internal"})).apply());
    said.assert_error(&["RequestDisallowedByPolicy", "import {", &it.id]);
    assert!(it.core.state.is_null());

    refusal.release();
    paused(it.core.import(&it.id.clone())).assert_success();
    paused(it.converge());
    assert_eq!(it.live("/properties/virtualNetworkType"), "Internal");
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

#[test]
fn a_new_namespace_is_closed_until_its_firewall_is_in_place() {
    for (kind, is_shared) in [(EVENT_HUBS, true), (EVENT_HUBS, false), (SERVICE_BUS, true), (SERVICE_BUS, false)] {
        let mut it = Subject::new(kind);
        it.azure.behave(|azure| azure.rule_set_shares_public_access = is_shared);
        let refusal = it.azure.on("PUT", "networkRuleSets/default").answer(403, denial());
        assert_fails(&paused(it.apply()));
        assert_eq!(it.live(ACCESS), "Disabled");

        refusal.release();
        it.core.is_tainted = false;
        paused(it.converge());
        assert_eq!(
            [it.live(ACCESS), it.child("networkRuleSets/default")["defaultAction"].clone()],
            ["Enabled", "Deny"]
        );
    }
}

#[test]
fn a_new_namespace_whose_firewall_azure_weakens_stays_closed() {
    for kind in [EVENT_HUBS, SERVICE_BUS] {
        let mut it = Subject::new(kind);
        it.azure.assign("networkRuleSets/default", Policy::set_property("defaultAction", "Allow"));
        paused(it.apply()).assert_error(&["default_action"]);
        assert_eq!(it.live(ACCESS), "Disabled");
    }
}

#[test]
fn a_new_v2_service_that_cannot_be_closed_is_deleted_again() {
    let mut it = Subject::new(APIM);
    it.set(&json!({
        "sku_name": "StandardV2_1", "public_network_access_enabled": false, "virtual_network_type": null,
        "virtual_network_configuration": [], "security": [], "tenant_access": [], "delegation": [],
    }));
    it.azure.on("PATCH", &it.id).answer(403, denial());
    paused(it.apply()).assert_error(&["RequestDisallowedByPolicy", "deleting it"]);
    assert!(!it.exists() && it.core.state.is_null());
    it.writes().only("DELETE", "deletedservices/*");
}

#[test]
fn a_replacement_whose_purge_is_refused_is_an_error() {
    let mut it = paused(Subject::created(APIM));
    it.azure.on("DELETE", "deletedservices/*").answer(403, denial());
    it.core.is_tainted = true;
    paused(it.apply()).assert_error(&["purge", "RequestDisallowedByPolicy"]);
    it.writes().matching("PUT", &it.id).assert_none();
}

#[test]
fn a_purge_that_is_not_found_at_first_is_sent_again() {
    let mut it = paused(Subject::created(APIM));
    it.azure.on("DELETE", "deletedservices/*").times(5).answer(404, arm_error("ServiceNotFound", "Not yet."));
    assert_silent(&paused(it.remove().apply()));
    assert!(it.azure.objects().keys().all(|id| !id.contains("/deletedservices/")));
}

#[test]
fn one_404_in_a_destroy_leaves_nothing_behind() {
    for kind in every_kind().filter(|kind| ![HUBS_KEY, BUS_KEY].contains(kind)) {
        let mut it = paused(Subject::created(kind));
        let methods = if [ASSOCIATION, DOMAIN].contains(&kind) { "GET" } else { "DELETE" };
        it.azure.on(methods, &it.id).times(1).answer(404, arm_error("ResourceNotFound", "Not here."));
        paused(it.remove().apply_unrefreshed()).assert_success();
        assert!(!it.exists());
    }
}

#[test]
fn a_second_custom_domain_on_one_service_is_not_offered_an_import_block() {
    let mut it = paused(Subject::created(DOMAIN));
    it.core = it.case.core();
    let said = paused(it.set(&json!({"gateway": [hostname("other.example.com")]})).apply());
    said.assert_error(&["has one custom domain"]);
    assert!(!said.errors.contains("import {"), "{said:?}");
    it.writes().assert_none();
}

#[test]
fn a_custom_domain_may_set_only_the_built_in_name() {
    let mut it = Subject::new(DOMAIN);
    let negotiates = "/properties/hostnameConfigurations/0/negotiateClientCertificate";
    let built_in = json!({"host_name": "subject.azure-api.net", "negotiate_client_certificate": true});
    paused(it.set(&json!({"gateway": [built_in]})).converge());
    assert_eq!(it.live(negotiates), true);
    paused(it.remove().converge());
    assert_eq!(it.live(negotiates), false);
}

#[test]
fn an_association_of_a_disconnected_endpoint_leaves_state() {
    let mut it = paused(Subject::created(ASSOCIATION));
    it.azure.delete(&it.azure.prerequisites().target_id);
    let said = paused(it.remove().apply());
    said.assert_success();
    assert_warns(&said, "Disconnected");
    assert!(it.core.state.is_null());
}

#[test]
fn an_association_that_is_declared_again_after_a_failed_destroy_is_not_replaced() {
    let mut it = paused(Subject::created(ASSOCIATION));
    it.azure.on("PUT", &it.id).times(1).fail_operation(breakdown());
    assert_fails(&paused(it.remove().apply()));
    it.config = it.case.first.clone();
    assert!(!paused(it.plan()).1.warnings.contains("failed to make"));
    paused(it.converge());
    it.writes().only("PUT", &it.id);
    assert!(it.exists() && it.live("/properties/provisioningState") == "Succeeded");
}
