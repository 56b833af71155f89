//! Private endpoints: each argument against what Azure stored, and the data source.

use serde_json::{Value, json};

use crate::Context;
use crate::declare::private_endpoint;
use crate::harness::Action;

scenarios! {
    an_endpoint_is_created_read_and_destroyed: Cheap,
    a_request_message_is_set_changed_and_removed_in_place: Cheap,
    what_azure_cannot_change_replaces_the_endpoint: Cheap,
    another_spelling_is_no_change: Cheap,
    the_present_address_is_pinned_in_place_and_another_replaces: Cheap,
    an_endpoint_deleted_outside_terraform_is_made_again: Cheap,
    a_replacement_for_an_unknown_value_alone_is_warned_of: Cheap,
}

const ADDRESS: &str = "private_service_connection.0.private_ip_address";

fn interface_address(cx: &Context, endpoint: &Value) -> Value {
    let interface = endpoint["properties"]["networkInterfaces"][0]["id"].as_str().expect("no network interface");
    cx.arm.get(interface)["properties"]["ipConfigurations"][0]["properties"]["privateIPAddress"].take()
}

fn connection_source(name: &str) -> String {
    format!(
        r#"
        data "azfix_private_endpoint_connection" "it" {{
          name                = {name}
          resource_group_name = var.resource_group_name
        }}
        "#
    )
}

