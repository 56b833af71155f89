//! Additional locations and zones. Each region's addresses move by themselves.

use acceptance_tests::declare::{api_management, block, in_network, in_subnet};
use acceptance_tests::harness::{Action, assert_holds};
use acceptance_tests::scenarios::api_management::moving_regions;
use acceptance_tests::{Simulator, Workspace};
use serde_json::{Value, json};

const SERVICE: &str = "azfix_api_management.regions";

fn premium(parts: &[&str]) -> String {
    api_management("regions").with(&format!("sku_name = \"Premium_2\"\n{}", parts.join("\n")))
}

fn region(name: &str, extra: &str) -> String {
    block("additional_location", &[&format!("location = {name:?}"), extra])
}

/// Applies an update in which just the regions `moving` have unknown addresses, and gives the stored service.
#[track_caller]
fn update(azure: &Simulator, tf: &mut Workspace, config: &str, moving: &[&str]) -> Value {
    assert_eq!(moving_regions(tf.config(config).plan().assert_action(SERVICE, Action::Update)), moving);
    tf.apply().writes.assert_are(&["PATCH service/*"]);
    let stored = azure.get(&tf.id(SERVICE));
    for declared in tf.state(SERVICE)["additional_location"].as_array().into_iter().flatten() {
        let mut sites = stored["properties"]["additionalLocations"].as_array().into_iter().flatten();
        let site = sites.find(|site| site["gatewayRegionalUrl"] == declared["gateway_regional_url"]);
        assert_eq!(site.map(|site| &site["publicIPAddresses"]), Some(&declared["public_ip_addresses"]));
    }
    stored
}

#[test]
fn each_member_of_a_region_is_set_changed_and_removed() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let north = region("northeurope", "capacity = 3\nzones = [\"1\", \"2\", \"3\"]\ngateway_disabled = true");
    let data = api_management("regions").data();
    tf.config(premium(&[r#"zones = ["1", "2"]"#, &north, &region("UK South", "")]) + &data).apply();
    let sites = json!([
        {
            "location": "North Europe", "sku": {"name": "Premium", "capacity": 3}, "zones": ["1", "2", "3"],
            "disableGateway": true,
        },
        {"location": "UK South", "sku": {"name": "Premium", "capacity": 2}, "zones": null, "disableGateway": false},
    ]);
    let stored = azure.get(&tf.id(SERVICE));
    assert_holds(&stored, json!({"zones": ["1", "2"], "properties": {"additionalLocations": sites}}));
    let first = &stored["properties"]["additionalLocations"][0];
    let read = json!({
        "location": "northeurope", "capacity": 3, "zones": ["1", "2", "3"],
        "public_ip_addresses": first["publicIPAddresses"], "gateway_regional_url": first["gatewayRegionalUrl"],
    });
    assert_holds(&tf.state(&format!("data.{SERVICE}"))["additional_location"][0], read);

    let (north, south) = (region("North Europe", "capacity = 6\nzones = [\"3\", \"2\", \"1\"]"), region("uksouth", ""));
    let config = premium(&["zones = [\"2\", \"1\"]\ngateway_disabled = true", &north, &south]);
    let sites = json!([{"sku": {"capacity": 6}, "disableGateway": false}, {"sku": {"capacity": 2}}]);
    assert_holds(
        &update(&azure, &mut tf, &config, &[])["properties"],
        json!({"disableGateway": true, "additionalLocations": sites}),
    );

    let config = premium(&[r#"zones = ["1", "2"]"#, &region("northeurope", ""), &south]);
    let sites = json!([{"sku": {"capacity": 6}, "zones": null}, {"zones": null}]);
    assert_holds(
        &update(&azure, &mut tf, &config, &["0"])["properties"],
        json!({"disableGateway": false, "additionalLocations": sites}),
    );

    let stored = update(&azure, &mut tf, &premium(&[&region("northeurope", ""), &south]), &["primary"]);
    assert_eq!(stored["zones"], Value::Null);
    assert_eq!(update(&azure, &mut tf, &premium(&[]), &[])["properties"]["additionalLocations"], Value::Null);
}

#[test]
fn addresses_follow_their_region_when_its_position_shifts() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let [north, south, east] = ["northeurope", "uksouth", "eastus"].map(|name| region(name, ""));
    tf.config(premium(&[&north, &south])).apply_leaving_a_diff();
    let of_south = tf.state(SERVICE)["additional_location"][1].take();

    update(&azure, &mut tf, &premium(&[&south]), &[]);
    assert_eq!(tf.state(SERVICE)["additional_location"][0], of_south);
    update(&azure, &mut tf, &premium(&[&east, &south]), &["0"]);
    assert_eq!(tf.state(SERVICE)["additional_location"][1], of_south);

    azure.edit(&tf.id(SERVICE), |it| it["properties"]["additionalLocations"].as_array_mut().expect("a list").reverse());
    tf.assert_settled();
    tf.config(premium(&[&south, &east])).apply().writes.assert_none();
    assert_eq!(tf.state(SERVICE)["additional_location"][0], of_south);
}

#[test]
fn a_subnet_or_a_public_ip_moves_one_region_and_the_mode_moves_all() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let (network, address) =
        (azure.id("Microsoft.Network/virtualNetworks/north"), azure.id("Microsoft.Network/publicIPAddresses/north"));
    let subnets =
        [1, 2].map(|n| json!({"name": n.to_string(), "properties": {"addressPrefix": format!("10.1.{n}.0/24")}}));
    azure.put(&network, json!({"location": "northeurope", "properties": {"subnets": subnets}}));
    azure.put(&address, json!({"location": "northeurope"}));
    let config = |mode: &str, primary: &str, subnet: u32, extra: &str| {
        let north = in_subnet(&format!(r#""{network}/subnets/{subnet}""#)) + extra;
        premium(&[&in_network(mode, primary), &region("northeurope", &north)])
    };
    tf.config(config("Internal", "var.apim_subnet_id", 1, "")).apply_leaving_a_diff();

    update(&azure, &mut tf, &config("Internal", "var.apim_subnet_id", 2, ""), &["0"]);
    let addresses =
        json!({"private_ip_addresses": ["10.0.3.4"], "additional_location": [{"private_ip_addresses": ["10.1.2.4"]}]});
    assert_holds(&tf.state(SERVICE), addresses);

    let own_address = format!("public_ip_address_id = {address:?}");
    let stored = update(&azure, &mut tf, &config("Internal", "var.apim_subnet_id", 2, &own_address), &["0"]);
    assert_eq!(stored["properties"]["additionalLocations"][0]["publicIpAddressId"], address);
    update(&azure, &mut tf, &config("Internal", "var.other_apim_subnet_id", 2, &own_address), &["primary"]);

    let stored = update(&azure, &mut tf, &config("External", "var.other_apim_subnet_id", 2, ""), &["primary", "0"]);
    assert_holds(
        &stored["properties"]["additionalLocations"][0],
        json!({"publicIpAddressId": null, "privateIPAddresses": null}),
    );

    let stored = update(&azure, &mut tf, &premium(&[&region("northeurope", "")]), &["primary", "0"]);
    assert_eq!(stored["properties"]["additionalLocations"][0]["virtualNetworkConfiguration"], Value::Null);
}
