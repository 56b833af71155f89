//! Which errors are retried: as the answer to a write or as the end of its operation, on every kind of write.

use acceptance_tests::Simulator;
use acceptance_tests::declare::Declared;
use acceptance_tests::simulator::{On, arm_error, nested_error};
use serde_json::{Value, json};

use crate::support::{apply_at_once, assert_succeeded, independent, stored_message};

fn from_target(code: &str) -> Value {
    arm_error(code, "Call to Microsoft.Storage/storageAccounts failed. Error message: Not now.")
}

/// Each error, with the status that it has as an answer.
fn transient_errors() -> Vec<(u16, Value)> {
    vec![
        (429, nested_error("RetryableError", "ReferencedResourceNotProvisioned", "Busy.")),
        (429, nested_error("RetryableError", "RetryableErrorDueToAnotherOperation", "Busy.")),
        (400, arm_error("RetryableError", "Busy.")),
        (400, arm_error("ReferencedResourceNotProvisioned", "Busy.")),
        (409, arm_error("AnotherOperationInProgress", "Busy.")),
        (409, nested_error("Canceled", "CanceledAndSupersededDueToAnotherOperation", "Superseded.")),
        (409, from_target("StorageAccountOperationInProgress")),
        (400, from_target("AccountProvisioningStateInvalid")),
        (409, from_target("ConflictError")),
        (409, from_target("ConcurrentUpdateError")),
        (412, from_target("PreconditionFailed")),
        (500, arm_error("InternalServerError", "An error occurred.")),
        (400, arm_error("InvalidPrivateLinkServiceId", "The alias is not known.")),
        (400, from_target("AddedByTheUser")),
    ]
}

/// Gives each error an endpoint with a zone group, and fails the first try of each write in its life.
fn check_every_write_is_retried(inject: fn(On, u16, Value)) {
    let azure = Simulator::start();
    let (it, errors) = (azure.prerequisites(), transient_errors());
    let endpoints = independent(&azure, (0..errors.len()).map(|n| format!("error{n}")));
    let mut tf = azure.workspace();
    tf.provider(r#"additional_retryable_error_codes = ["AddedByTheUser"]"#);

    let mut apply = |method: &str, declared: Vec<Declared>| {
        let objects = |endpoint: &Declared| [endpoint.id(it), endpoint.zone_groups(it) + "/dns"];
        for (endpoint, (status, error)) in endpoints.iter().zip(&errors) {
            objects(endpoint).iter().for_each(|id| inject(azure.on(method, id).times(1), *status, error.clone()));
        }
        let writes = apply_at_once(tf.declare(declared)).assert_success().writes;
        for id in endpoints.iter().flat_map(objects) {
            assert_eq!(writes.matching(method, &id).len(), 2, "{method} {id} in {writes:?}");
            if method == "DELETE" { assert_eq!(azure.find(&id), None) } else { assert_succeeded(&azure, &id) }
        }
        tf.assert_settled().assert_no_warnings();
    };
    apply("PUT", endpoints.iter().map(|it| it.message("First").in_dns("dns")).collect());
    apply(
        "PUT",
        endpoints.iter().map(|it| it.message("Second").zone_group("dns", &["var.other_dns_zone_id"])).collect(),
    );
    assert!(endpoints.iter().all(|endpoint| stored_message(&azure, &endpoint.id(it)) == "Second"));
    apply("DELETE", Vec::new());
}

#[test]
fn each_transient_answer_is_retried() {
    check_every_write_is_retried(|on, status, error| drop(on.answer(status, error)));
}

#[test]
fn each_transient_end_of_an_operation_is_retried() {
    check_every_write_is_retried(|on, _, error| drop(on.fail_operation(error)));
}

#[test]
fn a_final_error_is_sent_once_and_shown_whole() {
    let azure = Simulator::start();
    let cases = [
        (400, arm_error("InvalidResourceReference", "No such subnet."), "exists"),
        (400, arm_error("PrivateEndpointIpConfigurationMissingMemberNamesRequiredByFps", "Short."), "ip_configuration"),
        (400, arm_error("PrivateEndpointWithStaticIpConfigurationsCannotChangeIpAddress", "Fixed."), "-replace"),
        (400, arm_error("PrivateEndpointStaticIpMustMatchDynamicIpMapping", "Fixed."), "-replace"),
        (409, arm_error("ScopeLocked", "Locked."), "Remove the management lock"),
        (403, arm_error("RequestDisallowedByPolicy", "Denied."), "exemption"),
        (403, arm_error("AuthorizationFailed", "No role."), "Grant"),
        (403, arm_error("LinkedAuthorizationFailed", "No role."), "Grant"),
        (409, nested_error("Conflict", "InnerCause", "Taken."), "InnerCause"),
        (400, from_target("NotInTheTable"), "additional_retryable_error_codes"),
    ];
    let endpoints = independent(&azure, (0..cases.len()).map(|n| format!("final{n}")));
    let id = |endpoint: &Declared| endpoint.id(azure.prerequisites());
    for (endpoint, (status, error, _)) in endpoints.iter().zip(&cases) {
        azure.on("PUT", &id(endpoint)).header("x-ms-request-id", "request-17").answer(*status, error.clone());
    }
    let mut tf = azure.workspace();
    let run = tf.declare(&endpoints).try_apply();

    for (endpoint, (status, error, advice)) in endpoints.iter().zip(&cases) {
        let [code, message] = ["code", "message"].map(|name| error["error"][name].as_str().unwrap());
        let words = ["create", &id(endpoint), &status.to_string(), code, message, "request-17", advice];
        run.assert_error_on(endpoint, &words);
        run.writes.only("PUT", &id(endpoint));
    }
    assert!(tf.instances().is_empty());
}

#[test]
fn a_doubtful_error_is_given_up_on_long_before_the_timeout() {
    let azure = Simulator::start();
    let cases = [
        (500, arm_error("InternalServerError", "An error occurred."), "InternalServerError"),
        (400, arm_error("InvalidPrivateLinkServiceId", "A typo."), "Check the connection's target"),
        (502, json!("<html><body>Bad Gateway</body></html>"), "Bad Gateway"),
    ];
    let endpoints = independent(&azure, ["server", "typo", "gateway"]);
    for (endpoint, (status, error, _)) in endpoints.iter().zip(&cases) {
        azure.on("PUT", &endpoint.id(azure.prerequisites())).header("retry-after", "1").answer(*status, error.clone());
    }
    let mut tf = azure.workspace();
    let run = tf.declare(&endpoints).try_apply();
    for (endpoint, (.., shown)) in endpoints.iter().zip(cases) {
        assert!(!run.assert_error_on(endpoint, &[shown]).mentions(&["timed out"]));
        assert!(run.writes.under(&endpoint.id(azure.prerequisites())).len() > 1);
    }
    assert_eq!(tf.plan().pending().filter(|change| change.before.is_null()).count(), endpoints.len());
}