pub fn an_endpoint_is_created_read_and_destroyed(cx: &Context) {
    let endpoint = private_endpoint("whole").and(r#"custom_network_interface_name = "whole-nic-${var.suffix}""#);
    let (mut tf, id) = (cx.workspace(), endpoint.id(&cx.prerequisites));
    let run = tf.declare([endpoint.to_string(), connection_source(&(endpoint.address() + ".name"))]).apply();
    run.writes.assert_are(&["PUT privateEndpoints/*"]);
    run.assert_no_warnings();

    let stored = cx.arm.get(&id);
    let (properties, address) = (&stored["properties"], interface_address(cx, &stored));
    let connection = &properties["privateLinkServiceConnections"][0];
    assert_eq!(stored["location"], cx.prerequisites.location);
    assert_eq!(properties["subnet"]["id"], cx.prerequisites.subnet_id);
    assert_eq!(properties["manualPrivateLinkServiceConnections"], json!([]));
    assert_eq!(connection["name"], "target");
    assert_eq!(connection["properties"]["privateLinkServiceId"], cx.prerequisites.target_id);
    assert_eq!(connection["properties"]["groupIds"], json!(["namespace"]));

    let name = cx.name("whole-nic");
    let interface = json!([{"id": cx.id(&format!("Microsoft.Network/networkInterfaces/{name}")), "name": name}]);
    let fqdn = cx.name("target") + ".servicebus.windows.net";
    let (state, source) = (tf.state(&endpoint), tf.state("data.azfix_private_endpoint_connection.it"));
    assert_eq!(state["custom_dns_configs"], json!([{"fqdn": fqdn, "ip_addresses": [address]}]));
    assert_eq!(source["private_service_connection"][0]["request_response"], "Auto-Approved");
    for read in [state, source] {
        let connection = &read["private_service_connection"][0];
        assert_eq!([&read["id"], &read["location"]], [&stored["id"], &stored["location"]]);
        assert_eq!(read["network_interface"], interface);
        assert_eq!([&connection["name"], &connection["status"]], ["target", "Approved"]);
        assert_eq!(connection["private_ip_address"], address);
    }

    tf.destroy().writes.assert_are(&["DELETE privateEndpoints/*"]);
    assert_eq!(cx.arm.find(&id), None);
    tf.config(connection_source(r#""whole-${var.suffix}""#)).try_plan().assert_error(&[&id, "does not exist"]);
}

pub fn a_request_message_is_set_changed_and_removed_in_place(cx: &Context) {
    let silent = private_endpoint("manual").manual();
    let mut tf = cx.workspace();
    let connection = || {
        let mut properties = cx.arm.get(&silent.id(&cx.prerequisites))["properties"].take();
        assert_eq!(properties["privateLinkServiceConnections"], json!([]));
        properties["manualPrivateLinkServiceConnections"][0]["properties"].take()
    };
    tf.declare([&silent]).apply();
    assert_eq!(connection()["privateLinkServiceId"], cx.prerequisites.target_id);
    assert_eq!(tf.state(&silent)["private_service_connection"][0]["status"], "Pending");

    for (endpoint, stored) in
        [(silent.message("Hello"), "Hello"), (silent.message("Again"), "Again"), (silent.clone(), "")]
    {
        tf.declare([endpoint]).apply().writes.assert_are(&["PUT privateEndpoints/*"]);
        assert_eq!(connection()["requestMessage"].as_str().unwrap_or_default(), stored);
    }
}

pub fn what_azure_cannot_change_replaces_the_endpoint(cx: &Context) {
    let inside = |name: &str| format!("private_service_connection.0.{name}");
    let new = |n: u8| private_endpoint(format!("fixed{n}"));
    let connection = "/properties/privateLinkServiceConnections/0";
    let (it, name) = (&cx.prerequisites, |stem| json!(cx.name(stem)));
    let applied = [
        (new(0).and(r#"name = "renamed-${var.suffix}""#), "name".into(), "/name".into(), name("renamed")),
        (
            new(1).and("subnet_id = var.other_subnet_id"),
            "subnet_id".into(),
            "/properties/subnet/id".into(),
            json!(it.other_subnet_id),
        ),
        (
            new(2).and(r#"custom_network_interface_name = "fixed-nic-${var.suffix}""#),
            "custom_network_interface_name".into(),
            "/properties/customNetworkInterfaceName".into(),
            name("fixed-nic"),
        ),
        (new(3).connection(r#"name = "other""#), inside("name"), format!("{connection}/name"), json!("other")),
        (
            new(4).target("var.other_target_id", "namespace"),
            inside("private_connection_resource_id"),
            format!("{connection}/properties/privateLinkServiceId"),
            json!(it.other_target_id),
        ),
        (
            new(5).manual(),
            inside("is_manual_connection"),
            "/properties/manualPrivateLinkServiceConnections/0/name".into(),
            json!("target"),
        ),
    ];
    // The prerequisites have no second region, group or subresource to apply these with.
    let planned_only = [
        (new(0).and(r#"location = "australiaeast""#), "location".into()),
        (new(1).and(r#"resource_group_name = "other""#), "resource_group_name".into()),
        (new(2).and(r#"edge_zone = "losangeles""#), "edge_zone".into()),
        (new(3).target("var.target_id", "other"), inside("subresource_names")),
    ];
    let mut tf = cx.workspace();
    tf.declare((0..6).map(new)).apply();

    let replacing = applied.iter().map(|(endpoint, path, ..)| (endpoint.clone(), path.clone())).collect();
    for cases in [planned_only.to_vec(), replacing] {
        let plan = tf.declare(cases.iter().map(|(endpoint, _)| endpoint)).plan();
        plan.run.assert_no_warnings();
        for (endpoint, path) in cases {
            let change = plan.assert_action(&endpoint, Action::Replace);
            assert_eq!(change.assert_unknown(ADDRESS).replace_paths, [path]);
        }
    }
    tf.apply();
    for (endpoint, _, pointer, stored) in &applied {
        assert_eq!(cx.arm.get(&tf.id(endpoint)).pointer(pointer), Some(stored), "{pointer}");
    }
    assert_eq!(cx.arm.find(&new(0).id(it)), None);
}

pub fn another_spelling_is_no_change(cx: &Context) {
    let plain = private_endpoint("spelling");
    let mut tf = cx.workspace();
    tf.declare([plain.in_dns("default")]).apply();

    let respelled = plain
        .and("resource_group_name = upper(var.resource_group_name)")
        .and("location = upper(var.location)")
        .and("subnet_id = lower(var.subnet_id)")
        .and(r#"custom_network_interface_name = """#)
        .and("edge_zone = null")
        .tags("")
        .target("lower(var.target_id)", "Namespace")
        .zone_group("default", &["lower(var.dns_zone_id)"]);
    tf.declare([&respelled]).assert_settled();

    tf.declare([respelled.timeout("update", "45m")]).apply().writes.assert_none();
    assert_eq!(tf.state(&plain)["timeouts"]["update"], "45m");
}

pub fn the_present_address_is_pinned_in_place_and_another_replaces(cx: &Context) {
    let dynamic = private_endpoint("pinned");
    let (mut tf, name) = (cx.workspace(), dynamic.address());
    let stored = || cx.arm.get(&dynamic.id(&cx.prerequisites));
    tf.declare([&dynamic]).apply();
    let given = interface_address(cx, &stored());
    let given = given.as_str().expect("no address");

    let plan = tf.declare([dynamic.pin("first", "10.0.1.201")]).plan();
    plan.assert_only(&name, Action::Replace);
    let plan = tf.declare([dynamic.pin("first", given)]).plan();
    assert_eq!(plan.assert_only(&name, Action::Update).assert_known(ADDRESS), given);
    for block in ["first", "renamed"] {
        tf.declare([dynamic.pin(block, given)]).apply().writes.assert_are(&["PUT privateEndpoints/*"]);
        let pinned = stored()["properties"]["ipConfigurations"].take();
        let properties = json!({"privateIPAddress": given, "groupId": "namespace", "memberName": "namespace"});
        assert_eq!(
            [&pinned[0]["name"], &pinned[0]["properties"], &pinned[1]],
            [&json!(block), &properties, &Value::Null]
        );
    }

    let run = tf.declare([dynamic.pin("renamed", "10.0.1.201")]).apply();
    run.writes.assert_are(&["DELETE privateEndpoints/*", "PUT privateEndpoints/*"]);
    assert_eq!(interface_address(cx, &stored()), "10.0.1.201");

    tf.declare([&dynamic]).plan().assert_only(&name, Action::Update).assert_unknown(ADDRESS);
    tf.apply().writes.assert_are(&["PUT privateEndpoints/*"]);
    assert_eq!(stored()["properties"]["ipConfigurations"], json!([]));
}

pub fn an_endpoint_deleted_outside_terraform_is_made_again(cx: &Context) {
    let endpoint = private_endpoint("vanishing").in_dns("default");
    let (mut tf, id) = (cx.workspace(), endpoint.id(&cx.prerequisites));
    let vanish = || [&format!("{id}/privateDnsZoneGroups/default"), &id].map(|id| cx.arm.delete(id));
    tf.declare([&endpoint]).apply();

    vanish();
    tf.apply().writes.assert_are(&["PUT privateEndpoints/*", "PUT privateDnsZoneGroups/default"]);

    vanish();
    tf.run(&["destroy", "-json", "-auto-approve", "-refresh=false"]).assert_success();
    assert!(!tf.has(&endpoint));
}

pub fn a_replacement_for_an_unknown_value_alone_is_warned_of(cx: &Context) {
    let deferred = |label| private_endpoint(label).and("subnet_id = terraform_data.subnet.output");
    let (unknown, both) = (deferred("unknown"), deferred("unknown-and-manual"));
    let source = |version: u8| {
        format!("resource \"terraform_data\" \"subnet\" {{\ninput = var.subnet_id\ntriggers_replace = {version}\n}}")
    };
    let mut tf = cx.workspace();
    tf.declare([source(1), unknown.to_string(), both.to_string()]).apply().assert_no_warnings();

    let plan = tf.declare([source(2), unknown.to_string(), both.manual().to_string()]).plan();
    plan.assert_action(&unknown, Action::Replace);
    plan.assert_action(&both, Action::Replace);
    plan.run.assert_warning_on(&unknown, &["only because", "`subnet_id`", "not known"]);
    assert_eq!(plan.run.warnings.len(), 1, "{}", plan.run);
}
