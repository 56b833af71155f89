//! What Azure, the portal and the target's owner do to an endpoint.

use acceptance_tests::harness::Action;
use acceptance_tests::simulator::arm_error;
use acceptance_tests::{Endpoint, Simulator};
use serde_json::{Value, json};

use super::{BRIEF, forbidden, stored_message};

const MANUAL: &str = "manualPrivateLinkServiceConnections";

fn add_security_group(endpoint: &mut Value) {
    endpoint["properties"]["applicationSecurityGroups"] = json!([{"id": "/groups/web"}]);
}

#[test]
fn ids_in_another_letter_case_are_no_diff_and_no_obstacle() {
    let azure = Simulator::start_with(|it| it.references_in_other_case = true);
    let (bare, it) = (Endpoint::new("db"), azure.prerequisites());
    let mut tf = azure.workspace();
    tf.declare([bare.message("First").in_dns("dns")]).apply();
    assert_ne!(azure.get(&bare.id(it))["properties"]["subnet"]["id"], it.subnet_id);
    assert_eq!(tf.state(&bare.address())["subnet_id"], it.subnet_id);

    let edited = bare.message("Second").zone_group("dns", &["var.dns_zone_id", "var.other_dns_zone_id"]);
    tf.declare([edited]).apply().writes.assert_are(&["PUT privateDnsZoneGroups/dns", "PUT privateEndpoints/*"]);

    tf.run(&["state", "rm", &bare.address()]).assert_success();
    tf.import(&bare.address(), &bare.id(it));
    tf.assert_settled();
}

#[test]
fn what_azfix_does_not_model_survives_a_put() {
    let azure = Simulator::start();
    let (bare, id) = (Endpoint::new("db"), Endpoint::new("db").id(azure.prerequisites()));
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
fn a_412_on_our_own_etag_means_read_again() {
    let azure = Simulator::start();
    let (bare, id) = (Endpoint::new("db"), Endpoint::new("db").id(azure.prerequisites()));
    let mut tf = azure.workspace();
    tf.declare([bare.message("First")]).apply();

    let put = azure.on("PUT", &id).times(1).stall();
    let apply = tf.declare([bare.message("Second")]).start_apply();
    put.wait_until_hit();
    azure.edit(&id, add_security_group);
    put.release();
    let writes = apply.wait().assert_success().writes;
    assert_eq!(writes.iter().map(|write| write.status).collect::<Vec<_>>(), [412, 200]);
    assert_eq!(azure.get(&id)["properties"]["applicationSecurityGroups"][0]["id"], "/groups/web");
    assert_eq!(stored_message(&azure, &id), "Second");
}

#[test]
fn real_drift_shows_and_is_planned_away() {
    let azure = Simulator::start();
    let endpoint = Endpoint::new("db").message("Ours").tags(r#"team = "red""#);
    let id = endpoint.id(azure.prerequisites());
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply();
    azure.edit(&id, |stored| {
        stored["tags"] = json!({"team": "Red", "stray": "x"});
        stored["properties"][MANUAL][0]["properties"]["requestMessage"] = json!("Theirs");
        let pinned = json!({"privateIPAddress": "10.0.1.4", "groupId": "namespace", "memberName": "namespace"});
        stored["properties"]["ipConfigurations"] = json!([{"name": "portal", "properties": pinned}]);
    });

    let differences = tf.plan().assert_only(&endpoint.address(), Action::Update).differences().join("\n");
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
    let endpoints = statuses.map(|status| Endpoint::new(status).manual());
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
        plan.run.assert_warning_on(&endpoint.address(), &[status, "-replace"]);
        assert_eq!(plan.change(&endpoint.address()).assert_known("private_service_connection.0.status"), status);
    }
    let [_, disconnected, rejected] = endpoints.map(|endpoint| format!("-replace={}", endpoint.address()));
    tf.run(&["apply", "-json", "-auto-approve", &disconnected, &rejected]).assert_success();
    tf.assert_settled().assert_no_warnings();
}

#[test]
fn a_side_read_that_fails_warns_and_keeps_what_state_had() {
    let azure = Simulator::start();
    let endpoint = Endpoint::new("db").in_dns("dns").timeout("read", BRIEF);
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply();
    let before = tf.state(&endpoint.address());

    let answers = [(403, forbidden()), (503, json!("<html>Unavailable</html>")), (200, Value::Null)];
    // The interface is read only once the endpoint's etag has changed.
    azure.edit(&endpoint.id(azure.prerequisites()), |_| {});
    for (status, body) in answers {
        let faults =
            ["networkInterfaces/*", "privateDnsZoneGroups"].map(|it| azure.on("GET", it).answer(status, body.clone()));
        let run = tf.apply_leaving_a_diff();
        run.assert_warning(&["Could not read the network interface"]);
        run.assert_warning(&["Could not read the DNS zone group"]);
        run.writes.assert_none();
        assert_eq!(tf.state(&endpoint.address()), before);
        faults.iter().for_each(|fault| fault.release());
    }

    azure.on("GET", "networkInterfaces/*").answer(404, arm_error("ResourceNotFound", "It is gone."));
    tf.declare([endpoint.tags(r#"team = "red""#)]).apply().writes.assert_are(&["PATCH tags/default"]);
    assert_eq!(tf.state(&endpoint.address())["private_service_connection"], before["private_service_connection"]);
    tf.destroy();
}

#[test]
fn a_failed_read_of_the_endpoint_itself_is_an_error_and_not_a_deletion() {
    let azure = Simulator::start();
    let endpoint = Endpoint::new("db").timeout("read", BRIEF);
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply();

    for (status, body, shown) in
        [(403, forbidden(), "AuthorizationFailed"), (200, json!("<html>Sign in</html>"), "timed out")]
    {
        let fault = azure.on("GET", "privateEndpoints/*").answer(status, body);
        let run = tf.try_apply();
        run.assert_error(&["Could not read", shown]);
        run.writes.assert_none();
        assert!(tf.has(&endpoint.address()));
        fault.release();
    }
}
