//! azfix's writes and forwarded ones take turns. A stalled resource group holds back whichever is to come second.

use acceptance_tests::declare::{event_hubs, private_endpoint};
use acceptance_tests::harness::Tool;
use serde_json::json;

use crate::support::{GROUP, declare, initialized, simulator, wait_until};

const SECOND: &str = "depends_on = [azurerm_resource_group.other]";

fn subnet(order: &str) -> String {
    format!(
        r#"resource "azurerm_subnet" "new" {{
             name                 = "new"
             resource_group_name  = upper(var.resource_group_name)
             virtual_network_name = basename(var.virtual_network_id)
             address_prefixes     = ["10.0.9.0/24"]
             {order}
           }}"#
    )
}

#[test]
#[ignore = "needs azurerm"]
fn a_subnet_waits_for_the_endpoints_in_its_network_which_run_side_by_side() {
    let azure = simulator();
    let (a, b) = (private_endpoint("a"), private_endpoint("b").target("var.other_target_id", "namespace"));
    let tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&a, &b, &GROUP, &subnet(SECOND)]);
    let (endpoints, gate) =
        (azure.on("PUT", "privateEndpoints/*").hold_operation(), azure.on("PUT", "resourceGroups/*").stall());
    let apply = tf.start_apply();
    azure.wait_for(2, "PUT", "privateEndpoints/*");
    gate.release();
    wait_until("the subnet waits", || apply.log().contains("azurerm_subnet waits for its turn"));
    azure.requests().matching("*", "subnets/new").assert_none();

    endpoints.release();
    apply.wait().assert_success().writes.only("PUT", "subnets/new");
}

#[test]
#[ignore = "needs azurerm"]
fn an_endpoint_waits_for_a_subnet_in_its_own_network_only() {
    let azure = simulator();
    let far = format!("{}-far", azure.prerequisites().virtual_network_id);
    let subnets = json!([{"name": "far", "properties": {"addressPrefix": "10.1.0.0/24"}}]);
    azure.put(&far, json!({"location": azure.prerequisites().location, "properties": {"subnets": subnets}}));
    let near = private_endpoint("near").and(SECOND);
    let far = private_endpoint("far").and(format!("{SECOND}\nsubnet_id = \"{far}/subnets/far\""));
    let far = far.target("var.other_target_id", "namespace");
    let tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&near, &far, &GROUP, &subnet("")]);
    let (held, gate) = (azure.on("PUT", "subnets/new").hold_operation(), azure.on("PUT", "resourceGroups/*").stall());
    let apply = tf.start_apply();
    held.wait_until_hit();
    gate.release();
    azure.wait_for(1, "GET", "networkInterfaces/*");
    azure.requests().matching("PUT", "privateEndpoints/*").assert_are(&["PUT privateEndpoints/far-sim"]);

    held.release();
    apply.wait().assert_success().writes.only("PUT", "privateEndpoints/near-sim");
}

#[test]
#[ignore = "needs azurerm"]
fn a_rule_waits_for_its_namespace_until_ctrl_c_ends_the_wait() {
    let (azure, hubs) = (simulator(), event_hubs("hubs"));
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&hubs]);
    tf.apply_leaving_a_diff();
    let rule = format!(
        r#"resource "azurerm_eventhub_namespace_authorization_rule" "send" {{
             name                = "send"
             namespace_name      = "hubs-${{var.suffix}}"
             resource_group_name = var.resource_group_name
             send                = true
             {SECOND}
           }}"#
    );
    let (update, gate) = (azure.on("PATCH", "namespaces/*").stall(), azure.on("PUT", "resourceGroups/*").stall());
    let apply = declare(&mut tf, &[&hubs.and("capacity = 2"), &GROUP, &rule]).start_apply();
    update.wait_until_hit();
    gate.release();
    wait_until("the rule waits", || apply.log().contains("authorization_rule waits for its turn"));

    apply.interrupt();
    let run = apply.wait();
    run.assert_error_on("azurerm_eventhub_namespace_authorization_rule.send", &["Nothing was sent"]);
    run.requests.matching("*", "authorizationRules/send").assert_none();
}
