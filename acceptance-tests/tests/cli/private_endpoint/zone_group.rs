//! The DNS zone group where Azure fails, or a policy races with us.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::harness::Action;
use serde_json::json;

use crate::support::{BRIEF, assert_succeeded, refusal};

#[test]
fn a_zone_is_swapped_for_one_of_the_same_name_and_back() {
    let azure = Simulator::start();
    let (bare, it) = (private_endpoint("db"), azure.prerequisites());
    let hub = it.resource_group_id.clone() + "-hub";
    let twin = it.dns_zone_id.replace(&it.resource_group_id, &hub);
    azure.put(&hub, json!({"location": it.location}));
    azure.put(&twin, json!({"location": "global"}));
    let mut tf = azure.workspace();
    tf.declare([bare.in_dns("dns")]).apply();

    for zone in [&twin, &it.dns_zone_id] {
        let run = tf.declare([bare.zone_group("dns", &[&format!("{zone:?}")])]).apply();
        run.writes.assert_are(&["PUT privateDnsZoneGroups/dns"]);
        assert_eq!(azure.arm().zone_group(&bare.id(it)), Some(("dns".into(), vec![zone.to_lowercase()])));
    }
}

#[test]
fn a_rename_whose_operation_fails_is_taken_back_or_says_that_it_was_not() {
    let azure = Simulator::start();
    let (bare, it) = (private_endpoint("db"), azure.prerequisites());
    let mut tf = azure.workspace();
    tf.declare([bare.in_dns("old")]).apply();

    let failing = azure.on("PUT", "privateDnsZoneGroups/new").fail_operation(refusal());
    tf.declare([bare.in_dns("new")]).try_apply().assert_error(&["SimulatedRefusal", "has put back", "\"old\""]);
    assert_succeeded(&azure, &(bare.zone_groups(it) + "/old"));
    assert_eq!(tf.state(&bare)["private_dns_zone_group"][0]["name"], "old");

    azure.on("PUT", "privateDnsZoneGroups/old").answer(400, refusal());
    tf.try_apply().assert_error(&["could not put back", "\"old\""]);
    assert_eq!(azure.arm().zone_group(&bare.id(it)), None);
    assert_eq!(tf.state(&bare)["private_dns_zone_group"], json!([]));

    failing.release();
    tf.apply().writes.assert_are(&["PUT privateDnsZoneGroups/new"]);
}

#[test]
fn a_group_whose_operation_failed_is_written_again_by_the_next_apply() {
    let azure = Simulator::start();
    let bare = private_endpoint("db");
    let mut tf = azure.workspace();
    tf.declare([&bare]).apply();

    for endpoint in [bare.in_dns("dns"), bare.zone_group("dns", &["var.other_dns_zone_id"])] {
        azure.on("PUT", "privateDnsZoneGroups/dns").times(1).fail_operation(refusal());
        tf.declare([endpoint]).try_apply().assert_error(&["SimulatedRefusal"]);
        tf.apply().writes.assert_are(&["PUT privateDnsZoneGroups/dns"]);
        assert_succeeded(&azure, &(bare.zone_groups(azure.prerequisites()) + "/dns"));
    }
}

#[test]
fn a_policy_that_gets_in_first_is_named_and_left_alone() {
    let azure = Simulator::start();
    let (bare, it) = (private_endpoint("db"), azure.prerequisites());
    let mut tf = azure.workspace();
    tf.declare([&bare]).apply();

    let ours = azure.on("PUT", "privateDnsZoneGroups/ours").stall();
    let apply = tf.declare([bare.in_dns("ours")]).start_apply();
    ours.wait_until_hit();
    azure.arm().attach_zone_group(&bare.id(it), "deployedByPolicy", &it.dns_zone_id);
    ours.release();
    let run = apply.wait();
    run.assert_error(&["\"deployedByPolicy\"", "already there"]);
    run.writes.assert_are(&["PUT privateDnsZoneGroups/ours"]);
    tf.declare([&bare]).assert_settled();
}

#[test]
fn a_create_can_wait_for_a_policys_group() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let waiting = |label| private_endpoint(label).and("wait_for_private_dns_zone_group = true");
    let (served, forgotten) = (waiting("served"), waiting("forgotten").target("var.other_target_id", "namespace"));
    let mut tf = azure.workspace();

    let apply = tf.declare([served.clone(), forgotten.timeout("create", BRIEF)]).start_apply();
    azure.wait_for(3, "GET", &served.zone_groups(it));
    azure.arm().attach_zone_group(&served.id(it), "deployedByPolicy", &it.dns_zone_id);
    apply.wait().assert_error_on(&forgotten, &["timed out", "wait_for_private_dns_zone_group"]);
    assert_eq!(tf.state(&served)["private_dns_zone_configs"][0]["private_dns_zone_id"], it.dns_zone_id);
    tf.plan().assert_only(&forgotten, Action::Replace);

    let run = tf.declare([private_endpoint("served")]).apply();
    run.writes.under(&served.id(it)).assert_none();
}
