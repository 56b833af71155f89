//! The namespaces' own arguments, their data sources, and the values that Azure owns.

use serde_json::json;

use super::{PREMIUM, both};
use crate::Context;
use crate::declare::{assert_refused, block, each_with, event_hubs, identity, service_bus};
use crate::harness::{Action, assert_holds};

scenarios! {
    each_shared_argument_is_set_changed_and_removed: Cheap,
    each_event_hubs_argument_is_set_changed_and_removed: Cheap,
    the_data_sources_give_the_settings_and_the_keys: Cheap,
    an_inflated_capacity_is_kept_unless_it_is_configured: Cheap,
    premium_service_bus_keeps_its_partitions_and_units_when_they_are_omitted: Premium,
    a_replacement_is_planned_only_where_azure_demands_one: Cheap,
    other_spellings_cause_no_diff: Cheap,
    bad_input_is_refused_at_plan: Cheap,
}

pub fn each_shared_argument_is_set_changed_and_removed(cx: &Context) {
    let (mut tf, [hubs, bus]) = (cx.workspace(), both("shared"));
    let config = |shared: &str, local_auth: &str| {
        hubs.with(&format!("{shared}local_authentication_enabled = {local_auth}"))
            + &bus.with(&format!("{shared}local_auth_enabled = {local_auth}"))
    };
    let set = "minimum_tls_version = \"1.1\"\npublic_network_access_enabled = false\ntags = { team = \"red\" }\n";
    tf.config(config(&(identity("SystemAssigned") + set), "false")).apply();
    let ids = [tf.id(&hubs), tf.id(&bus)];
    let assert_stored =
        |expected: serde_json::Value| ids.iter().for_each(|id| assert_holds(&cx.arm.get(id), expected.clone()));
    assert_stored(json!({
        "sku": {"name": "Standard"}, "tags": {"team": "red"}, "identity": {"type": "SystemAssigned"},
        "properties": {"minimumTlsVersion": "1.1", "publicNetworkAccess": "Disabled", "disableLocalAuth": true},
    }));
    let principals = ids.each_ref().map(|id| cx.arm.get(id)["identity"]["principalId"].take());
    assert_eq!([&hubs, &bus].map(|it| tf.state(it)["identity"][0]["principal_id"].take()), principals);

    let changed = "minimum_tls_version = \"1.0\"\npublic_network_access_enabled = false\ntags = { team = \"blue\" }\n";
    let plan = tf.config(config(&(identity("SystemAssigned, UserAssigned") + changed), "false")).plan();
    assert!([&hubs, &bus].iter().all(|it| plan.assert_action(it, Action::Update).unknowns.is_empty()), "{plan}");
    tf.apply();
    assert_stored(json!({"tags": {"team": "blue"}, "properties": {"minimumTlsVersion": "1.0"}}));
    for (id, principal) in ids.iter().zip(principals) {
        let identity = cx.arm.get(id)["identity"].take();
        assert_holds(&identity, json!({"type": "SystemAssigned, UserAssigned", "principalId": principal}));
        assert!(identity.to_string().to_lowercase().contains(&cx.prerequisites.identity_id.to_lowercase()));
    }

    tf.config(config(&identity("UserAssigned"), "null")).apply();
    assert_stored(json!({
        "tags": {}, "identity": {"type": "UserAssigned", "principalId": null},
        "properties": {"minimumTlsVersion": "1.2", "publicNetworkAccess": "Enabled", "disableLocalAuth": false},
    }));

    tf.config(config("sku = \"Basic\"\n", "null")).apply().writes.matching("DELETE", "*").assert_none();
    assert_stored(json!({"sku": {"name": "Basic"}, "identity": null}));

    tf.destroy();
    assert_eq!(ids.map(|id| cx.arm.find(&id)), [None, None]);
}

