//! A namespace's network rule set. A new namespace is never open before its firewall is in place.

use acceptance_tests::simulator::Policy;
use serde_json::json;

use crate::cases::{Case, EVENT_HUBS, SERVICE_BUS};
use crate::rig::{Subject, assert_fails, denial, paused};

const ACCESS: &str = "/properties/publicNetworkAccess";

#[test]
fn a_new_namespace_is_closed_until_its_firewall_is_in_place() {
    for (kind, is_shared) in [(EVENT_HUBS, true), (EVENT_HUBS, false), (SERVICE_BUS, true), (SERVICE_BUS, false)] {
        let mut it = Subject::new(kind);
        it.azure.behave(|azure| azure.rule_set_shares_public_access = is_shared);
        let refusal = it.azure.on("PUT", "networkRuleSets/default").answer(403, denial());
        assert_fails(&paused(it.apply()));
        assert_eq!(it.live(ACCESS), "Disabled");

        refusal.release();
        it.core.is_tainted = false;
        paused(it.converge());
        assert_eq!(
            [it.live(ACCESS), it.child("networkRuleSets/default")["defaultAction"].clone()],
            ["Enabled", "Deny"]
        );
    }
}

#[test]
fn a_new_namespace_whose_firewall_azure_weakens_stays_closed() {
    for kind in [EVENT_HUBS, SERVICE_BUS] {
        let mut it = Subject::new(kind);
        it.azure.assign("networkRuleSets/default", Policy::set_property("defaultAction", "Allow"));
        paused(it.apply()).assert_error(&["default_action"]);
        assert_eq!(it.live(ACCESS), "Disabled");
    }
}

#[test]
fn a_firewall_rule_that_stays_keeps_what_azfix_does_not_model() {
    let case = Case::new("servicebus_namespace");
    let rule_set = case.id() + "/networkRuleSets/default";
    paused(async {
        let mut core = case.created().await;
        case.azure.edit(&rule_set, |it| it["properties"]["ipRules"][0]["novelty"] = json!("kept"));
        let rules = json!([{"default_action": "Deny", "ip_rules": ["192.0.2.0/24", "203.0.113.0/24"]}]);
        core.apply(&case.config(&case.first_with(json!({"network_rule_set": rules})))).await.assert_success();
    });
    let sent = case.azure.requests().matching("PUT", &rule_set).last().unwrap().body.clone();
    assert_eq!(sent["properties"]["ipRules"][0]["novelty"], "kept");
}
