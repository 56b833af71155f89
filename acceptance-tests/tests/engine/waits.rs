//! What is waited for, and for how long.

use std::ops::Range;
use std::time::Duration;

use acceptance_tests::simulator::arm_error;
use azfix::resources;
use azfix::value::{Json, Value};
use serde_json::json;
use tokio::time::Instant;

use crate::cases::Case;
use crate::rig::{Said, paused};

/// Applies the first configuration. Gives what was said, and how many seconds it took.
async fn timed_create(case: &Case) -> (Said, u64) {
    let start = Instant::now();
    let said = case.core().apply(&case.config(&case.first)).await;
    (said, start.elapsed().as_secs())
}

#[test]
fn what_azure_asks_to_have_retried_is_retried() {
    let conflict = json!({"code": "Conflict", "message": "Conflicting changes were detected. Please retry."});
    let proxy =
        arm_error("ResourceNotFound", "The Resource 'accounts/a/privateEndpointConnectionProxies/b' was not found.");
    let answers = [
        ("traffic_manager_profile", 409, conflict.clone()),
        ("traffic_manager_external_endpoint", 409, conflict),
        ("private_endpoint", 404, proxy.clone()),
        ("eventhub_namespace", 409, arm_error("NamespaceInTransition", "Namespace provisioning in transition.")),
        ("servicebus_namespace", 424, arm_error("FailedDependency", "A dependency has failed.")),
    ];
    for (kind, status, body) in answers {
        let case = Case::new(kind);
        paused(async {
            let mut core = case.core();
            for config in [case.first.clone(), case.second(), Json::Null] {
                let fault = case.azure.on("PUT|PATCH|DELETE", &case.id()).times(2).answer(status, body.clone());
                core.apply(&case.config(&config)).await.assert_success();
                assert_eq!((fault.hits(), case.azure.find(&case.id()).is_none()), (2, config.is_null()), "{kind}");
            }
        });
    }
    let case = Case::new("private_endpoint");
    case.azure.on("PUT", &case.id()).times(1).fail_operation(proxy);
    paused(timed_create(&case)).0.assert_success();
}

#[test]
fn an_error_that_may_never_pass_gets_a_time_of_its_own() {
    let with_target = |member: &str, target: String| {
        let mut case = Case::new("private_endpoint");
        case.first["private_service_connection"] = json!([{"name": "a", member: target, "is_manual_connection": true}]);
        case
    };
    let unknown_alias = with_target("private_connection_resource_alias", "new.azure.privatelinkservice".into());
    let typo = with_target("private_connection_resource_id", unknown_alias.azure.id("Microsoft.Web/sites/typo"));
    let broken = Case::new("private_endpoint");
    broken.azure.on("PUT", &broken.id()).answer(503, json!("<html>Unavailable</html>"));

    let rows: [(Case, &str, Range<u64>); 3] = [
        (unknown_alias, "InvalidPrivateLinkServiceId", 480..720),
        (typo, "InvalidPrivateLinkServiceId", 5..60),
        (broken, "Unavailable", 120..300),
    ];
    for (case, shown, seconds) in rows {
        let (said, took) = paused(timed_create(&case));
        said.assert_error(&[shown]);
        assert!(seconds.contains(&took), "{shown} took {took} s");
    }
}

#[test]
fn a_subnet_that_has_failed_ends_the_wait_in_minutes_and_is_named() {
    // Either Azure's refusal says that it has failed, or only a read of the subnet does.
    for does_refusal_tell in [true, false] {
        let case = Case::new("private_endpoint");
        let subnet = &case.azure.prerequisites().subnet_id;
        case.azure.edit(subnet, |it| it["properties"]["provisioningState"] = json!("Failed"));
        if does_refusal_tell {
            case.azure.on("GET", subnet).answer(403, arm_error("AuthorizationFailed", "No."));
        } else {
            case.azure.on("PUT", &case.id()).answer(429, arm_error("RetryableError", "A retryable error occurred."));
        }
        let (said, took) = paused(timed_create(&case));
        said.assert_error(&[subnet, "Failed"]);
        assert!((120..300).contains(&took), "it took {took} s");
    }
}

#[test]
fn a_destroy_waits_for_the_network_interface_but_not_for_ever() {
    for (lingers, is_gone) in [(40, true), (3600, false)] {
        let case = Case::new("private_endpoint");
        case.azure.behave(|it| it.interface_outlives_endpoint = Duration::from_secs(lingers));
        paused(async {
            let mut core = case.created().await;
            let (interface, start) = (core.state["network_interface"][0]["id"].text().to_owned(), Instant::now());
            let said = core.apply(&Value::Null).await;
            said.assert_success();
            assert_eq!(core.state, Value::Null);
            assert_eq!(case.azure.find(&interface).is_none(), is_gone);
            assert_eq!(said.warnings.contains(&interface), !is_gone, "{said:?}");
            assert!(start.elapsed() < Duration::from_secs(150));
        });
    }
}

#[test]
fn a_namespace_that_refuses_its_own_tag_patch_is_tagged_by_the_tags_api() {
    for case in ["eventhub_namespace", "servicebus_namespace"].map(Case::new) {
        paused(async {
            let (mut core, config) = (case.created().await, case.config(&case.retagged()));
            let before = case.azure.request_count();
            case.azure.on("PATCH", &case.id()).answer(400, arm_error("BadRequest", "It is a secondary namespace."));
            core.apply(&config).await.assert_success();
            case.azure.requests_after(before).writes().assert_are(&["PATCH namespaces/*", "PATCH tags/default"]);
            core.assert_settled(&config).await;
        });
    }
}

#[test]
fn the_api_management_data_source_waits_half_a_minute_for_someone_elses_update() {
    let case = Case::new("api_management");
    paused(async {
        let core = case.created().await;
        case.azure.edit(&case.id(), |it| it["properties"]["targetProvisioningState"] = json!("Updating"));
        let source = resources::find_data_source("azfix_api_management").unwrap();
        let config =
            Value::from_json(&case.first_with(json!({"tags": null})), &azfix::schema::object_type(&source.fields));
        let start = Instant::now();
        let (found, warnings) = core.provider.calls.read_data(source, &config.unwrap()).await.unwrap();
        assert_eq!(start.elapsed(), Duration::from_secs(30));
        assert_eq!(found["private_ip_addresses"], core.state["private_ip_addresses"]);
        assert!(warnings.into_iter().any(|warning| warning.detail.contains("private_ip_addresses")));
    });
}

#[test]
fn only_a_wait_of_more_than_a_minute_is_warned_of() {
    for (refusals, is_warned_of) in [(5, false), (7, true)] {
        let case = Case::new("api_management");
        let locked = arm_error("ServiceLocked", "It is transitioning.");
        case.azure.on("PUT", &case.id()).times(refusals).header("retry-after", "10").answer(409, locked);
        // The time that Azure takes to do the work is no wait.
        case.azure.behave(|it| it.operation_time = Duration::from_secs(1200));
        let (said, _) = paused(timed_create(&case));
        said.assert_success();
        let is_told = said.warnings.contains("waited 70s") && said.warnings.contains("ServiceLocked");
        assert_eq!((is_told, said.warnings.is_empty()), (is_warned_of, !is_warned_of), "{said:?}");
    }
}
