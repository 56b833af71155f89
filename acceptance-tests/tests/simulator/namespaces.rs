use acceptance_tests::Simulator;
use acceptance_tests::simulator::{NamespaceReply, arm_error};
use serde_json::json;

use super::{in_process, outcome};

#[test]
fn a_service_bus_put_echoes_the_zone_flag_or_demands_it() {
    let azure = Simulator::start();
    let id = azure.id("Microsoft.ServiceBus/namespaces/orders");
    let body = json!({"location": "westeurope", "sku": {"name": "Standard"}, "properties": {"zoneRedundant": false}});
    azure.arm().put(&id, body.clone());
    assert_eq!(azure.send("PUT", &id, body.clone())["properties"]["zoneRedundant"], false);
    assert_eq!(azure.get(&id)["properties"]["zoneRedundant"], true);
    azure.behave(|it| it.service_bus_put_demands_zone_flag = true);
    assert_eq!(outcome(&azure, "PUT", &id, body), "400 MergeNamespaceFailedWithImmutablePropertyUpdate");

    azure.patch(&id, json!({"properties": {"minimumTlsVersion": "1.0", "disableLocalAuth": true}}));
    let properties = &azure.get(&id)["properties"];
    assert_eq!((&properties["minimumTlsVersion"], &properties["disableLocalAuth"]), (&json!("1.2"), &json!(true)));
}

#[test]
fn every_shape_of_reply_leads_to_an_active_namespace_and_then_to_none() {
    for shape in [NamespaceReply::Activating, NamespaceReply::WithoutHeaders, NamespaceReply::WithHeaders] {
        let azure = Simulator::start_with(|it| it.event_hubs_reply = shape);
        let id = azure.id("Microsoft.EventHub/namespaces/events");
        azure.arm().put(&id, json!({"location": "westeurope", "sku": {"name": "Basic"}}));
        assert_eq!(azure.get(&id)["properties"]["status"], "Active");
        azure.arm().delete(&id);
        assert_eq!(azure.find(&id), None);
    }
}

#[test]
fn a_rule_set_reopens_access_and_drops_a_deny_without_rules() {
    let azure = Simulator::start();
    let id = &azure.prerequisites().target_id;
    let rules = format!("{id}/networkRuleSets/default");
    azure.patch(id, json!({"properties": {"publicNetworkAccess": "Disabled"}}));
    assert_eq!(azure.get(&rules)["properties"]["publicNetworkAccess"], "Disabled");
    azure.put(&rules, json!({"properties": {"defaultAction": "Deny"}}));
    assert_eq!(azure.get(&rules)["properties"]["defaultAction"], "Allow");
    assert_eq!(azure.get(id)["properties"]["publicNetworkAccess"], "Enabled");
}

#[test]
fn a_failed_update_shows_the_old_values_or_the_new() {
    for (shows_new_values, capacity) in [(false, 1), (true, 2)] {
        let azure = Simulator::start_with(|it| it.failed_namespace_update_shows_new_values = shows_new_values);
        let id = &azure.prerequisites().target_id;
        azure.on("PATCH", id).fail_operation(arm_error("InternalError", "It broke."));
        in_process(&azure, "PATCH", id, json!({"sku": {"capacity": 2}}));
        azure.finish_operations();
        assert_eq!(azure.get(id)["sku"]["capacity"], capacity);
        assert_eq!(azure.get(id)["properties"]["provisioningState"], "Failed");
    }
}
