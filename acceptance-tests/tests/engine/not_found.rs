//! Only "this resource, its parent or its group is not found" means gone. Any other 404 is an error.

use acceptance_tests::simulator::arm_error;
use azfix::value::Json;
use serde_json::json;

use crate::cases::{self, APIM, ENDPOINT, EVENT_HUBS, EXTERNAL, KINDS, SERVICE_BUS};
use crate::rig::{Subject, assert_fails, assert_silent, assert_warns, paused};

/// 404s that say nothing about the resource.
fn other_404s() -> [Json; 4] {
    [
        arm_error("SubscriptionNotFound", "The subscription could not be found."),
        arm_error("InvalidResourceType", "The resource type could not be found in the namespace."),
        json!("<html><body><h1>404 Not Found</h1></body></html>"),
        json!({"message": "no route"}),
    ]
}

/// Calls `check` for each type and each of the other 404s, with which Azure then answers every request.
fn while_all_is_404(check: impl AsyncFn(&mut Subject)) {
    for kind in KINDS {
        let mut it = paused(Subject::created(kind));
        for body in other_404s() {
            println!("{body}");
            let fault = it.azure.on("*", "*").answer(404, body);
            paused(check(&mut it));
            fault.release();
        }
    }
}

#[test]
fn another_404_fails_a_refresh() {
    while_all_is_404(async |it| {
        assert_fails(&it.refresh().await);
        it.assert_in_state();
    });
}

#[test]
fn another_404_fails_an_update_and_changes_no_state() {
    while_all_is_404(async |it| {
        let before = it.core.state.clone();
        it.edit().apply_unrefreshed().await.assert_error(&["404"]);
        assert_eq!(it.core.state, before);
    });
}

#[test]
fn another_404_fails_a_destroy() {
    while_all_is_404(async |it| {
        assert_fails(&it.remove().apply_unrefreshed().await);
        it.assert_in_state();
    });
}

#[test]
fn another_404_fails_an_import() {
    while_all_is_404(async |it| {
        it.restart();
        assert!(it.core.call_import(&it.id).await.is_err());
    });
}

#[test]
fn another_404_to_the_delete_alone_fails_a_destroy() {
    for kind in KINDS {
        let mut it = paused(Subject::created(kind));
        for body in other_404s() {
            let fault = it.azure.on("DELETE", &it.id).answer(404, body);
            assert_fails(&paused(it.remove().apply()));
            it.assert_in_state();
            fault.release();
        }
    }
}

#[test]
fn another_404_does_not_let_a_create_overwrite_what_is_there() {
    for kind in KINDS {
        let mut it = paused(Subject::created(kind));
        for body in other_404s() {
            it.core = it.case.core();
            let fault = it.azure.on("GET", &it.id).answer(404, body);
            assert_fails(&paused(it.apply()));
            it.writes().assert_none();
            assert!(it.core.state.is_null());
            fault.release();
        }
    }
}

#[test]
fn another_404_for_a_part_leaves_it_in_state_and_is_reported() {
    let parts = [
        (ENDPOINT, "privateDnsZoneGroups"),
        (EVENT_HUBS, "networkRuleSets/default"),
        (SERVICE_BUS, "listKeys"),
        (APIM, "portalsettings/delegation"),
    ];
    for (kind, pattern) in parts {
        let mut it = paused(Subject::created(kind));
        let before = it.core.state.clone();
        for body in other_404s() {
            let fault = it.azure.on("GET|POST", pattern).answer(404, body);
            let said = paused(it.refresh());
            assert_eq!(it.core.state, before);
            if pattern == "listKeys" {
                assert_warns(&said, "404")
            } else {
                said.assert_error(&["404"])
            }
            fault.release();
        }
    }
}

#[test]
fn another_404_does_not_pass_for_the_removal_of_a_zone_group() {
    for body in other_404s() {
        let mut it = paused(Subject::created(ENDPOINT));
        it.azure.on("DELETE", "privateDnsZoneGroups/*").answer(404, body);
        assert_fails(&paused(it.set(&json!({"private_dns_zone_group": []})).apply()));
        assert!(it.core.state["private_dns_zone_group"].is_set());
    }
}

#[test]
fn another_404_does_not_pass_for_a_purge() {
    for body in other_404s() {
        let mut it = paused(Subject::created(APIM));
        it.azure.on("*", "deletedservices/*").answer(404, body);
        paused(it.remove().apply()).assert_error(&["404", "not purged"]);
    }
}

/// Asserts that both a refresh and a destroy let the resource go once `gone` has been deleted.
fn assert_gone_with(kind: &str, gone: fn(&Subject) -> String) {
    let mut it = paused(Subject::created(kind));
    let before = it.core.clone();
    it.azure.delete(&gone(&it));
    assert_silent(&paused(it.refresh()));
    assert!(it.core.state.is_null());

    it.core = before;
    paused(it.remove().apply_unrefreshed()).assert_success();
    assert!(it.core.state.is_null());
}

#[test]
fn a_resource_is_gone_when_it_or_its_parent_or_its_group_is() {
    for kind in KINDS {
        assert_gone_with(kind, |it| it.id.clone());
        assert_gone_with(kind, |it| it.azure.prerequisites().resource_group_id.clone());
    }
    assert_gone_with(EXTERNAL, |it| it.azure.id(cases::PARENT_PROFILE));
}

#[test]
fn each_recorded_code_for_a_deleted_namespace_means_gone() {
    for kind in [EVENT_HUBS, SERVICE_BUS] {
        for code in ["NamespaceNotFound", "NotFound", "ResourceNotFound"] {
            let mut it = paused(Subject::created(kind));
            it.azure.on("*", "*").answer(404, arm_error(code, "It was not found."));
            assert_silent(&paused(it.refresh()));
            assert!(it.core.state.is_null());
        }
    }
}
