//! Tags, `default_tags` and `ignore_tags`, on every type that has tags.

use serde_json::{Value, json};

use super::namespaces::both;
use crate::declare::{api_management, each_with, private_endpoint, profile};
use crate::harness::Action;
use crate::{Context, Workspace};

scenarios! {
    an_endpoints_tags_are_added_changed_and_removed_alone: Cheap,
    default_tags_are_merged_and_written_alone: Cheap,
    ignored_tags_survive_every_write: Cheap,
    api_management_takes_default_and_ignored_tags: Apim,
}

/// The types that are quick to make. `edited` changes an argument of each that is not a tag.
fn quick_types(stem: &str, tags: &str, edited: bool) -> String {
    let (message, routing) = if edited { ("Edited", "Weighted") } else { ("First", "Priority") };
    let [hubs, bus] = both(stem).map(|it| it.and(format!("public_network_access_enabled = !{edited}")));
    let profile = profile(stem).and(format!("traffic_routing_method = {routing:?}"));
    each_with(&[private_endpoint(stem).message(message), hubs, bus, profile], &format!("tags = {{ {tags} }}"))
}

fn service(stem: &str, tags: &str, edited: bool) -> String {
    let publisher = if edited { "Edited" } else { "First" };
    api_management(stem).tags(tags).with(&format!("sku_name = \"Consumption_0\"\npublisher_name = {publisher:?}"))
}

/// Asserts the same tags of every resource in state.
#[track_caller]
fn assert_tags(cx: &Context, tf: &Workspace, stored: Value, all: Value) {
    assert!(!tf.instances().is_empty());
    for address in tf.instances().keys() {
        let tags = cx.arm.get(&tf.id(address))["tags"].as_object().cloned().unwrap_or_default();
        assert_eq!(Value::from(tags), stored, "the tags of {address} in Azure");
        assert_eq!(tf.state(address)["tags_all"], all, "tags_all of {address}");
    }
}

/// Applies, and asserts that each resource got one write, of nothing but tags.
#[track_caller]
fn apply_tags_alone(tf: &Workspace) {
    let writes = tf.apply().writes;
    assert_eq!(writes.len(), tf.instances().len(), "{writes:?}");
    for write in writes.iter().filter(|write| !write.is("PATCH", "tags/default")) {
        // A sandbox does not see bodies.
        let is_tags_alone = write.body.as_object().is_none_or(|body| body.keys().eq(["tags"]));
        assert!(write.method == "PATCH" && is_tags_alone, "{write} sent {}", write.body);
    }
}

fn tag_in_portal(cx: &Context, tf: &Workspace, tags: Value) {
    for address in tf.instances().keys() {
        let id = tf.id(address);
        let merge = json!({"operation": "Merge", "properties": {"tags": tags}});
        cx.arm.patch(&format!("{id}/providers/Microsoft.Resources/tags/default"), merge);
        cx.arm.await_rest(&id);
    }
}

pub fn an_endpoints_tags_are_added_changed_and_removed_alone(cx: &Context) {
    let bare = private_endpoint("tag-edit").in_dns("default");
    let mut tf = cx.workspace();
    tf.declare([&bare]).apply();

    let plan = tf.declare([bare.tags(r#"team = "red""#)]).plan();
    assert_eq!(plan.assert_only(&bare, Action::Update).unknowns, [""; 0]);
    for tags in [json!({"team": "red"}), json!({"team": "blue", "empty": ""}), json!({"empty": ""}), json!({})] {
        tf.declare([bare.and(format!("tags = {tags}"))]).apply().writes.assert_are(&["PATCH tags/default"]);
        assert_tags(cx, &tf, tags.clone(), tags);
    }
    tf.declare([&bare]).assert_settled();
}

pub fn default_tags_are_merged_and_written_alone(cx: &Context) {
    check_default_tags(cx, |tags| quick_types("defaults", tags, false));
}

pub fn ignored_tags_survive_every_write(cx: &Context) {
    check_ignored_tags(cx, |tags, edited| quick_types("ignored", tags, edited));
}

pub fn api_management_takes_default_and_ignored_tags(cx: &Context) {
    check_default_tags(cx, |tags| service("defaults", tags, false));
    check_ignored_tags(cx, |tags, edited| service("ignored", tags, edited));
}

fn check_default_tags(cx: &Context, config: impl Fn(&str) -> String) {
    let defaults = |entries: &str| format!("default_tags {{ tags = {{ {entries} }} }}");
    let mut tf = cx.workspace();
    tf.provider(&defaults(r#"Team = "all", stage = "test", same = "x""#));
    tf.config(config(r#"team = "red", same = "x""#)).apply();
    let tags = json!({"team": "red", "stage": "test", "same": "x"});
    assert_tags(cx, &tf, tags.clone(), tags);

    // A tag moves from the defaults to the resource, a name changes case, and a beaten default changes.
    tf.provider(&defaults(r#"Team = "none", same = "x""#));
    tf.config(config(r#"TEAM = "red", stage = "test", same = "x""#)).assert_settled();
    // No refresh can foresee that a tag which was given twice is dropped, so state has to follow.
    tf.config(config(r#"TEAM = "red", stage = "test""#)).apply().writes.assert_none();
    // A tag moves from the resource to the defaults.
    tf.provider(&defaults(r#"Team = "none", same = "x", stage = "test""#));
    tf.config(config(r#"TEAM = "red""#)).assert_settled();

    tf.provider(&defaults(r#"stage = "live", added = "y""#)).config(config(r#"team = "red""#));
    apply_tags_alone(&tf);
    let tags = json!({"team": "red", "stage": "live", "added": "y"});
    assert_tags(cx, &tf, tags.clone(), tags.clone());

    tag_in_portal(cx, &tf, json!({"stage": "drifted", "stray": "z"}));
    apply_tags_alone(&tf);
    assert_tags(cx, &tf, tags.clone(), tags);

    apply_tags_alone(tf.provider("").config(config("")));
    assert_tags(cx, &tf, json!({}), json!({}));
}

fn check_ignored_tags(cx: &Context, config: impl Fn(&str, bool) -> String) {
    let mut tf = cx.workspace();
    tf.provider("ignore_tags {\nkeys = [\"createdby\"]\nkey_prefixes = [\"COST-\"]\n}");
    tf.config(config(r#"team = "red""#, false)).apply();
    tag_in_portal(cx, &tf, json!({"CreatedBy": "policy", "cost-centre": "7"}));
    tf.assert_settled();

    let with_team = |team: &str| json!({"CreatedBy": "policy", "cost-centre": "7", "team": team});
    tf.config(config(r#"team = "red""#, true)).apply();
    assert_tags(cx, &tf, with_team("red"), json!({"team": "red"}));
    tf.config(config(r#"team = "blue""#, false)).apply();
    assert_tags(cx, &tf, with_team("blue"), json!({"team": "blue"}));
    apply_tags_alone(tf.config(config("", false)));
    assert_tags(cx, &tf, json!({"CreatedBy": "policy", "cost-centre": "7"}), json!({}));

    apply_tags_alone(tf.provider(""));
    assert_tags(cx, &tf, json!({}), json!({}));
}
