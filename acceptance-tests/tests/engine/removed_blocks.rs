//! A block leaves the configuration. It is undone in Azure only if it left under azfix, and then the plan says so.

use std::time::Duration;

use azfix::mapping::stored;
use azfix::value::Json;
use serde_json::json;

use crate::cases::{APIM, ENDPOINT, EVENT_HUBS, SERVICE_BUS};
use crate::rig::{Action, Subject, assert_warns, paused};

/// Applied with the second configuration, which has the most blocks.
fn applied(kind: &str) -> Subject {
    let mut it = Subject::new(kind);
    paused(it.edit().converge());
    it
}

/// azurerm's state has none of azfix's own attributes, and it hands private state on untouched. It keeps these
/// blocks in state, and in Azure, when the configuration drops them.
fn pass_through_azurerm(it: &mut Subject) {
    let mut state = it.core.state.to_json();
    for own in ["tags_all", "custom_properties", "zone_redundant", "zone_redundant_reported"] {
        state.as_object_mut().unwrap().remove(own);
    }
    it.core.state = stored::open(it.case.resource, &state).unwrap();
}

fn assert_dropping_under_azurerm_writes_nothing(kind: &str, block: &str) {
    for refreshes in [true, false] {
        let mut it = applied(kind);
        println!("{block}, refreshes: {refreshes}");
        pass_through_azurerm(&mut it);
        it.config[block] = json!([]);
        let said = if refreshes { paused(it.apply()) } else { paused(it.apply_unrefreshed()) };
        it.writes().assert_none();
        said.assert_success();
        paused(it.assert_settled());
    }
}

#[test]
fn a_host_name_whose_block_was_dropped_under_azurerm_stays() {
    assert_dropping_under_azurerm_writes_nothing(APIM, "hostname_configuration");
}

#[test]
fn settings_whose_block_was_dropped_under_azurerm_stay() {
    for block in ["sign_in", "delegation", "security"] {
        assert_dropping_under_azurerm_writes_nothing(APIM, block);
    }
}

#[test]
fn a_firewall_whose_block_was_dropped_under_azurerm_stays() {
    assert_dropping_under_azurerm_writes_nothing(EVENT_HUBS, "network_rulesets");
    assert_dropping_under_azurerm_writes_nothing(SERVICE_BUS, "network_rule_set");
}

#[test]
fn a_removal_that_deletes_something_warns_at_plan() {
    let removals: [(&str, &str, Json); 4] = [
        (APIM, "hostname_configuration", json!([])),
        (ENDPOINT, "private_dns_zone_group", json!([])),
        (EVENT_HUBS, "network_rulesets", Json::Null),
        (SERVICE_BUS, "network_rule_set", json!([])),
    ];
    for (kind, block, nothing) in removals {
        let mut it = applied(kind);
        it.config[block] = nothing;
        let (action, said) = paused(it.plan());
        assert_eq!(action, Action::Update);
        assert_warns(&said, block);
        paused(it.converge());
        assert!(!it.writes().is_empty());
    }
}

#[test]
fn a_block_that_a_create_left_unwritten_and_that_was_dropped_under_azurerm_leaves_nothing_to_do() {
    let mut it = Subject::new(APIM);
    let held = it.azure.on("PUT", &it.id).times(1).hold_operation();
    paused(it.apply_for(Duration::from_secs(60))).assert_success();
    held.release();
    pass_through_azurerm(&mut it);
    paused(it.set(&json!({"tenant_access": []})).apply_unrefreshed()).assert_success();
    paused(it.assert_settled());
}
