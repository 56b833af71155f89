//! What depends on the CLI, under each one that azfix supports.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::harness::Tool;
use serde_json::json;

const CLIS: [Tool; 3] = [Tool::TERRAFORM_1_5, Tool::TERRAFORM_1_15, Tool::OPENTOFU_1_11];

#[test]
fn an_endpoint_lives_its_whole_life() {
    for cli in CLIS {
        let azure = Simulator::start();
        let (bare, it) = (private_endpoint("db"), azure.prerequisites());
        let mut tf = azure.workspace();
        tf.use_cli(cli).declare([bare.in_dns("old")]).apply().assert_no_warnings();

        let edited = bare.tags(r#"team = "red""#).in_dns("new").pin("fixed", "10.0.1.4");
        let writes = ["DELETE privateDnsZoneGroups/old", "PUT privateDnsZoneGroups/new", "PUT privateEndpoints/*"];
        tf.declare([edited]).apply().writes.assert_are(&writes);
        assert_eq!(azure.get(&bare.id(it))["tags"], json!({"team": "red"}));

        tf.declare([bare.and("subnet_id = var.other_subnet_id")]).apply();
        assert_eq!(tf.state(&bare)["private_service_connection"][0]["private_ip_address"], "10.0.2.4");
        tf.destroy();
        assert_eq!(azure.find(&bare.id(it)), None);
    }
}

#[test]
fn ignore_changes_keeps_what_someone_else_has_tagged() {
    for cli in CLIS {
        let azure = Simulator::start();
        let declared = |team: &str, message: &str| {
            [("one", r#"[tags["owner"]]"#), ("tags", "[tags]"), ("all", "all")].map(|(label, ignored)| {
                let lifecycle = format!("lifecycle {{ ignore_changes = {ignored} }}");
                private_endpoint(label).message(message).tags(&format!("team = {team:?}")).and(lifecycle)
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
