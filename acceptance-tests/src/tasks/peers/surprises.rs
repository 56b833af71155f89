//! What azurerm 4.74.0 plans once Azure or its users have had their say, beside what azfix plans from the same state.

use serde_json::json;

use super::{applied_by, simulator};
use crate::harness::{Action, Tool};
use crate::tasks::Check;
use crate::{Estate, Prerequisites};

pub const CHECKS: &[Check] = &[("surprises", surprises)];

const ENDPOINT: &str = "azurerm_private_endpoint.minimal";
const EVENT_HUBS: &str = "azurerm_eventhub_namespace.inflating";
const SERVICE_BUS: &str = "azurerm_servicebus_namespace.premium";
const PARTITIONS: &str = "premium_messaging_partitions";

const NAMESPACES: &str = r#"
resource "azurerm_eventhub_namespace" "inflating" {
  name                     = "inflating-${var.suffix}"
  location                 = var.location
  resource_group_name      = var.resource_group_name
  sku                      = "Standard"
  auto_inflate_enabled     = true
  maximum_throughput_units = 10
}

resource "azurerm_servicebus_namespace" "premium" {
  name                         = "premium-${var.suffix}"
  location                     = var.location
  resource_group_name          = var.resource_group_name
  sku                          = "Premium"
  capacity                     = 1
  premium_messaging_partitions = 1
}
"#;

fn surprises() -> String {
    let azure = simulator();
    let [endpoint, service] = ["private_endpoint", "api_management"].map(|kind| Estate::minimal().only(kind));
    let estate = Estate::new(format!("{endpoint}{service}{NAMESPACES}")).as_azurerm();
    let mut tf = applied_by(&azure, Tool::AZURERM_4, &estate);

    azure.reader_only(true);
    tf.try_plan().assert_error(&["AuthorizationFailed"]);
    azure.reader_only(false);

    let Prerequisites { subnet_id, resource_group_name, dns_zone_id, .. } = azure.prerequisites();
    let respelled = subnet_id.replace(resource_group_name, &resource_group_name.to_uppercase());
    azure.edit(&tf.id(ENDPOINT), |endpoint| endpoint["properties"]["subnet"]["id"] = json!(respelled));
    azure.edit(&tf.id(EVENT_HUBS), |namespace| namespace["sku"]["capacity"] = json!(7));
    let zones = json!([{"name": "zone", "properties": {"privateDnsZoneId": dns_zone_id}}]);
    let group = format!("{}/privateDnsZoneGroups/deployedByPolicy", tf.id(ENDPOINT));
    azure.put(&group, json!({"properties": {"privateDnsZoneConfigs": zones}}));
    let estate = estate.without(|line| line.contains(PARTITIONS));

    let plan = tf.estate(&estate).plan();
    let endpoint = plan.assert_action(ENDPOINT, Action::Replace);
    assert!(endpoint.replace_paths.contains(&"subnet_id".into()), "{plan}");
    assert_eq!(endpoint.before["private_dns_zone_group"][0]["name"], "deployedByPolicy");
    assert_eq!(endpoint.after["private_dns_zone_group"], json!([]));
    assert_eq!(plan.assert_action(SERVICE_BUS, Action::Replace).replace_paths, [PARTITIONS]);
    assert_eq!(plan.assert_action(EVENT_HUBS, Action::Update).differences(), ["capacity: 7 -> 1"]);

    azure.reader_only(true);
    tf.provider("").estate(&estate.served_by_azfix()).plan().assert_empty();
    format!(
        "azurerm 4.74.0:\n  \
         replaces an endpoint whose subnet_id Azure returns in another letter case,\n  \
         plans away the DNS zone group that a policy attached,\n  \
         replaces a Premium Service Bus namespace when {PARTITIONS} is omitted,\n  \
         scales an auto-inflated Event Hubs namespace from 7 units back to 1,\n  \
         and cannot plan an API Management service with the Reader role.\n\
         From the same state, with all of that at once, azfix's plan is empty."
    )
}
