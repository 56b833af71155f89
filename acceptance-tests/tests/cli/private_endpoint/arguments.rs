//! Arguments whose prerequisites a sandbox lacks.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::harness::Action;
use serde_json::{Value, json};

use crate::support::plant;

#[test]
fn an_alias_is_sent_as_the_target_and_another_replaces() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let id = private_endpoint("alias").id(azure.prerequisites());
    for (service, writes) in [("first", 1), ("second", 2)] {
        plant(&azure, "Microsoft.Network/privateLinkServices", service);
        let alias =
            azure.get(&azure.id(&format!("Microsoft.Network/privateLinkServices/{service}")))["properties"]["alias"]
                .take();
        let endpoint = private_endpoint("alias")
            .message("Hello")
            .connection("private_connection_resource_id = null")
            .connection("subresource_names = null")
            .connection(format!("private_connection_resource_alias = {alias}"));
        assert_eq!(tf.declare([&endpoint]).apply().writes.len(), writes);

        let sent = azure.get(&id)["properties"]["manualPrivateLinkServiceConnections"][0]["properties"].take();
        assert_eq!([&sent["privateLinkServiceId"], &sent["groupIds"]], [&alias, &Value::Null]);
        let state = tf.state(&endpoint)["private_service_connection"][0].take();
        assert_eq!(
            [&state["private_connection_resource_alias"], &state["private_ip_address"]],
            [&alias, &json!("10.0.1.4")]
        );
    }
}

#[test]
fn an_edge_zone_and_an_interface_name_survive_a_put_and_their_omission() {
    let azure = Simulator::start();
    let bare = private_endpoint("edge").and(r#"location = "West Europe""#).manual();
    let placed = |zone: &str| bare.and(format!("edge_zone = {zone:?}")).and(r#"custom_network_interface_name = "nic""#);
    let mut tf = azure.workspace();
    let assert_in = |zone: &str| {
        let stored = azure.get(&bare.id(azure.prerequisites()));
        assert_eq!(stored["extendedLocation"], json!({"name": zone, "type": "EdgeZone"}));
        assert_eq!(stored["properties"]["customNetworkInterfaceName"], "nic");
    };
    tf.declare([placed("losangeles")]).apply();
    assert_in("losangeles");

    tf.declare([placed("perth")]).apply().writes.assert_are(&["DELETE privateEndpoints/*", "PUT privateEndpoints/*"]);
    tf.declare([&bare]).assert_settled();
    tf.declare([bare.message("Hello")]).apply().writes.assert_are(&["PUT privateEndpoints/*"]);
    assert_in("perth");
}

#[test]
fn each_member_of_a_target_takes_a_static_address_in_any_order() {
    let azure = Simulator::start();
    let bare = private_endpoint("cosmos").target(&plant(&azure, "Microsoft.DocumentDB/databaseAccounts", "db"), "Sql");
    let pinned = |members: &[(&str, u8)]| {
        let pin = |(member, host): &(&str, u8)| {
            format!(
                r#"ip_configuration {{
                  name               = "{member}"
                  member_name        = "{member}"
                  subresource_name   = "Sql"
                  private_ip_address = "10.0.1.{host}"
                }}
                "#
            )
        };
        bare.and(members.iter().map(pin).collect::<String>())
    };
    let mut tf = azure.workspace();
    tf.declare([pinned(&[("default", 4)])]).try_apply().assert_error(&["westeurope", "`ip_configuration`"]);

    tf.declare([&bare]).apply();
    tf.declare([pinned(&[("westeurope", 5), ("default", 4)])]).apply().writes.assert_are(&["PUT privateEndpoints/*"]);
    let stored = azure.get(&bare.id(azure.prerequisites()))["properties"]["ipConfigurations"].take();
    assert_eq!(
        stored[0]["properties"],
        json!({"groupId": "Sql", "memberName": "westeurope", "privateIPAddress": "10.0.1.5"})
    );

    tf.declare([pinned(&[("default", 4), ("westeurope", 5)])]).assert_settled();
    tf.declare([pinned(&[("default", 5), ("westeurope", 4)])]).plan().assert_only(&bare, Action::Replace);
}

#[test]
fn an_address_in_the_connection_block_is_refused_at_validate() {
    let azure = Simulator::start();
    let endpoint = private_endpoint("db").connection(r#"private_ip_address = "10.0.1.77""#);
    azure.workspace().declare([endpoint]).try_validate().assert_error(&["private_ip_address", "ip_configuration"]);
}
