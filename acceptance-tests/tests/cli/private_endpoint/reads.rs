//! A refresh whose reads fail.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::simulator::arm_error;
use serde_json::{Value, json};

use crate::support::{BRIEF, forbidden};

#[test]
fn a_side_read_that_fails_warns_and_keeps_what_state_had() {
    let azure = Simulator::start();
    let endpoint = private_endpoint("db").in_dns("dns").timeout("read", BRIEF);
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply();
    let before = tf.state(&endpoint);

    let answers = [(403, forbidden()), (503, json!("<html>Unavailable</html>")), (200, Value::Null)];
    // The interface is read only once the endpoint's etag has changed.
    azure.edit(&endpoint.id(azure.prerequisites()), |_| {});
    for (status, body) in answers {
        let fault = azure.on("GET", "networkInterfaces/*").answer(status, body);
        let run = tf.apply_leaving_a_diff();
        run.assert_warning(&["Could not read the network interface"]);
        run.writes.assert_none();
        assert_eq!(tf.state(&endpoint), before);
        fault.release();
    }

    azure.on("GET", "networkInterfaces/*").answer(404, arm_error("ResourceNotFound", "It is gone."));
    tf.declare([endpoint.tags(r#"team = "red""#)]).apply().writes.assert_are(&["PATCH tags/default"]);
    assert_eq!(tf.state(&endpoint)["private_service_connection"], before["private_service_connection"]);
    tf.destroy();
}

#[test]
fn a_failed_read_of_the_endpoint_itself_is_an_error_and_not_a_deletion() {
    let azure = Simulator::start();
    let endpoint = private_endpoint("db").timeout("read", BRIEF);
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply();

    for (status, body, shown) in
        [(403, forbidden(), "AuthorizationFailed"), (200, json!("<html>Sign in</html>"), "timed out")]
    {
        let fault = azure.on("GET", "privateEndpoints/*").answer(status, body);
        let run = tf.try_apply();
        run.assert_error(&["Could not read", shown]);
        run.writes.assert_none();
        assert!(tf.has(&endpoint));
        fault.release();
    }
}
