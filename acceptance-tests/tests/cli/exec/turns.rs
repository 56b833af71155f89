//! When azfix's writes and forwarded ones take turns. A stalled resource group holds back whichever is to come second.

use acceptance_tests::declare::{event_hubs, private_endpoint};
use acceptance_tests::harness::Tool;
use acceptance_tests::simulator::Injected;
use serde_json::json;

use crate::exec::support::{GROUP, declare, initialized, simulator, wait_until};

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
fn a_subnet_and_an_endpoint_are_written_side_by_side_while_their_network_takes_both() {
    let azure = simulator();
    let tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&private_endpoint("a"), &subnet("")]);
    let held = ["privateEndpoints/*", "subnets/new"].map(|path| azure.on("PUT", path).hold_operation());
    let apply = tf.start_apply();
    held.iter().for_each(Injected::wait_until_hit);

    held.iter().for_each(Injected::release);
    apply.wait().assert_success();
}

#[test]
#[ignore = "needs azurerm"]
fn azurerm_alone_fails_in_a_network_that_takes_one_write_at_a_time() {
    let azure = simulator();
    azure.take_one_write_at_a_time(&azure.prerequisites().virtual_network_id);
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&private_endpoint("a"), &GROUP, &subnet(SECOND)]);
    let (endpoint, gate) =
        (azure.on("PUT", "privateEndpoints/*").hold_operation(), azure.on("PUT", "resourceGroups/*").stall());
    let apply = tf.without_exec().start_apply();
    endpoint.wait_until_hit();
    gate.release();
    azure.wait_for(1, "PUT", "subnets/new");

    endpoint.release();
    apply.wait().assert_error_on("azurerm_subnet.new", &["AnotherOperationInProgress"]);
}

#[test]
#[ignore = "needs azurerm"]
fn writers_take_turns_in_the_network_that_has_refused_one_and_in_no_other() {
    let azure = simulator();
    let it = azure.prerequisites();
    azure.take_one_write_at_a_time(&it.virtual_network_id);
    let far = format!("{}-far", it.virtual_network_id);
    azure.put(&far, json!({"location": it.location, "properties": {}}));
    let far = subnet(SECOND).replace("\"new\"", "\"far\"").replace("var.virtual_network_id", &format!("{far:?}"));
    let tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&private_endpoint("a"), &GROUP, &subnet(SECOND), &far]);
    let (endpoint, gate) =
        (azure.on("PUT", "privateEndpoints/*").hold_operation(), azure.on("PUT", "resourceGroups/*").stall());
    let apply = tf.start_apply();
    endpoint.wait_until_hit();
    gate.release();
    wait_until("the subnet waits", || apply.log().contains("azurerm_subnet waits for its turn"));
    azure.wait_for(1, "PUT", "subnets/far");

    azure.on("PUT", "subnets/new").times(1).lose_reply();
    endpoint.release();
    let writes = apply.wait().assert_success().writes.matching("PUT", "subnets/new");
    assert_eq!(writes.iter().map(|write| write.status).collect::<Vec<_>>(), [409, 504, 200]);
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
