//! A deleted service stays soft-deleted until its purge, and a create of the same name restores it.

use acceptance_tests::estate::CERTIFICATE;
use acceptance_tests::harness::Certificate;
use acceptance_tests::simulator::arm_error;
use serde_json::json;

use crate::cases::{APIM, Case};
use crate::rig::{Subject, assert_fails, assert_silent, breakdown, denial, forbidden, paused};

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
fn a_certificate_that_a_restored_service_was_refused_is_sent_by_the_next_apply() {
    let case = Case::new("api_management");
    let renewed = Certificate::new("*.example.com", "example");
    let config = case.second().to_string().replace(&CERTIFICATE.pfx, &renewed.pfx);
    let config = case.config(&serde_json::from_str(&config).unwrap());
    paused(async {
        case.core().apply(&case.config(&case.second())).await.assert_success();
        case.azure.delete(&case.id());
        case.azure.on("PATCH", &case.id()).times(1).answer(403, arm_error("RequestDisallowedByPolicy", "Not today."));
        let mut core = case.core();
        core.apply(&config).await.assert_error(&["restored", "import {"]);

        core.import(&case.id()).await.assert_success();
        core.apply(&config).await.assert_success();
        core.assert_settled(&config).await;
    });
    assert!(case.azure.get(&case.id()).to_string().contains(&renewed.thumbprint));
}

#[test]
fn a_restored_service_that_cannot_become_the_configured_one_is_reported_and_left_alone() {
    let case = Case::new("api_management");
    let other_family = json!({
        "sku_name": "StandardV2_1", "virtual_network_type": null, "virtual_network_configuration": [],
        "tenant_access": [], "delegation": [],
    });
    paused(case.created());
    case.azure.delete(&case.id());
    let before = case.azure.request_count();
    let said = paused(case.core().apply(&case.config(&case.first_with(other_family))));
    said.assert_error(&["another `sku_name`", "purged"]);
    case.azure.requests_after(before).writes().assert_are(&["PUT service/subject"]);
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
fn a_purge_that_is_forbidden_fails_the_destroy_and_the_next_destroy_empties_state() {
    let mut it = Subject::new(APIM);
    it.azure.on("*", "deletedservices/*").answer(403, forbidden());
    paused(it.apply()).assert_success();

    paused(it.remove().apply()).assert_error(&["purge", "AuthorizationFailed"]);
    assert!(it.azure.objects().keys().any(|id| id.contains("/deletedservices/")));
    paused(it.converge());
    assert!(it.core.state.is_null());
}
