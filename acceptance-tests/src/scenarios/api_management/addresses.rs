//! A service's addresses are unknown in a plan exactly when they may move.

use serde_json::{Value, json};

use super::moving_regions;
use crate::declare::{api_management, block, in_network};
use crate::harness::{Action, assert_holds};
use crate::{Context, Workspace};

scenarios! {
    one_apply_moves_the_service_and_gives_the_consumer_its_new_address: Apim,
    other_edits_keep_the_addresses_known: Apim,
    the_network_mode_and_the_public_ip_change_in_place: Apim,
    an_unknown_subnet_is_written_only_if_it_turns_out_changed: Apim,
}

const CONSUMER: &str = "terraform_data.consumer";

fn consumer(service: &str) -> String {
    block(r#"resource "terraform_data" "consumer""#, &[&format!("input = {service}.private_ip_addresses")])
}

/// Asserts that state and the consumer have the addresses that Azure has, and gives the service's properties.
#[track_caller]
fn assert_current(cx: &Context, tf: &Workspace, service: &str) -> Value {
    let properties = cx.arm.get(&tf.id(service))["properties"].take();
    let list = |member: &str| json!(properties[member].as_array().cloned().unwrap_or_default());
    let addresses =
        json!({"public_ip_addresses": list("publicIPAddresses"), "private_ip_addresses": list("privateIPAddresses")});
    assert_holds(&tf.state(service), addresses);
    assert_eq!(tf.state(CONSUMER)["output"]["value"], list("privateIPAddresses"));
    properties
}

fn assert_address_in(properties: &Value, range: &str) {
    let address = &properties["privateIPAddresses"][0];
    assert!(address.as_str().is_some_and(|it| it.starts_with(range)), "{address} does not begin with {range}");
}

pub fn one_apply_moves_the_service_and_gives_the_consumer_its_new_address(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("move"));
    let config = |subnet: &str| service.with(&in_network("Internal", subnet)) + &consumer(&service);
    tf.config(config("var.apim_subnet_id")).apply();
    assert_address_in(&assert_current(cx, &tf, &service), "10.0.3.");

    let plan = tf.config(config("var.other_apim_subnet_id")).plan();
    let change = plan.assert_action(&service, Action::Update);
    assert_eq!(change.unknowns, ["private_ip_addresses", "public_ip_addresses"]);
    plan.assert_action(CONSUMER, Action::Update).assert_unknown("input");
    plan.run.assert_warning(&["Add a new subnet", "delete", "later"]);

    tf.apply().writes.assert_are(&["PATCH service/*"]);
    assert_address_in(&assert_current(cx, &tf, &service), "10.0.4.");
}

pub fn other_edits_keep_the_addresses_known(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("stay"));
    let config = |network: String, extra: &str| service.with(&(network + extra)) + &consumer(&service);
    tf.config(config(in_network("Internal", "var.apim_subnet_id"), "")).apply();
    let before = assert_current(cx, &tf, &service);

    let edits = r#"
        publisher_name = "Another"
        tags           = { team = "red" }
        protocols { http2_enabled = true }
        sign_in { enabled = true }
    "#;
    let plan = tf.config(config(in_network("internal", "lower(var.apim_subnet_id)"), edits)).plan();
    assert_eq!(plan.assert_only(&service, Action::Update).unknowns, [""; 0]);
    plan.run.assert_no_warnings();
    tf.apply();
    assert_eq!(assert_current(cx, &tf, &service)["privateIPAddresses"], before["privateIPAddresses"]);
}

pub fn the_network_mode_and_the_public_ip_change_in_place(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("modes"));
    tf.config(service.with("") + &consumer(&service)).apply();
    let (first, second) = (&cx.prerequisites.public_ip_id, &cx.prerequisites.other_public_ip_id);
    let steps = [
        ("External", Some(first)),
        ("Internal", Some(second)),
        ("Internal", Some(first)),
        ("Internal", None),
        ("None", None),
    ];
    for (mode, public_ip) in steps {
        let network = if mode == "None" { String::new() } else { in_network(mode, "var.apim_subnet_id") };
        let body = format!("{network}public_ip_address_id = {}", json!(public_ip));
        let plan = tf.config(service.with(&body) + &consumer(&service)).plan();
        assert_eq!(moving_regions(plan.assert_action(&service, Action::Update)), ["primary"]);

        tf.apply().writes.assert_are(&["PATCH service/*"]);
        let properties = assert_current(cx, &tf, &service);
        assert_holds(&properties, json!({"virtualNetworkType": mode, "publicIpAddressId": public_ip}));
        assert_eq!(properties["virtualNetworkConfiguration"].is_null(), mode == "None");
    }
}

pub fn an_unknown_subnet_is_written_only_if_it_turns_out_changed(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("unknown"));
    // A new revision replaces the source of the subnet's ID, which is then unknown until apply.
    let config = |subnet: &str, revision: u32| {
        let members = [format!("input = {subnet}"), format!("triggers_replace = {revision}")];
        let source = block(r#"resource "terraform_data" "subnet""#, &[&members[0], &members[1]]);
        source + &service.with(&in_network("Internal", "terraform_data.subnet.output")) + &consumer(&service)
    };
    tf.config(config("var.apim_subnet_id", 1)).apply();

    let plan = tf.config(config("var.apim_subnet_id", 2)).plan();
    assert_eq!(moving_regions(plan.assert_action(&service, Action::Update)), ["primary"]);
    tf.apply().writes.assert_none();
    assert_address_in(&assert_current(cx, &tf, &service), "10.0.3.");

    tf.config(config("var.other_apim_subnet_id", 3)).apply().writes.assert_are(&["PATCH service/*"]);
    assert_address_in(&assert_current(cx, &tf, &service), "10.0.4.");
}
