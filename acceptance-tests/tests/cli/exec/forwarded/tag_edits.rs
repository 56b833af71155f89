//! A tag edit sends tags alone. `rows` shows that for every type, and this what happens when it meets trouble.

use acceptance_tests::simulator::{Policy, arm_error};
use serde_json::json;

use super::estate::{prepared, resource, try_apply};

const TAGS_API: &str = "Microsoft.Resources/tags/default";

#[test]
#[ignore = "needs azurerm"]
fn a_tag_contributor_can_edit_tags_and_ctrl_c_sends_nothing_more() {
    let (azure, mut tf) = prepared(&[resource("virtual_network", "it", "")]);
    try_apply(&tf).assert_success();
    let (address, tags) = ("azurerm_virtual_network.it", json!({"team": "blue"}));
    let before = tf.instances()[address].clone();
    azure.on("PUT|PATCH", "virtualNetworks/*").answer(403, arm_error("AuthorizationFailed", "Only tags."));
    try_apply(tf.var("tags", tags.clone()).without_exec()).assert_error_on(address, &["AuthorizationFailed"]);

    let dropped = azure.on("PATCH", TAGS_API).times(1).drop_request();
    let held = azure.on("PATCH", TAGS_API).times(1).stall();
    let apply = tf.with_exec().start_apply();
    held.wait_until_hit();
    apply.interrupt();
    let run = apply.wait();
    run.assert_error_on(address, &["Interrupted"]);
    run.writes.matching("PUT", "*").assert_none();
    assert_eq!((dropped.hits(), &tf.state(address)["tags"]["team"]), (1, &json!("red")));

    let run = try_apply(&tf).assert_success();
    run.writes.assert_are(&["PATCH virtualNetworks/*", &format!("PATCH {TAGS_API}")]);
    assert_eq!((&azure.get(&tf.id(address))["tags"], &tf.state(address)["tags"]), (&tags, &tags));
    for kept in ["private", "identity"] {
        assert_eq!(tf.instances()[address][kept], before[kept], "{kept}");
    }
    tf.without_exec().assert_settled();
}

#[test]
#[ignore = "needs azurerm"]
fn azurerm_makes_its_own_write_wherever_tags_alone_will_not_do() {
    let labels = ["lost", "busy", "refused", "rewritten", "failed", "more"];
    let configuration = |more: &str| labels.map(|it| resource("nat_gateway", it, if it == "more" { more } else { "" }));
    let (azure, mut tf) = prepared(&configuration(""));
    try_apply(&tf).assert_success();
    let id = |label: &str| azure.id(&format!("Microsoft.Network/natGateways/{label}"));
    azure.on("PATCH", "lost").times(1).drop_connection();
    azure.on("PATCH", "busy").times(1).answer(409, arm_error("AnotherOperationInProgress", "Busy."));
    azure.on("PATCH", "*").concerning(&id("refused")).answer(400, arm_error("BadRequest", "No."));
    azure.assign("rewritten", Policy::set_tag("team", "policy"));
    azure.edit(&id("failed"), |it| it["properties"]["provisioningState"] = json!("Failed"));

    tf.config(configuration("idle_timeout_in_minutes = 9").concat());
    let run = try_apply(tf.var("tags", json!({"team": "blue"}))).assert_success();
    let methods = |label| run.writes.under(&id(label)).iter().map(|it| &*it.method).collect::<Vec<_>>().join(" ");
    assert_eq!(labels.map(methods), ["PATCH", "PATCH PATCH", "PATCH PATCH PUT", "PATCH PUT", "PUT", "PUT"]);

    // azfix refuses this value when it signs in, and azurerm does not know the variable.
    tf.env("AZFIX_STORE_ACCESS_KEYS", "perhaps").var("tags", json!({}));
    try_apply(&tf).assert_success().writes.assert_are(&["PUT natGateways/*"; 6]);
}
