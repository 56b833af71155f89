//! Moves between subnets.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{api_management, in_network};
use acceptance_tests::harness::{Action, assert_holds};
use acceptance_tests::scenarios::api_management::moving_regions;
use serde_json::{Value, json};

use super::SERVICES;

#[test]
fn a_new_address_range_takes_a_new_subnet_a_move_and_a_later_delete() {
    let azure = Simulator::start();
    let (mut tf, service, portal) = (azure.workspace(), api_management("apis"), azure.arm());
    let old = &azure.prerequisites().apim_subnet_id;
    let new = format!("{}/subnets/larger", azure.prerequisites().virtual_network_id);
    let larger = json!({"properties": {"addressPrefix": "10.0.8.0/22"}});
    tf.config(service.with(&in_network("Internal", "var.apim_subnet_id"))).apply();
    assert_eq!(portal.send("PUT", old, larger.clone()).1["error"]["code"], "InUseSubnetCannotBeUpdated");

    portal.put(&new, larger);
    let run = tf.config(service.with(&in_network("Internal", &format!("{new:?}")))).apply();
    run.assert_warning(&[old, "Add a new subnet", "later"]);
    let network = json!({"virtualNetworkType": "Internal", "virtualNetworkConfiguration": {"subnetResourceId": new}});
    assert_holds(&run.writes.only("PATCH", SERVICES).body["properties"], network);
    assert_eq!(tf.state(&service)["private_ip_addresses"], json!(["10.0.8.4"]));
    assert_eq!(portal.send("DELETE", old, Value::Null).1["error"]["code"], "InUseSubnetCannotBeDeleted");

    azure.free_left_subnets();
    portal.delete(old);
    tf.assert_settled().assert_no_warnings();
}

#[test]
fn a_move_that_keeps_the_public_ip_is_warned_of_and_left_to_azure() {
    let azure = Simulator::start_with(|it| (it.references_in_other_case, it.apim_holds_left_subnet) = (true, false));
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    let config = |subnet| service.with(&(in_network("Internal", subnet) + "public_ip_address_id = var.public_ip_id"));
    tf.config(config("var.apim_subnet_id")).apply();
    let before = tf.state(&service);

    let run = tf.config(config("var.other_apim_subnet_id")).try_apply();
    run.assert_warning(&["public_ip_address_id"]);
    run.assert_error(&["InvalidParameters", "different public IP"]);
    assert_eq!(tf.state(&service), before);

    azure.behave(|it| it.apim_moves_with_same_public_ip = true);
    let patch = tf.apply().writes.only("PATCH", SERVICES);
    assert_eq!(patch.body["properties"]["publicIpAddressId"], azure.prerequisites().public_ip_id);
    let addresses = json!({"private_ip_addresses": ["10.0.4.4"], "public_ip_addresses": before["public_ip_addresses"]});
    assert_holds(&tf.state(&service), addresses);
    azure.delete(&azure.prerequisites().apim_subnet_id);
}

#[test]
fn addresses_are_read_only_once_the_target_state_is_clear() {
    let azure = Simulator::start_with(|it| it.apim_polls_by_location_only = true);
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    tf.config(service.with(&in_network("Internal", "var.apim_subnet_id"))).apply();

    // The operation is said to be over while the service still shows its old address.
    let update = azure.on("PATCH", SERVICES).hold_operation();
    azure.on("GET", "operationResults/*").answer(200, azure.get(&tf.id(&service)));
    let apply = tf.config(service.with(&in_network("Internal", "var.other_apim_subnet_id"))).start_apply();
    update.wait_until_hit();
    azure.wait_for(azure.requests().matching("GET", SERVICES).len() + 2, "GET", SERVICES);
    update.release();

    apply.wait().assert_success();
    assert_eq!(tf.state(&service)["private_ip_addresses"], json!(["10.0.4.4"]));
}

#[test]
fn a_network_block_that_is_wholly_unknown_may_move_the_addresses() {
    let azure = Simulator::start();
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    tf.config(service.with(&in_network("Internal", "var.apim_subnet_id"))).apply_leaving_a_diff();

    let source =
        r#"resource "terraform_data" "later" { input = { mode = "Internal", subnets = [var.apim_subnet_id] } }"#;
    let network = r#"
        virtual_network_type = terraform_data.later.output.mode
        dynamic "virtual_network_configuration" {
          for_each = terraform_data.later.output.subnets
          content { subnet_id = virtual_network_configuration.value }
        }
    "#;
    let plan = tf.config(service.with(network) + source).plan();
    assert_eq!(moving_regions(plan.assert_action(&service, Action::Update)), ["primary"]);
    tf.apply().writes.assert_none();
}
