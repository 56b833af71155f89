//! What Azure, the portal and the target's owner do to an endpoint.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::harness::Action;
use serde_json::{Value, json};

use crate::support::stored_message;

const MANUAL: &str = "manualPrivateLinkServiceConnections";

fn add_security_group(endpoint: &mut Value) {
    endpoint["properties"]["applicationSecurityGroups"] = json!([{"id": "/groups/web"}]);
}

#[test]
fn ids_in_another_letter_case_are_no_diff_and_no_obstacle() {
    let azure = Simulator::start_with(|it| it.references_in_other_case = true);
    let (bare, it) = (private_endpoint("db"), azure.prerequisites());
    let mut tf = azure.workspace();
    tf.declare([bare.message("First").in_dns("dns")]).apply();
    assert_ne!(azure.get(&bare.id(it))["properties"]["subnet"]["id"], it.subnet_id);
    assert_eq!(tf.state(&bare)["subnet_id"], it.subnet_id);

    let edited = bare.message("Second").zone_group("dns", &["var.dns_zone_id", "var.other_dns_zone_id"]);
    tf.declare([edited]).apply().writes.assert_are(&["PUT privateDnsZoneGroups/dns", "PUT privateEndpoints/*"]);

    tf.run(&["state", "rm", &bare]).assert_success();
    tf.import(&bare, &bare.id(it));
    tf.assert_settled();
}

#[test]
fn what_azfix_does_not_model_survives_a_put() {
    let azure = Simulator::start();
    let (bare, id) = (private_endpoint("db"), private_endpoint("db").id(azure.prerequisites()));
    let mut tf = azure.workspace();
    tf.declare([bare.message("First")]).apply();
    azure.edit(&id, |endpoint| {
        add_security_group(endpoint);
        endpoint["properties"]["ipVersionType"] = json!("DualStack");
        endpoint["properties"]["billingSku"] = json!("Fixed");
        endpoint["properties"][MANUAL][0]["properties"]["future"] = json!({"depth": [1]});
    });
    let before = azure.get(&id)["properties"].take();
    tf.assert_settled();

    tf.declare([bare.message("Second")]).apply().writes.assert_are(&["PUT privateEndpoints/*"]);
    let after = azure.get(&id)["properties"].take();
    let nested = format!("/{MANUAL}/0/properties/future");
    for pointer in ["/applicationSecurityGroups", "/ipVersionType", "/billingSku", &nested] {
        assert_eq!(after.pointer(pointer), before.pointer(pointer), "{pointer}");
    }
}

#[test]
fn real_drift_shows_and_is_planned_away() {
    let azure = Simulator::start();
    let endpoint = private_endpoint("db").message("Ours").tags(r#"team = "red""#);
    let id = endpoint.id(azure.prerequisites());
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply();
    azure.edit(&id, |stored| {
        stored["tags"] = json!({"team": "Red", "stray": "x"});
        stored["properties"][MANUAL][0]["properties"]["requestMessage"] = json!("Theirs");
        let pinned = json!({"privateIPAddress": "10.0.1.4", "groupId": "namespace", "memberName": "namespace"});
        stored["properties"]["ipConfigurations"] = json!([{"name": "portal", "properties": pinned}]);
    });

    let differences = tf.plan().assert_only(&endpoint, Action::Update).differences().join("\n");
    for path in ["tags.team", "tags.stray", "request_message", "ip_configuration.0.name"] {
        assert!(differences.contains(path), "expected {path} in:\n{differences}");
    }
    tf.apply().writes.assert_are(&["PUT privateEndpoints/*"]);
    assert_eq!(azure.get(&id)["tags"], json!({"team": "red"}));
    assert_eq!(azure.get(&id)["properties"]["ipConfigurations"], json!([]));
    assert_eq!(stored_message(&azure, &id), "Ours");
}

#[test]
fn a_dead_connection_is_warned_of_and_its_status_is_an_attribute() {
    let azure = Simulator::start();
    let statuses = ["Approved", "Disconnected", "Rejected"];
    let endpoints = statuses.map(|status| private_endpoint(status).manual());
    let mut tf = azure.workspace();
    tf.declare(&endpoints).apply().assert_no_warnings();
    for (endpoint, status) in endpoints.iter().zip(statuses) {
        azure.edit(&endpoint.id(azure.prerequisites()), |stored| {
            stored["properties"][MANUAL][0]["properties"]["privateLinkServiceConnectionState"]["status"] =
                json!(status);
        });
    }

    let plan = tf.plan();
    assert_eq!(plan.assert_empty().run.warnings.len(), 2, "{}", plan.run);
    for (endpoint, status) in endpoints.iter().zip(statuses).skip(1) {
        plan.run.assert_warning_on(endpoint, &[status, "-replace"]);
        assert_eq!(plan.change(endpoint).assert_known("private_service_connection.0.status"), status);
    }
    let [_, disconnected, rejected] = endpoints.map(|endpoint| format!("-replace={}", endpoint.address()));
    tf.run(&["apply", "-json", "-auto-approve", &disconnected, &rejected]).assert_success();
    tf.assert_settled().assert_no_warnings();
}
