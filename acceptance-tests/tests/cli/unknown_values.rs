//! Arguments, blocks and provider settings that are not known until apply.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{event_hubs, https_monitor, private_endpoint, profile};
use acceptance_tests::harness::Action;
use acceptance_tests::simulator::{CLIENT_SECRET, SUBSCRIPTION_ID};
use serde_json::json;

#[test]
fn a_provider_block_may_be_unknown_at_plan() {
    let azure = Simulator::start();
    let endpoint = private_endpoint("db").tags(r#"team = "red""#);
    let declared = |release: &str| {
        let input = json!({"subscription": SUBSCRIPTION_ID, "secret": CLIENT_SECRET, "release": release});
        [format!(r#"resource "terraform_data" "late" {{ input = {input} }}"#), endpoint.to_string()]
    };
    let defaults = "default_tags { tags = { release = terraform_data.late.output.release } }";
    let sign_in =
        "subscription_id = terraform_data.late.output.subscription\nclient_secret = terraform_data.late.output.secret";
    let stored_tags = || azure.get(&endpoint.id(azure.prerequisites()))["tags"].take();
    let mut tf = azure.workspace();

    let plan = tf.provider(&format!("{sign_in}\n{defaults}")).declare(declared("1")).plan();
    plan.assert_action(&endpoint, Action::Create).assert_unknown("tags_all");
    plan.run.requests.assert_none();
    tf.apply();
    assert_eq!(stored_tags(), json!({"team": "red", "release": "1"}));

    // A refresh needs Azure, so it needs to know how to sign in.
    tf.declare(declared("2")).try_plan().assert_error(&["not known", "-target"]);
    tf.provider(defaults).plan().assert_action(&endpoint, Action::Update).assert_unknown("tags_all");
    tf.apply().writes.assert_are(&["PATCH tags/default"]);
    assert_eq!(stored_tags(), json!({"team": "red", "release": "2"}));
}

#[test]
fn values_and_blocks_may_be_unknown_at_plan() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let group = r#"dynamic "private_dns_zone_group" {
      for_each = terraform_data.late.output.zones
      content {
        name                 = "dns"
        private_dns_zone_ids = [private_dns_zone_group.value]
      }
    }"#;
    let endpoint = private_endpoint("db").and("tags = terraform_data.late.output.tags").and(group);
    let mut tf = azure.workspace();
    for (team, zones, writes) in
        [("red", json!([it.dns_zone_id]), 2), ("blue", json!([it.dns_zone_id]), 1), ("blue", json!([]), 1)]
    {
        let input = json!({"tags": {"team": team}, "zones": zones});
        let late = format!(r#"resource "terraform_data" "late" {{ input = {input} }}"#);
        assert_eq!(tf.declare([late, endpoint.to_string()]).apply().writes.len(), writes);
        assert_eq!(azure.get(&endpoint.id(it))["tags"], input["tags"]);
        assert_eq!(azure.arm().zone_group(&endpoint.id(it)).is_some(), zones != json!([]));
    }
}

#[test]
fn without_replace_on_unknown_a_subnet_that_turns_out_to_differ_stops_the_apply() {
    let azure = Simulator::start();
    let (it, mut tf) = (azure.prerequisites(), azure.workspace());
    let endpoint = private_endpoint("db").and("subnet_id = terraform_data.late.output.subnet");
    let declared = |subnet: &str, release: u8| {
        let input = json!({"subnet": subnet, "release": release});
        [format!(r#"resource "terraform_data" "late" {{ input = {input} }}"#), endpoint.to_string()]
    };
    tf.provider("replace_on_unknown = false").declare(declared(&it.subnet_id, 1)).apply_leaving_a_diff();
    tf.declare(declared(&it.subnet_id, 2)).apply().writes.assert_none();

    let run = tf.declare(declared(&it.other_subnet_id, 3)).try_apply();
    run.assert_warning(&["subnet_id", "inconsistent final plan"]);
    run.assert_error(&["inconsistent final plan"]);
    run.writes.assert_none();
    tf.plan().assert_only(&endpoint, Action::Replace);
}

#[test]
fn a_partly_unknown_list_that_turns_out_to_mean_what_state_has_applies_cleanly() {
    let azure = Simulator::start();
    let declared = |release: u8, ranges: &str| {
        let late = format!(r#"resource "terraform_data" "late" {{ input = ["200-204", {release}] }}"#);
        late + "\n" + &profile("site").with(&https_monitor(&[&format!("expected_status_code_ranges = {ranges}")]))
    };
    let mut tf = azure.workspace();
    tf.config(declared(1, r#"["200-204", "301-302"]"#)).apply_leaving_a_diff();
    tf.config(declared(2, r#"["301-302", terraform_data.late.output[0]]"#)).apply().writes.assert_none();
}

#[test]
fn a_tag_may_be_unknown_and_unchanged_after_another_has_moved_to_the_default_tags() {
    let azure = Simulator::start();
    let (mut tf, hubs) = (azure.workspace(), event_hubs("hubs"));
    let declared = |release: u32, other_tags: &str| {
        let late = format!(r#"resource "terraform_data" "late" {{ input = {{ team = "red", release = {release} }} }}"#);
        [late, hubs.tags(&format!("team = terraform_data.late.output.team{other_tags}")).to_string()]
    };
    tf.declare(declared(1, r#", stage = "test""#)).apply_leaving_a_diff();
    tf.provider(r#"default_tags { tags = { stage = "test" } }"#);
    for release in [1, 2] {
        tf.declare(declared(release, "")).apply().writes.assert_none();
    }
}
