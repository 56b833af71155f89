//! A refresh whose reads fail.

use acceptance_tests::simulator::arm_error;
use azfix::value::Json;
use serde_json::json;

use crate::cases::ENDPOINT;
use crate::rig::{Subject, assert_warns, forbidden, paused};

fn created() -> Subject {
    paused(Subject::created_with(ENDPOINT, &json!({"timeouts": {"read": "4s"}})))
}

#[test]
fn a_side_read_that_fails_warns_and_keeps_what_state_had() {
    let mut it = created();
    let before = it.core.state.clone();

    // The interface is read only once the endpoint's etag has changed.
    it.azure.edit(&it.id, |_| {});
    for (status, body) in [(403, forbidden()), (503, json!("<html>Unavailable</html>")), (200, Json::Null)] {
        let fault = it.azure.on("GET", "networkInterfaces/*").answer(status, body);
        let said = paused(it.apply());
        said.assert_success();
        assert_warns(&said, "Could not read the network interface");
        it.writes().assert_none();
        assert_eq!(it.core.state, before);
        fault.release();
    }

    it.azure.on("GET", "networkInterfaces/*").answer(404, arm_error("ResourceNotFound", "It is gone."));
    paused(it.set(&json!({"tags": {"team": "blue"}})).converge());
    it.writes().assert_are(&["PATCH tags/default"]);
    assert_eq!(it.core.state["private_service_connection"], before["private_service_connection"]);
    paused(it.remove().converge());
}

#[test]
fn a_failed_read_of_the_endpoint_itself_is_an_error_and_not_a_deletion() {
    let answers = [(403, forbidden(), "AuthorizationFailed"), (200, json!("<html>Sign in</html>"), "timed out")];
    for (status, body, shown) in answers {
        let mut it = created();
        it.azure.on("GET", &it.id).answer(status, body);
        paused(it.refresh()).assert_error(&["Could not read", shown]);
        it.writes().assert_none();
        it.assert_in_state();
    }
}
