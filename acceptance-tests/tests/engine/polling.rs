//! Following a long-running operation to its end or to the timeout, and `Retry-After`.

use acceptance_tests::simulator::arm_error;
use azfix::value::Json;
use serde_json::json;

use crate::rig::{Subject, breakdown, forbidden, paused};

#[test]
fn a_poll_that_fails_is_repeated_and_the_write_is_not() {
    let answers = [
        (503, json!("<html>Service Unavailable</html>"), 2),
        (404, arm_error("NotFound", "Not yet."), 2),
        (429, Json::Null, 5),
        (200, json!("<html>Not JSON</html>"), 1),
        (403, forbidden(), usize::MAX),
    ];
    for (status, body, times) in answers {
        let mut it = Subject::bare_endpoint();
        it.azure.behave(|azure| (azure.polls, azure.retry_after) = (3, None));
        for (method, config) in [("PUT", it.config.clone()), ("DELETE", Json::Null)] {
            let fault = it.azure.on("GET", "operations/*").times(times).answer(status, body.clone());
            it.config = config;
            paused(it.converge());
            it.writes().only(method, &it.id);
            assert!(fault.hits() > 0);
            fault.release();
            let state = it.azure.find(&it.id).map(|object| object["properties"]["provisioningState"].clone());
            assert_eq!(state, (method == "PUT").then(|| json!("Succeeded")));
        }
    }
}

#[test]
fn a_failure_is_noticed_even_if_its_operation_cannot_be_polled() {
    let mut it = Subject::bare_endpoint();
    it.azure.on("GET", "operations/*").answer(403, forbidden());
    it.azure.on("PUT|DELETE", &it.id).fail_operation(breakdown());

    let said = paused(it.apply());
    said.assert_error(&["create", "Failed"]);
    it.assert_tainted(&said);
    paused(it.remove().apply()).assert_error(&["delete", "Failed"]);
    it.assert_in_state();
}

#[test]
fn a_new_endpoint_that_is_briefly_404_or_403_is_waited_for() {
    for (status, body) in [(404, arm_error("ResourceNotFound", "Not here yet.")), (403, forbidden())] {
        let mut it = Subject::bare_endpoint();
        let fault = it.azure.on("GET", &it.id).after(1).times(2).answer(status, body);
        paused(it.converge());
        it.writes().assert_are(&["PUT privateEndpoints/*"]);
        assert_eq!(fault.hits(), 2);
    }
}

#[test]
fn a_write_is_not_repeated_before_retry_after_has_passed() {
    let mut it = Subject::bare_endpoint();
    let throttled = arm_error("TooManyRequests", "Slow down.");
    it.azure.on("PUT", &it.id).times(1).header("retry-after", "600").answer(429, throttled);
    paused(it.set(&json!({"timeouts": {"create": "4s"}})).apply()).assert_error(&["timed out", "TooManyRequests"]);
    it.writes().assert_are(&["PUT privateEndpoints/*"]);
}

#[test]
fn an_operation_is_not_polled_before_retry_after_has_passed() {
    let mut it = Subject::bare_endpoint();
    it.azure.behave(|azure| azure.retry_after = Some(600));
    paused(it.set(&json!({"timeouts": {"create": "4s"}})).apply()).assert_error(&["timed out"]);
    it.writes().assert_are(&["PUT privateEndpoints/*"]);
    it.azure.requests().matching("GET", "operations/*").assert_none();
}

#[test]
fn each_timeout_bounds_its_own_operation_and_leaves_the_endpoint_in_state() {
    for operation in ["create", "update", "delete"] {
        let mut it = Subject::bare_endpoint();
        it.set(&json!({"timeouts": {operation: "4s"}}));
        if operation != "create" {
            paused(it.converge());
            it.config["private_service_connection"][0]["request_message"] = json!("Second");
        }
        if operation == "delete" {
            it.remove();
        }
        let held = it.azure.on("PUT|DELETE", &it.id).hold_operation();
        let said = paused(it.apply());
        said.assert_error(&[operation, "timed out after 4s", "still working on", &it.id]);
        it.assert_in_state();
        assert_eq!([it.core.is_tainted, said.errors.contains("`terraform untaint`")], [operation == "create"; 2]);

        held.release();
        if operation != "delete" {
            it.set(&json!({"timeouts": null}));
        }
        paused(it.converge_by_any_means());
        assert_eq!(it.exists(), operation != "delete");
    }
}
