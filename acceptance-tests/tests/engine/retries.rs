//! Which errors are retried: as the answer to a write or as the end of its operation, on every kind of write.

use acceptance_tests::simulator::{Injected, On, arm_error, nested_error};
use azfix::value::Json;
use serde_json::json;

use crate::cases::ENDPOINT;
use crate::rig::{Action, Subject, paused};

fn from_target(code: &str) -> Json {
    arm_error(code, "Call to Microsoft.Storage/storageAccounts failed. Error message: Not now.")
}

/// Each error, with the status that it has as an answer.
fn transient_errors() -> Vec<(u16, Json)> {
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
    ]
}

/// For each error, fails the first try of each write in the life of an endpoint and its zone group.
fn assert_every_write_is_retried(inject: fn(On, u16, Json)) {
    for (status, error) in transient_errors() {
        let mut it = Subject::new(ENDPOINT);
        let objects = [it.id.clone(), format!("{}/privateDnsZoneGroups/first", it.id)];
        let mut edited = it.case.second();
        edited["private_dns_zone_group"][0]["name"] = json!("first");

        for (method, config) in [("PUT", it.case.first.clone()), ("PUT", edited), ("DELETE", Json::Null)] {
            for id in &objects {
                inject(it.azure.on(method, id).times(1), status, error.clone());
            }
            it.config = config;
            paused(it.apply()).assert_success();
            for id in &objects {
                assert_eq!(it.writes().matching(method, id).len(), 2, "{method} {id} after {error}");
                let state = it.azure.find(id).map(|object| object["properties"]["provisioningState"].clone());
                assert_eq!(state, (method == "PUT").then(|| json!("Succeeded")));
            }
            paused(it.assert_settled_quietly());
        }
    }
}

#[test]
fn each_transient_answer_is_retried() {
    assert_every_write_is_retried(|on, status, error| drop(on.answer(status, error)));
}

#[test]
fn each_transient_end_of_an_operation_is_retried() {
    assert_every_write_is_retried(|on, _, error| drop(on.fail_operation(error)));
}

#[test]
fn a_final_error_is_sent_once_and_shown_whole() {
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
    for (status, error, advice) in cases {
        let mut it = Subject::bare_endpoint();
        it.azure.on("PUT", &it.id).header("x-ms-request-id", "request-17").answer(status, error.clone());
        let [code, message] = ["code", "message"].map(|name| error["error"][name].as_str().unwrap());
        paused(it.apply()).assert_error(&["create", &it.id, &status.to_string(), code, message, "request-17", advice]);
        it.writes().only("PUT", &it.id);
        assert!(it.core.state.is_null());
    }
}

#[test]
fn a_doubtful_error_is_given_up_on_long_before_the_timeout() {
    let cases = [
        (500, arm_error("InternalServerError", "An error occurred."), "InternalServerError"),
        (400, arm_error("InvalidPrivateLinkServiceId", "A typo."), "Check the connection's target"),
        (502, json!("<html><body>Bad Gateway</body></html>"), "Bad Gateway"),
    ];
    for (status, error, shown) in cases {
        let mut it = Subject::bare_endpoint();
        it.azure.on("PUT", &it.id).header("retry-after", "1").answer(status, error);
        let said = paused(it.apply());
        said.assert_error(&[shown]);
        assert!(!said.errors.contains("timed out"), "{said:?}");
        assert!(it.writes().len() > 1);
        assert_eq!(paused(it.plan()).0, Action::Create);
    }
}

#[test]
fn a_write_whose_reply_is_lost_is_followed_by_a_get_and_not_repeated() {
    let losses: [fn(On) -> Injected; 2] = [On::lose_reply, On::drop_connection];
    for (lose, status) in losses.into_iter().zip([504, 0]) {
        let mut it = Subject::bare_endpoint();
        let mut edited = it.config.clone();
        edited["private_service_connection"][0]["request_message"] = json!("Second");
        for (method, config) in [("PUT", it.config.clone()), ("PUT", edited), ("DELETE", Json::Null)] {
            lose(it.azure.on(method, &it.id).times(1));
            it.config = config;
            paused(it.converge());
            assert_eq!(it.writes().only(method, &it.id).status, status);
        }
        assert!(!it.exists());
    }
}
