//! The five reported faults, each with a version of azurerm that has it.
//!
//! That they appear here is the evidence that the simulator can tell right from wrong.

use super::{example_under, simulator};
use crate::harness::{Action, Tool};
use crate::simulator::{Busy, Refusal};
use crate::tasks::Check;

pub const CHECKS: &[Check] = &[
    ("fault/api-management-addresses", api_management_addresses),
    ("fault/namespace-zone-redundancy", namespace_zone_redundancy),
    ("fault/private-endpoint-tags", private_endpoint_tags),
    ("fault/busy-subnet", busy_subnet),
    ("fault/traffic-manager-endpoints", traffic_manager_endpoints),
];

fn private_endpoint_tags() -> String {
    let azure = simulator();
    let mut tf = example_under(&azure, Tool::AZURERM_4, "private-endpoint-tags");
    tf.apply();
    azure.geo_replicate();
    let run = tf.var("cost_center", "platform").try_apply();
    let message = "This cache is geo replicated and cannot be the target of a private endpoint";
    run.assert_error(&[message]);
    run.writes.assert_are(&["PUT privateEndpoints/*"]);
    format!("azurerm 4.74.0 sends a whole PUT for a tag edit (azurerm#20909):\n{}  Error: {message}", run.writes)
}

fn busy_subnet() -> String {
    let azure = simulator();
    azure.occupy_subnet(&azure.prerequisites().subnet_id, Refusal::InOperation, Busy::ForLooks(1));
    let tf = example_under(&azure, Tool::AZURERM_3, "busy-subnet");
    let run = tf.try_apply();
    run.assert_error(&["RetryableError", "ReferencedResourceNotProvisioned"]);
    let left = azure.get(&run.writes.only("PUT", "privateEndpoints/*").path);
    assert_eq!(left["properties"]["provisioningState"], "Failed");
    assert!(tf.instances().is_empty(), "expected the endpoint to be missing from state");
    format!(
        "azurerm 3.51.0 gives up on a subnet that is busy for a moment (azurerm#16182):\n{}  \
         Error: RetryableError, ReferencedResourceNotProvisioned. The endpoint is left Failed, and is not in state.",
        run.writes
    )
}

/// azurerm 2 had one resource for every kind of endpoint.
const ENDPOINTS_IN_2: &str = r#"
resource "azurerm_traffic_manager_endpoint" "example" {
  for_each = { primary = 1, standby = 2 }

  name                = each.key
  resource_group_name = var.resource_group_name
  profile_name        = azurerm_traffic_manager_profile.example.name
  type                = "externalEndpoints"
  target              = "${each.key}.example.com"
  priority            = each.value
}
"#;

fn traffic_manager_endpoints() -> String {
    let azure = simulator();
    let mut tf = example_under(&azure, Tool::AZURERM_2, "traffic-manager-endpoints");
    let config = tf.read("main.tf");
    let (profile, _) =
        config.split_once("resource \"azurerm_traffic_manager_external_endpoint\"").expect("no endpoints");
    tf.config(format!("{profile}{ENDPOINTS_IN_2}")).apply();
    let id = tf.id("azurerm_traffic_manager_profile.example");
    let endpoints = || azure.get(&id)["properties"]["endpoints"].as_array().map(Vec::len);
    assert_eq!(endpoints(), Some(2));
    let run = tf.var("probe_path", "/ready").apply_leaving_a_diff();
    run.writes.assert_are(&["PUT trafficManagerProfiles/*"]);
    assert_eq!(endpoints(), Some(0));
    format!(
        "azurerm 2.20.0 wipes the endpoints when the probe's path changes (azurerm#6041):\n{}  \
         The apply succeeds, and the profile goes from 2 endpoints to 0.",
        run.writes
    )
}

fn namespace_zone_redundancy() -> String {
    let azure = simulator();
    let tf = example_under(&azure, Tool::AZURERM_3, "namespace-zone-redundancy");
    tf.apply_leaving_a_diff();
    let plan = tf.plan();
    let change = plan.assert_only("azurerm_eventhub_namespace.example", Action::Replace);
    assert_eq!(change.replace_paths, ["zone_redundant"]);
    format!(
        "azurerm 3.51.0 replaces a Premium namespace that it has just created (azurerm#27239):\n  \
         zone_redundant: {} -> {} forces replacement",
        change.before["zone_redundant"], change.after["zone_redundant"]
    )
}

fn api_management_addresses() -> String {
    let azure = simulator();
    let mut tf = example_under(&azure, Tool::AZURERM_4, "api-management-addresses");
    tf.apply();
    let planned = tf.output("backend_addresses");
    let error =
        tf.var("move", true).try_apply().assert_error(&["Provider produced inconsistent final plan", "addresses"]);
    let actual = &azure.get(&tf.id("azurerm_api_management.example"))["properties"]["privateIPAddresses"];
    assert_ne!(*actual, planned);
    format!(
        "azurerm 4.74.0 plans the old address for a service that changes subnet (azurerm#23266):\n  \
         planned {planned}, got {actual}\n  Error: {}",
        error.summary
    )
}
