//! A write that a busy parent refuses is sent again.

use acceptance_tests::simulator::arm_error;

use super::estate::{prepared, resource, try_apply};
use crate::exec::support::wait_until;

const BUSY: &str = "AnotherOperationInProgress";

/// A type of each family that has busy codes, its path, and the code that refuses it.
const REFUSED: [(&str, &str, &str); 6] = [
    ("cognitive_deployment", "deployments/*", "RequestConflict"),
    ("firewall_policy_rule_collection_group", "ruleCollectionGroups/*", FIREWALL_POLICY_BUSY),
    ("nat_gateway", "natGateways/*", "ReferencedResourceNotProvisioned"),
    ("network_security_rule", "securityRules/*", BUSY),
    ("nginx_configuration", "nginxDeployments/*/configurations/*", BUSY),
    ("postgresql_flexible_server_database", "databases/*", "ServerIsBusy"),
];
const FIREWALL_POLICY_BUSY: &str = "FirewallPolicyRuleCollectionGroupUpdateNotAllowedWhenUpdatingOrDeleting";

#[test]
#[ignore = "needs azurerm"]
fn a_refused_create_update_or_delete_is_sent_again() {
    let setting = "postgresql_flexible_server_configuration";
    let kinds = REFUSED.iter().map(|row| row.0).chain([setting, "firewall_policy", "network_security_group"]);
    let resources: Vec<_> = kinds.map(|kind| resource(kind, "it", "")).collect();
    let (azure, mut tf) = prepared(&resources);
    let refusals = REFUSED.map(|(_, path, code)| azure.on("PUT", path).times(3).answer(409, arm_error(code, "Busy.")));
    let failure = azure.on("PATCH", "configurations/*").times(3).fail_operation(arm_error("ServerBusy", "Busy."));

    let alone = try_apply(tf.without_exec());
    for (kind, _, code) in REFUSED {
        alone.assert_error_on(&format!("azurerm_{kind}.it"), &[code]);
    }
    alone.assert_error_on(&format!("azurerm_{setting}.it"), &["ServerBusy"]);
    try_apply(tf.with_exec()).assert_success();
    assert!(refusals.iter().chain([&failure]).all(|fault| fault.hits() == 3));

    // The refused update also loses its first reply, which azurerm's client takes for a reason to send it again.
    let lost = azure.on("PUT", "securityRules/*").times(1).lose_reply();
    let later = [("PUT", "securityRules/*"), ("DELETE", "ruleCollectionGroups/*")]
        .map(|(method, path)| azure.on(method, path).times(1).answer(409, arm_error(BUSY, "Busy.")));
    let kept = resources.iter().filter(|it| !it.contains("rule_collection_group")).cloned().collect::<String>();
    tf.config(kept.replace("\"Deny\"", "\"Allow\""));
    try_apply(&tf).assert_success().writes.matching("DELETE", "*").assert_are(&["DELETE ruleCollectionGroups/*"; 2]);
    assert!(later.iter().chain([&lost]).all(|fault| fault.hits() == 1));
    assert_eq!(azure.get(&tf.id("azurerm_network_security_rule.it"))["properties"]["access"], "Allow");
    tf.without_exec().assert_settled();
}

#[test]
#[ignore = "needs azurerm"]
fn the_wait_ends_with_azures_error_at_a_failed_dependency_at_the_timeout_and_at_ctrl_c() {
    let (azure, mut tf) = prepared(&[
        resource("nat_gateway", "failed", ""),
        resource("nat_gateway", "late", r#"timeouts { create = "5s" }"#),
        resource("nat_gateway", "stopped", ""),
        resource("route_table", "excepted", ""),
        resource("local_network_gateway", "in_steps", ""),
        crate::exec::support::GROUP.to_owned(),
    ]);
    let failed = arm_error("ReferencedResourceNotProvisioned", "Resource is in Failed state.");
    azure.on("PUT", "natGateways/failed").answer(400, failed);
    azure.on("PUT", "*").answer(409, arm_error(BUSY, "Busy."));
    let apply = tf.with_exec_options(&["--except", "azurerm_route_table"]).start_apply();
    wait_until("the timeout has passed", || apply.log().contains("natGateways/late: No more tries"));
    let waits = || apply.log().matches("natGateways/stopped: Retrying in").count();
    let earlier = waits();
    wait_until("a wait of several seconds begins", || waits() > earlier);

    apply.interrupt();
    let run = apply.wait();
    run.assert_error_on("azurerm_nat_gateway.failed", &["in Failed state"]);
    for name in ["late", "stopped"] {
        run.assert_error_on(&format!("azurerm_nat_gateway.{name}"), &[BUSY]);
        assert!(run.writes.matching("PUT", name).len() > 1, "{run}");
    }
    for sent_once in ["natGateways/failed", "routeTables/*", "localNetworkGateways/*", "resourceGroups/other"] {
        run.writes.only("PUT", sent_once);
    }
    run.requests.only("GET", "routeTables/*");
    assert!(tf.instances().is_empty());
}
