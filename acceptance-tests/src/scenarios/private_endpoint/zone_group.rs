//! The DNS zone group of a private endpoint, whether it is declared or Azure Policy attaches it.

use serde_json::json;

use crate::Context;
use crate::declare::{Declared, private_endpoint};
use crate::harness::Action;

scenarios! {
    a_zone_group_comes_changes_and_goes_without_a_write_of_the_endpoint: Cheap,
    a_rename_is_warned_of_and_a_failed_one_is_taken_back: Cheap,
    drift_in_a_declared_group_is_planned_away: Cheap,
    a_policys_group_is_no_diff_and_survives_every_update: Cheap,
    a_declared_group_never_displaces_a_policys: Cheap,
}

const ZONE: &str = "var.dns_zone_id";
const OTHER_ZONE: &str = "var.other_dns_zone_id";
const MISSING_ZONE: &str = r#""${var.resource_group_id}/providers/Microsoft.Network/privateDnsZones/missing.example""#;

#[track_caller]
fn assert_group(cx: &Context, endpoint: &Declared, name: &str, zones: &[&str]) {
    let zones = zones.iter().map(|zone| zone.to_lowercase()).collect();
    assert_eq!(cx.arm.zone_group(&endpoint.id(&cx.prerequisites)), Some((name.into(), zones)));
}

pub fn a_zone_group_comes_changes_and_goes_without_a_write_of_the_endpoint(cx: &Context) {
    let (bare, it) = (private_endpoint("zones"), &cx.prerequisites);
    let (mut tf, address) = (cx.workspace(), bare.address());
    tf.declare([&bare]).apply();

    let plan = tf.declare([bare.in_dns("default")]).plan();
    let change = plan.assert_only(&address, Action::Update).assert_unknown("private_dns_zone_configs");
    let ip = change.assert_known("private_service_connection.0.private_ip_address");
    tf.apply().writes.assert_are(&["PUT privateDnsZoneGroups/default"]);
    assert_group(cx, &bare, "default", &[&it.dns_zone_id]);
    let (state, host) = (tf.state(&address), cx.name("target"));
    let fqdn = format!("{host}.privatelink.servicebus.windows.net");
    let record = json!({"name": host, "type": "A", "fqdn": fqdn, "ttl": 10, "ip_addresses": [ip]});
    assert_eq!(state["private_dns_zone_group"][0]["id"], bare.zone_groups(it) + "/default");
    assert_eq!(state["private_dns_zone_configs"][0]["private_dns_zone_id"], it.dns_zone_id);
    assert_eq!(state["private_dns_zone_configs"][0]["record_sets"], json!([record]));

    let run = tf.declare([bare.zone_group("default", &[ZONE, OTHER_ZONE])]).apply();
    run.writes.assert_are(&["PUT privateDnsZoneGroups/default"]);
    assert_group(cx, &bare, "default", &[&it.dns_zone_id, &it.other_dns_zone_id]);
    tf.declare([bare.zone_group("default", &[OTHER_ZONE, ZONE])]).assert_settled();

    let run = tf.declare([bare.zone_group("default", &[OTHER_ZONE])]).apply();
    run.writes.assert_are(&["PUT privateDnsZoneGroups/default"]);
    assert_group(cx, &bare, "default", &[&it.other_dns_zone_id]);

    tf.declare([&bare]).apply().writes.assert_are(&["DELETE privateDnsZoneGroups/default"]);
    assert_eq!(cx.arm.zone_group(&bare.id(it)), None);
    assert_eq!(tf.state(&address)["private_dns_zone_configs"], json!([]));
}

