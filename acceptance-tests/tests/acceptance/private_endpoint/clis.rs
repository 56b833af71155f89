//! What depends on the CLI, under each one that azfix supports.

use acceptance_tests::harness::{Action, Tool};
use acceptance_tests::simulator::{CLIENT_SECRET, SUBSCRIPTION_ID};
use acceptance_tests::{Endpoint, Simulator};
use serde_json::json;

const CLIS: [Tool; 3] = [Tool::TERRAFORM_1_5, Tool::TERRAFORM_1_15, Tool::OPENTOFU_1_11];

#[test]
fn an_endpoint_lives_its_whole_life() {
    for cli in CLIS {
        let azure = Simulator::start();
        let (bare, it) = (Endpoint::new("db"), azure.prerequisites());
        let mut tf = azure.workspace();
        tf.use_cli(cli).declare([bare.in_dns("old")]).apply().assert_no_warnings();

        let edited = bare.tags(r#"team = "red""#).in_dns("new").pin("fixed", "10.0.1.4");
        let writes = ["DELETE privateDnsZoneGroups/old", "PUT privateDnsZoneGroups/new", "PUT privateEndpoints/*"];
        tf.declare([edited]).apply().writes.assert_are(&writes);
        assert_eq!(azure.get(&bare.id(it))["tags"], json!({"team": "red"}));

        tf.declare([bare.set("subnet_id", "var.other_subnet_id")]).apply();
        assert_eq!(tf.state(&bare.address())["private_service_connection"][0]["private_ip_address"], "10.0.2.4");
        tf.destroy();
        assert_eq!(azure.find(&bare.id(it)), None);
    }
}

#[test]
fn a_provider_block_may_be_unknown_at_plan() {
    let azure = Simulator::start();
    let endpoint = Endpoint::new("db").tags(r#"team = "red""#);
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
    plan.assert_action(&endpoint.address(), Action::Create).assert_unknown("tags_all");
    plan.run.requests.assert_none();
    tf.apply();
    assert_eq!(stored_tags(), json!({"team": "red", "release": "1"}));

    // A refresh needs Azure, so it needs to know how to sign in.
    tf.declare(declared("2")).try_plan().assert_error(&["not known", "-target"]);
    tf.provider(defaults).plan().assert_action(&endpoint.address(), Action::Update).assert_unknown("tags_all");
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
    let endpoint = Endpoint::new("db").set("tags", "terraform_data.late.output.tags").block(group);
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
fn ignore_changes_keeps_what_someone_else_has_tagged() {
    for cli in CLIS {
        let azure = Simulator::start();
        let declared = |team: &str, message: &str| {
            [("one", r#"[tags["owner"]]"#), ("tags", "[tags]"), ("all", "all")].map(|(label, ignored)| {
                let lifecycle = format!("lifecycle {{ ignore_changes = {ignored} }}");
                Endpoint::new(label).message(message).tags(&format!("team = {team:?}")).block(lifecycle)
            })
        };
        let ids = declared("", "").map(|endpoint| endpoint.id(azure.prerequisites()));
        let mut tf = azure.workspace();
        tf.use_cli(cli).provider(r#"default_tags { tags = { stage = "test" } }"#);
        tf.declare(declared("red", "First")).apply();

        ids.iter().for_each(|id| azure.edit(id, |endpoint| endpoint["tags"]["owner"] = json!("policy")));
        tf.assert_settled();

        tf.declare(declared("blue", "Second")).apply().writes.under(&ids[2]).assert_none();
        for (id, team) in ids.iter().zip(["blue", "red", "red"]) {
            assert_eq!(
                azure.get(id)["tags"],
                json!({"team": team, "owner": "policy", "stage": "test"}),
                "{cli:?} {id}"
            );
        }

        // A default is no argument of the resource, so `ignore_changes` does not hold it back.
        tf.provider(r#"default_tags { tags = { stage = "live" } }"#).apply();
        for id in &ids {
            let tags = azure.get(id)["tags"].take();
            assert_eq!([&tags["stage"], &tags["owner"]], ["live", "policy"], "{cli:?} {id}");
        }
    }
}
