//! `exec --explain`: how azurerm's own plan differs, and what the forwarded types get.

use acceptance_tests::declare::{api_management, event_hubs, in_network, private_endpoint};
use acceptance_tests::harness::Tool;
use acceptance_tests::simulator::arm_error;

use crate::exec::support::{GROUP, address, declare, initialized, simulator};

#[test]
#[ignore = "needs azurerm"]
fn a_plan_says_where_azurerm_alone_would_differ_and_writes_nothing() {
    let (azure, hubs, apis) = (simulator(), event_hubs("hubs"), api_management("apis"));
    let (same, plain) = (private_endpoint("same"), private_endpoint("plain"));
    let zoned = |zones: [&str; 2]| private_endpoint("zoned").zone_group("group", &zones);
    let (first, second) = ("var.dns_zone_id", "var.other_dns_zone_id");
    let (before, reordered) = (zoned([first, second]), zoned([second, first]));
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&hubs, &apis, &same, &plain, &before]);
    tf.apply().assert_no_warnings();

    let respelled = hubs.and("resource_group_name = upper(var.resource_group_name)");
    let moved = apis.and(in_network("External", "var.subnet_id"));
    declare(&mut tf, &[&respelled, &moved, &same, &plain.tags("a = 1"), &reordered, &GROUP]);
    tf.with_exec_options(&["--explain"]);
    let run = tf.try_plan().assert_success();
    run.writes.assert_none();
    run.assert_warning_on(&address(&hubs), &["How azurerm alone", "create it anew, because of `resource_group_name`"]);
    run.assert_warning_on(&address(&apis), &["How azurerm alone", "stale", "`public_ip_addresses`"]);
    run.assert_warning_on(&address(&reordered), &["where azfix sees none, of `private_dns_zone_group`"]);
    run.assert_warning_on(&address(&plain), &["1. PATCH {id}/providers/Microsoft.Resources/tags/default", "PUT {id}"]);
    run.assert_warning_on("azurerm_resource_group.other", &["azurerm_resource_group", "azurerm makes this change"]);
    let about = |address: &str| run.warnings.iter().filter(|warning| warning.address == address).count();
    assert_eq!((about(&address(&plain)), about(&address(&same))), (1, 0), "{run}");
}

#[test]
#[ignore = "needs azurerm"]
fn a_forwarded_type_names_its_fixes_and_tells_what_they_did() {
    let table = |team: &str| {
        let place = "resource_group_name = var.resource_group_name\nlocation = var.location";
        format!(
            "resource \"azurerm_route_table\" \"it\" {{\nname = \"routes\"\n{place}\ntags = {{ team = {team:?} }}\n}}\n"
        )
    };
    let (azure, address) = (simulator(), "azurerm_route_table.it");
    let mut tf = initialized(&azure, Tool::OPENTOFU_1_11, &[&table("red")]);
    azure.on("PUT", "routeTables/*").times(1).answer(400, arm_error("AnotherOperationInProgress", "Busy."));
    let run = tf.env("AZFIX_EXPLAIN", "true").apply();
    run.assert_warning_on(address, &["What azfix adds to azurerm_route_table", "busy", "kept in state", "tags alone"]);
    run.assert_warning_on(address, &["create failed", "Azure is busy: AnotherOperationInProgress", "create succeeded"]);

    let run = declare(&mut tf, &[&table("blue")]).apply();
    run.assert_warning_on(address, &["What azfix will send", "1. PATCH {id} with tags"]);
    run.assert_warning_on(address, &["What azfix did", "1. PATCH {id} with tags", "request ID"]);

    tf.env("AZFIX_EXPLAIN", "perhaps").try_plan().assert_error(&["AZFIX_EXPLAIN"]);
}

/// The README's before and after, by the commands of docs/guides/private-endpoint-tags.md.
#[test]
#[ignore = "needs azurerm"]
fn one_tag_edit_shows_which_route_gets_past_the_redis_error() {
    let (azure, endpoint) = (simulator(), private_endpoint("cache").target("var.redis_id", "redisCache"));
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&endpoint]);
    tf.apply();
    azure.geo_replicate();
    declare(&mut tf, &[&endpoint.tags("azfix = \"trial\"")]);
    tf.without_exec().try_apply().assert_error(&["This cache is geo replicated"]);

    let target = format!("-target={}", address(&endpoint));
    tf.with_exec_options(&["--explain"]).run(&["plan", &target, "-out=trial.tfplan"]).assert_success();
    let shown = tf.run(&["apply", "-no-color", "trial.tfplan"]).assert_success().stdout;
    let (_, report) = shown.split_once("What azfix sent to update the private endpoint").unwrap();
    let route = "1. PATCH {id}/providers/Microsoft.Resources/tags/default with operation, tags\n     Answer: 200";
    assert!(report.contains(route) && !report.contains("PUT"), "{shown}");
}