pub fn a_rename_is_warned_of_and_a_failed_one_is_taken_back(cx: &Context) {
    let (bare, zone) = (private_endpoint("rename"), &cx.prerequisites.dns_zone_id);
    let mut tf = cx.workspace();
    tf.declare([bare.in_dns("old")]).apply();

    let run = tf.declare([bare.zone_group("new", &[MISSING_ZONE])]).try_apply();
    run.assert_error(&["missing.example", "put back", "\"old\""]);
    run.writes.matching("*", "privateEndpoints/*").assert_none();
    assert_group(cx, &bare, "old", &[zone]);
    assert_eq!(tf.state(&bare)["private_dns_zone_group"][0]["name"], "old");

    let plan = tf.declare([bare.in_dns("new")]).plan();
    plan.assert_only(&bare, Action::Update).assert_unknown("private_dns_zone_group.0.id");
    plan.run.assert_warning(&["gap in DNS", "\"old\"", "\"new\""]);
    tf.apply().writes.assert_are(&["DELETE privateDnsZoneGroups/old", "PUT privateDnsZoneGroups/new"]);
    assert_group(cx, &bare, "new", &[zone]);
}

pub fn drift_in_a_declared_group_is_planned_away(cx: &Context) {
    let it = &cx.prerequisites;
    let endpoints = ["group-deleted", "group-edited"].map(|label| private_endpoint(label).in_dns("default"));
    let mut tf = cx.workspace();
    tf.declare(&endpoints).apply();

    cx.arm.delete(&(endpoints[0].zone_groups(it) + "/default"));
    cx.arm.attach_zone_group(&endpoints[1].id(it), "default", &it.other_dns_zone_id);
    tf.apply().writes.assert_are(&["PUT privateDnsZoneGroups/default"; 2]);
    endpoints.iter().for_each(|endpoint| assert_group(cx, endpoint, "default", &[&it.dns_zone_id]));
}

pub fn a_policys_group_is_no_diff_and_survives_every_update(cx: &Context) {
    let (bare, it) = (private_endpoint("policy").manual(), &cx.prerequisites);
    let mut tf = cx.workspace();
    tf.declare([&bare]).apply();
    cx.arm.attach_zone_group(&bare.id(it), "deployedByPolicy", &it.dns_zone_id);
    tf.assert_settled().assert_no_warnings();

    let tagged = bare.tags(r#"team = "red""#);
    tf.declare([&tagged]).apply().writes.assert_are(&["PATCH tags/default"]);
    tf.declare([tagged.message("Hello")]).apply().writes.assert_are(&["PUT privateEndpoints/*"]);
    assert_group(cx, &bare, "deployedByPolicy", &[&it.dns_zone_id]);
    let state = tf.state(&bare);
    assert_eq!(state["private_dns_zone_group"], json!([]));
    assert_eq!(state["private_dns_zone_configs"][0]["private_dns_zone_id"], it.dns_zone_id);

    tf.destroy();
    assert_eq!(cx.arm.find(&bare.id(it)), None);
}

pub fn a_declared_group_never_displaces_a_policys(cx: &Context) {
    let (bare, it) = (private_endpoint("occupied"), &cx.prerequisites);
    let mut tf = cx.workspace();
    tf.declare([&bare]).apply();

    // The policy comes between the plan and its apply, and is there for the plans after that.
    tf.declare([bare.in_dns("ours")]).plan();
    cx.arm.attach_zone_group(&bare.id(it), "deployedByPolicy", &it.dns_zone_id);
    let stale = tf.run(&["apply", "-json", "saved.tfplan"]);
    let same_name = bare.zone_group("deployedByPolicy", &[OTHER_ZONE]);
    for run in [stale, tf.try_plan(), tf.declare([same_name]).try_apply()] {
        run.assert_error(&["private_dns_zone_group", "\"deployedByPolicy\"", "already there"]);
        run.writes.assert_none();
    }

    tf.declare([bare.in_dns("deployedByPolicy")]).apply().writes.assert_none();
    let run = tf.declare([&bare]).apply();
    run.writes.assert_none();
    run.assert_warning(&["private_dns_zone_group"]);
    assert_group(cx, &bare, "deployedByPolicy", &[&it.dns_zone_id]);
}
