//! A deleted service holds its name until it is purged.

use acceptance_tests::declare::{api_management, block};
use acceptance_tests::harness::assert_holds;
use acceptance_tests::simulator::{SUBSCRIPTION_ID, arm_error};
use acceptance_tests::{Simulator, Workspace};
use serde_json::json;

use super::SERVICES;

const SERVICE: &str = "azfix_api_management.apis";

fn feature(setting: &str) -> String {
    block("features", &[&block("api_management", &[setting])])
}

fn is_soft_deleted(azure: &Simulator) -> bool {
    let provider = format!("/subscriptions/{SUBSCRIPTION_ID}/providers/Microsoft.ApiManagement");
    azure.find(&format!("{provider}/locations/westeurope/deletedservices/apis-sim")).is_some()
}

/// Soft-deletes a service that has an API, and gives its ID and a workspace that declares it with another publisher.
fn after_a_delete(azure: &Simulator) -> (String, Workspace) {
    let id = azure.id("Microsoft.ApiManagement/service/apis-sim");
    let properties = json!({"publisherName": "Earlier", "publisherEmail": "earlier@example.com"});
    let sku = json!({"name": "Developer", "capacity": 1});
    azure.put(&id, json!({"location": "westeurope", "sku": sku, "tags": {"old": "yes"}, "properties": properties}));
    azure.put(&format!("{id}/apis/orders"), json!({"properties": {"path": "orders"}}));
    azure.delete(&id);
    let mut tf = azure.workspace();
    tf.config(api_management("apis").with("tags = { team = \"red\" }\nsign_in { enabled = true }"));
    (id, tf)
}

#[test]
fn a_destroy_purges_unless_told_not_to() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    tf.config(api_management("apis").with(r#"location = "West Europe""#)).apply_leaving_a_diff();
    tf.destroy().writes.assert_are(&["DELETE service/*", "DELETE deletedservices/*"]);
    assert!(!is_soft_deleted(&azure));

    tf.provider(&feature("purge_soft_delete_on_destroy = false")).apply_leaving_a_diff();
    tf.destroy().writes.assert_are(&["DELETE service/*"]);
    assert!(is_soft_deleted(&azure));
}

#[test]
fn a_create_restores_the_service_with_its_content_and_brings_it_into_line() {
    let azure = Simulator::start();
    let (id, tf) = after_a_delete(&azure);
    azure.on("PUT", SERVICES).times(1).answer(400, arm_error("InvalidOperation", "It is still being deleted."));

    let run = tf.apply();
    run.writes.matching("*", &id).assert_are(&["PUT service/*", "PUT service/*", "PATCH service/*"]);
    run.writes.matching("DELETE", "*").assert_none();
    assert_holds(
        &azure.get(&id),
        json!({"tags": {"team": "red", "old": null}, "properties": {"publisherName": "Example"}}),
    );
    assert_eq!(azure.get(&format!("{id}/portalsettings/signin"))["properties"]["enabled"], true);
    assert!(azure.find(&format!("{id}/apis/orders")).is_some());
}

#[test]
fn with_recovery_off_a_create_says_what_holds_the_name() {
    let azure = Simulator::start();
    let (_, mut tf) = after_a_delete(&azure);
    let run = tf.provider(&feature("recover_soft_deleted = false")).try_apply();
    run.assert_error(&["soft-deleted", "recover_soft_deleted"]);
    run.writes.assert_none();
    assert!(!tf.has(SERVICE));
}

#[test]
fn without_the_right_to_look_a_create_reports_the_name_that_is_held() {
    let azure = Simulator::start();
    let (_, tf) = after_a_delete(&azure);
    azure
        .on("GET", "deletedservices/*")
        .answer(403, arm_error("AuthorizationFailed", "No access to the subscription."));
    tf.try_apply().assert_error(&["ServiceAlreadyExistsInSoftDeletedState"]);
    assert!(!tf.has(SERVICE) && is_soft_deleted(&azure));
}

#[test]
fn a_failure_after_the_restore_leaves_the_service_to_an_import_so_that_no_apply_purges_it() {
    let azure = Simulator::start();
    let (id, tf) = after_a_delete(&azure);
    let denial = azure.on("PATCH", SERVICES).answer(403, arm_error("RequestDisallowedByPolicy", "Not today."));
    tf.try_apply().assert_error(&["restored", "RequestDisallowedByPolicy", "import {"]);
    assert!(!tf.has(SERVICE));

    denial.release();
    tf.import(SERVICE, &id).assert_success();
    tf.apply().writes.assert_are(&["PATCH service/*"]);
    assert_eq!(azure.get(&id)["properties"]["publisherName"], "Example");
    assert!(azure.find(&format!("{id}/apis/orders")).is_some());
}