pub fn each_event_hubs_argument_is_set_changed_and_removed(cx: &Context) {
    let (mut tf, hubs) = (cx.workspace(), event_hubs("units"));
    let inflating =
        |units, most| format!("capacity = {units}\nauto_inflate_enabled = true\nmaximum_throughput_units = {most}");
    let steps = [
        (inflating(2, 4), ("Standard", 2, true, 4)),
        (inflating(3, 9), ("Standard", 3, true, 9)),
        // azurerm#10244: Azure refuses Basic unless the maximum goes to 0 in the same write.
        (r#"sku = "Basic""#.into(), ("Basic", 1, false, 0)),
        (inflating(1, 2), ("Standard", 1, true, 2)),
    ];
    for (body, (tier, units, inflates, most)) in steps {
        tf.config(hubs.with(&body)).apply().writes.assert_are(&["PUT|PATCH namespaces/*"]);
        let properties = json!({"isAutoInflateEnabled": inflates, "maximumThroughputUnits": most});
        assert_holds(
            &cx.arm.get(&tf.id(&hubs)),
            json!({"sku": {"name": tier, "capacity": units}, "properties": properties}),
        );
    }
}

pub fn the_data_sources_give_the_settings_and_the_keys(cx: &Context) {
    let (mut tf, namespaces) = (cx.workspace(), both("data"));
    let [hubs, bus] = &namespaces;
    let tags = "tags = { team = \"red\" }\n";
    let inflating = "capacity = 2\nauto_inflate_enabled = true\nmaximum_throughput_units = 4";
    tf.config([hubs.with(&[tags, inflating].concat()), bus.with(tags), hubs.data(), bus.data()].concat()).apply();

    for namespace in &namespaces {
        let id = tf.id(namespace);
        let (_, keys) =
            cx.arm.send("POST", &format!("{id}/authorizationRules/RootManageSharedAccessKey/listKeys"), json!(null));
        let expected = json!({
            "id": id, "location": cx.prerequisites.location, "sku": "Standard", "tags": {"team": "red"},
            "default_primary_key": keys["primaryKey"], "default_secondary_key": keys["secondaryKey"],
            "default_primary_connection_string": keys["primaryConnectionString"],
            "default_secondary_connection_string": keys["secondaryConnectionString"],
        });
        assert!(keys["primaryKey"].is_string());
        assert_holds(&tf.state(namespace), expected.clone());
        assert_holds(&tf.state(&namespace.data_address()), expected);
    }
    let expected = json!({
        "capacity": 2, "auto_inflate_enabled": true, "maximum_throughput_units": 4, "kafka_enabled": true,
        "dedicated_cluster_id": "", "default_primary_connection_string_alias": "",
    });
    assert_holds(&tf.state(&hubs.data_address()), expected);
    let endpoint = cx.arm.get(&tf.id(bus))["properties"]["serviceBusEndpoint"].take();
    let expected = json!({"capacity": 0, "premium_messaging_partitions": 0, "endpoint": endpoint});
    assert_holds(&tf.state(&bus.data_address()), expected.clone());
    assert_holds(&tf.state(bus), expected);
}

pub fn an_inflated_capacity_is_kept_unless_it_is_configured(cx: &Context) {
    let (mut tf, hubs) = (cx.workspace(), event_hubs("inflated"));
    let inflating =
        |extra: &str| hubs.with(&format!("auto_inflate_enabled = true\nmaximum_throughput_units = 10\n{extra}"));
    tf.config(inflating("")).apply();
    let id = tf.id(&hubs);
    cx.arm.patch(&id, json!({"sku": {"name": "Standard", "capacity": 7}}));
    tf.assert_settled();

    tf.config(inflating("local_authentication_enabled = false")).apply();
    assert_eq!(cx.arm.get(&id)["sku"]["capacity"], 7);

    let plan = tf.config(inflating("local_authentication_enabled = false\ncapacity = 2")).plan();
    assert_eq!(plan.assert_only(&hubs, Action::Update).differences(), ["capacity: 7 -> 2"]);
}

pub fn premium_service_bus_keeps_its_partitions_and_units_when_they_are_omitted(cx: &Context) {
    let (mut tf, [single, split]) = (cx.workspace(), ["single", "split"].map(service_bus));
    let config = |of_single: &str, of_split: &str| {
        single.with(&[PREMIUM, of_single].concat()) + &split.with(&[PREMIUM, of_split].concat())
    };
    let stored = |units: u32, partitions: u32| {
        let properties = json!({"premiumMessagingPartitions": partitions});
        json!({"sku": {"name": "Premium", "capacity": units}, "properties": properties})
    };
    tf.config(config("capacity = 1", "capacity = 2\npremium_messaging_partitions = 2")).apply();
    assert_holds(&cx.arm.get(&tf.id(&single)), stored(1, 1));
    assert_holds(&cx.arm.get(&tf.id(&split)), stored(2, 2));

    tf.config(config("premium_messaging_partitions = 1", "")).assert_settled();
    tf.config(config("capacity = 2\npremium_messaging_partitions = 0", "local_auth_enabled = false"));
    tf.apply().writes.assert_are(&["PUT namespaces/*", "PUT namespaces/*"]);
    assert_holds(&cx.arm.get(&tf.id(&single)), stored(2, 1));
    assert_holds(&cx.arm.get(&tf.id(&split)), stored(2, 2));

    let plan = tf
        .config(single.with("") + &split.with(&[PREMIUM, "capacity = 4\npremium_messaging_partitions = 4"].concat()))
        .plan();
    assert!(plan.assert_action(&single, Action::Replace).replace_paths.contains(&"sku".into()));
    assert_eq!(plan.assert_action(&split, Action::Replace).replace_paths, ["premium_messaging_partitions"]);
}

pub fn a_replacement_is_planned_only_where_azure_demands_one(cx: &Context) {
    let (mut tf, namespaces) = (cx.workspace(), both("replace"));
    tf.config(each_with(&namespaces, "")).apply();
    let edits = [
        (PREMIUM, "sku"),
        (r#"location = "uksouth""#, "location"),
        (r#"name = "another-name""#, "name"),
        (r#"resource_group_name = "other""#, "resource_group_name"),
    ];
    for (body, cause) in edits {
        let plan = tf.config(each_with(&namespaces, body)).plan_with(&["-refresh=false"]);
        namespaces.iter().for_each(|it| assert_eq!(plan.assert_action(it, Action::Replace).replace_paths, [cause]));
    }

    let [hubs, bus] = &namespaces;
    let later =
        block(r#"resource "terraform_data" "later""#, &[r#"input = { sku = "Standard", location = var.location }"#]);
    let unknown = |name: &str| format!("{name} = terraform_data.later.output.{name}");
    let plan = tf.config([later, hubs.with(&unknown("location")), bus.with(&unknown("sku"))].concat()).plan();
    plan.assert_action(hubs, Action::Update);
    assert_eq!(plan.run.assert_warning(&["location", "unknown"]).address, **hubs);
    plan.assert_action(bus, Action::Update);
    tf.apply().writes.assert_none();
}

pub fn other_spellings_cause_no_diff(cx: &Context) {
    let (mut tf, namespaces) = (cx.workspace(), both("spelling"));
    let [hubs, bus] = &namespaces;
    tf.config(each_with(&namespaces, &(identity("UserAssigned") + r#"location = "West Europe""#))).apply();

    let respelled = r#"
        location                      = "westeurope"
        resource_group_name           = upper(var.resource_group_name)
        sku                           = "standard"
        public_network_access_enabled = null
        zone_redundant                = null
        identity {
          type         = "userassigned"
          identity_ids = [lower(var.identity_id)]
        }
    "#;
    let nulls = format!("{respelled}capacity = null\nminimum_tls_version = null\ntags = null\n");
    let hubs_nulls = "network_rulesets = null\nmaximum_throughput_units = null\ndedicated_cluster_id = null";
    tf.config(hubs.with(&[&nulls, hubs_nulls].concat()) + &bus.with(&nulls)).assert_settled();

    let hubs_empties = "tags = {}\nnetwork_rulesets = []\nmaximum_throughput_units = 0\ndedicated_cluster_id = \"\"";
    let bus_empties = "tags = {}\ncapacity = 0\npremium_messaging_partitions = 0";
    tf.config(hubs.with(&[respelled, hubs_empties].concat()) + &bus.with(&[respelled, bus_empties].concat()));
    tf.assert_settled();
}

pub fn bad_input_is_refused_at_plan(cx: &Context) {
    let mut tf = cx.workspace();
    let shared: [(&str, &[&str]); 5] = [
        (r#"name = "short""#, &["name", "6 to 50"]),
        (r#"sku = "Gold""#, &["sku", "Premium"]),
        (r#"minimum_tls_version = "2""#, &["minimum_tls_version", "1.2"]),
        (r#"identity { type = "UserAssigned" }"#, &["identity_ids"]),
        (&block("identity", &[r#"type = "SystemAssigned""#, r#"identity_ids = ["x"]"#]), &["identity_ids"]),
    ];
    let of_hubs: [(&str, &[&str]); 5] = [
        ("sku = \"Basic\"\nauto_inflate_enabled = true", &["auto_inflate_enabled", "Standard"]),
        ("maximum_throughput_units = 41", &["maximum_throughput_units", "40"]),
        (r#"dedicated_cluster_id = "cluster""#, &["dedicated_cluster_id", "clusters"]),
        ("auto_inflate_enabled = true", &["maximum_throughput_units"]),
        (
            "capacity = 6\nauto_inflate_enabled = true\nmaximum_throughput_units = 5",
            &["maximum_throughput_units", "capacity"],
        ),
    ];
    let of_bus: [(&str, &[&str]); 4] = [
        (r#"name = "reserved-sb""#, &["name", "-sb"]),
        ("capacity = 1", &["capacity", "Premium"]),
        ("premium_messaging_partitions = 2", &["premium_messaging_partitions", "Premium"]),
        (&[PREMIUM, "capacity = 3"].concat(), &["capacity", "16"]),
    ];
    assert_refused(&mut tf, event_hubs, &[shared, of_hubs].concat());
    assert_refused(&mut tf, service_bus, &[&shared[..], &of_bus].concat());

    // The evidence that Azure refuses these two is weak, so they are only warned of.
    let too_few = [PREMIUM, "capacity = 2\npremium_messaging_partitions = 4"].concat();
    tf.config(event_hubs("doubt-a").with("maximum_throughput_units = 5") + &service_bus("doubt-b").with(&too_few));
    let run = tf.try_plan().assert_success();
    run.assert_warning(&["maximum_throughput_units", "auto_inflate_enabled"]);
    run.assert_warning(&["capacity", "premium_messaging_partitions"]);
}
