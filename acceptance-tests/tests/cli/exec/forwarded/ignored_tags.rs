//! `AZFIX_IGNORE_TAGS_` for forwarded types.

use acceptance_tests::Workspace;
use serde_json::json;

use super::estate::{prepared, resource, try_apply};
use crate::exec::support::GROUP;

const LINK: &str = "hidden-link: /app-insights-resource-id";

fn pending(tf: &Workspace) -> Vec<String> {
    tf.plan().pending().map(|change| change.address.clone()).collect()
}

#[test]
#[ignore = "needs azurerm"]
fn an_ignored_tag_causes_no_diff_and_survives_with_its_latest_value() {
    // A type that sends tags alone, a type whose PUT has the tags of its plan, and a type with no row and no tags.
    let resources =
        [resource("nat_gateway", "it", ""), resource("portal_dashboard", "it", "tags = var.tags"), GROUP.into()];
    let addresses = ["azurerm_nat_gateway.it", "azurerm_portal_dashboard.it", "azurerm_resource_group.other"];
    let (azure, mut tf) = prepared(&resources);
    tf.env("AZFIX_IGNORE_TAGS_KEYS", "owner").env("AZFIX_IGNORE_TAGS_KEY_PREFIXES", "hidden-link");
    try_apply(&tf).assert_success();
    let ids = addresses.map(|address| tf.id(address));
    let tag_all =
        |name: &str, value: &str| ids.iter().for_each(|id| azure.edit(id, |it| it["tags"][name] = json!(value)));
    tag_all("Owner", "first");
    tag_all(LINK, "/a");

    assert_eq!(pending(tf.without_exec()), addresses);
    assert_eq!(pending(tf.with_exec_options(&["--except", "azurerm_resource_group"])), addresses[2..]);
    assert_eq!(pending(tf.with_exec_options(&["--only", "azurerm_resource_group"])), addresses[..2]);
    tf.with_exec().assert_settled();

    tag_all("stray", "yes");
    assert_eq!(pending(&tf), addresses);
    tag_all("Owner", "second");
    // azurerm's client sends the same PUT again after a lost reply.
    let lost = azure.on("PUT", "dashboards/*").times(1).lose_reply();
    let run = tf.run(&["apply", "-json", "saved.tfplan"]).assert_success();
    run.writes.under(&ids[0]).assert_are(&["PATCH *"]);
    assert_eq!(lost.hits(), 1);
    let own = json!({"Owner": "second", LINK: "/a", "team": "red", "old": "yes"});
    assert_eq!(
        ids.each_ref().map(|id| azure.get(id)["tags"].take()),
        [own.clone(), own, json!({"Owner": "second", LINK: "/a"})]
    );

    // A stop while azfix reads the ignored tags leaves azurerm's write unsent.
    tf.var("tags", json!({})).plan();
    let read = azure.on("GET", "dashboards/*").stall();
    let apply = tf.start(&["apply", "-json", "saved.tfplan"]);
    read.wait_until_hit();
    apply.interrupt();
    let run = apply.wait();
    run.assert_error_on(addresses[1], &["Nothing was sent"]);
    run.writes.under(&ids[1]).assert_none();

    read.release();
    tf.env("AZFIX_IGNORE_TAGS_KEYS", r#"["owner"]"#).try_plan().assert_error(&["AZFIX_IGNORE_TAGS_KEYS"]);
}
