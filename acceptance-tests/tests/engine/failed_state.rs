//! A resource that Azure shows as `Failed` is written again, and is never a success, whichever values it shows.

use acceptance_tests::simulator::arm_error;
use azfix::value::Json;
use serde_json::json;

use crate::cases::{APIM, BUS_KEY, Case, EVENT_HUBS, HUBS_KEY, SERVICE_BUS, SLOW};
use crate::rig::{Subject, assert_fails, breakdown, denial, paused};

const STATE: &str = "/properties/provisioningState";

/// Lets an edit fail twice and then succeed, with and without a refresh, under both outcomes of a failed update.
fn assert_written_until_it_succeeds(kind: &str, edit: impl Fn(&Subject) -> Json) {
    for (shows_new_values, refreshes) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut it = paused(Subject::created(kind));
        println!("shows new values: {shows_new_values}, refreshes: {refreshes}");
        it.azure.behave(|azure| azure.failed_namespace_update_shows_new_values = shows_new_values);
        it.azure.on("PUT|PATCH", &it.id).times(2).fail_operation(breakdown());
        it.azure.on("PATCH", "tags/default").answer(403, denial());
        it.config = edit(&it);
        for succeeds in [false, false, true] {
            let said = if refreshes { paused(it.apply()) } else { paused(it.apply_unrefreshed()) };
            assert_eq!(it.writes().matching("PUT|PATCH", &it.id).len(), 1, "{said:?}");
            assert_eq!(said.failed(), !succeeds, "{said:?}");
        }
        assert_eq!(it.live(STATE), "Succeeded");
        paused(it.assert_settled());
    }
}

#[test]
fn a_failed_update_is_written_until_it_succeeds() {
    for kind in SLOW {
        assert_written_until_it_succeeds(kind, |it| it.case.second());
    }
}

#[test]
fn a_failed_tag_edit_is_written_until_it_succeeds() {
    for kind in [EVENT_HUBS, SERVICE_BUS] {
        assert_written_until_it_succeeds(kind, |it| it.case.retagged());
    }
}

#[test]
fn taking_back_a_failed_update_that_shows_takes_it_back_in_azure() {
    for kind in [EVENT_HUBS, SERVICE_BUS] {
        let mut it = paused(Subject::created(kind));
        it.azure.behave(|azure| azure.failed_namespace_update_shows_new_values = true);
        it.azure.on("PUT|PATCH", &it.id).times(1).fail_operation(breakdown());
        assert_fails(&paused(it.set(&json!({"minimum_tls_version": "1.0"})).apply()));
        paused(it.set(&json!({"minimum_tls_version": "1.2"})).converge());
        assert_eq!([it.live(STATE), it.live("/properties/minimumTlsVersion")], ["Succeeded", "1.2"]);
    }
}

#[test]
fn a_failed_resource_that_already_shows_the_planned_values_is_written() {
    let edits = [(EVENT_HUBS, "local_authentication_enabled"), (SERVICE_BUS, "local_auth_enabled")];
    for (kind, argument) in edits {
        let mut it = paused(Subject::created(kind));
        it.azure.edit(&it.id, |namespace| {
            namespace["properties"]["disableLocalAuth"] = json!(true);
            namespace["properties"]["provisioningState"] = json!("Failed");
        });
        paused(it.set(&json!({argument: false})).apply_unrefreshed()).assert_success();
        assert_eq!(it.live(STATE), "Succeeded");
    }
}

#[test]
fn a_tag_edit_heals_a_resource_that_someone_else_left_failed() {
    for kind in SLOW {
        let mut it = paused(Subject::created(kind));
        it.azure.edit(&it.id, |object| object["properties"]["provisioningState"] = json!("Failed"));
        it.config = it.case.retagged();
        paused(it.converge());
        assert_eq!(it.live(STATE), "Succeeded");
    }
}

#[test]
fn taking_back_a_failed_change_of_a_key_takes_it_back_in_azure() {
    for kind in [HUBS_KEY, BUS_KEY] {
        let mut it = paused(Subject::created(kind));
        let before = it.live("/properties/encryption");
        it.azure.behave(|azure| azure.failed_namespace_update_shows_new_values = true);
        it.azure.on("PUT|PATCH", &it.id).times(1).fail_operation(breakdown());
        assert_fails(&paused(it.edit().apply()));
        it.config = it.case.first.clone();
        paused(it.converge());
        assert_eq!([it.live(STATE), it.live("/properties/encryption")], [json!("Succeeded"), before]);
    }
}

/// Its plan has shown no write. For an endpoint whose target refuses every PUT, one would also fail for ever.
#[test]
fn an_edit_of_timeouts_alone_writes_nothing_to_a_failed_resource() {
    for kind in SLOW {
        let mut it = paused(Subject::created(kind));
        it.azure.edit(&it.id, |object| object["properties"]["provisioningState"] = json!("Failed"));
        paused(it.set(&json!({"timeouts": {"create": "5h"}})).converge());
        it.writes().assert_none();
    }
}

#[test]
fn the_write_that_heals_a_failed_endpoint_takes_a_tag_edit_along() {
    let case = Case::new("private_endpoint");
    let mut edited =
        case.first_with(json!({"private_service_connection": case.second()["private_service_connection"]}));
    paused(async {
        let mut core = case.created().await;
        case.azure.on("PUT", &case.id()).times(1).fail_operation(arm_error("OperationFailed", "It failed."));
        core.apply(&case.config(&edited)).await.assert_error(&["OperationFailed"]);
        edited["tags"] = json!({"team": "green"});
        core.apply(&case.config(&edited)).await.assert_success();
    });
    assert_eq!(case.azure.get(&case.id())["tags"], edited["tags"]);
}

#[test]
fn taking_back_a_failed_update_of_a_block_keeps_the_drift_in_its_other_members() {
    let security = |tls11: bool| json!({"security": [{"backend_tls11_enabled": tls11}]});
    let key = |name: &str| format!("Microsoft.WindowsAzure.ApiManagement.Gateway.Security.{name}");
    let mut it = paused(Subject::created(APIM));
    it.azure.on("PATCH", &it.id).times(1).fail_operation(breakdown());
    assert!(paused(it.set(&security(false)).apply()).failed());
    it.azure.edit(&it.id, |service| service["properties"]["customProperties"][key("Protocols.Tls10")] = json!("True"));
    paused(it.apply_unrefreshed()).assert_success();
    let switches = it.live("/properties/customProperties");
    assert_eq!([&switches[key("Protocols.Tls10")], &switches[key("Backend.Protocols.Tls11")]], ["True", "False"]);
}
