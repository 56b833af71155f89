//! A read that fails, a single 404 and an unknown value are doubts. None hides drift, and none destroys data.

use acceptance_tests::simulator::{POLICY_ZONE_GROUP, Policy, arm_error};
use azfix::value::{Json, Value};
use serde_json::json;

use super::subject::{Subject, assert_warns};
use super::{APIM, ENDPOINT, EVENT_HUBS, PROFILE, SERVICE_BUS};
use crate::cases::slices::VAULT;
use crate::cases::{BUS_KEY, every_kind};
use crate::rig::{Action, paused};

const DECLARED: [(&str, &str); 5] = [
    (ENDPOINT, "privateDnsZoneGroups"),
    (EVENT_HUBS, "networkRuleSets/default"),
    (SERVICE_BUS, "networkRuleSets/default"),
    (APIM, "portalsettings/delegation"),
    (APIM, "tenant/access"),
];
const GROUPS: &str = "privateDnsZoneGroups";

fn not_found() -> Json {
    arm_error("ResourceNotFound", "Not here.")
}

#[test]
fn a_declared_block_that_cannot_be_read_fails_the_refresh() {
    for (kind, pattern) in DECLARED {
        for (status, code) in [(403, "AuthorizationFailed"), (500, "InternalServerError")] {
            let mut it = paused(Subject::created(kind));
            it.azure.on("GET", pattern).answer(status, arm_error(code, "No."));
            paused(it.refresh()).assert_error(&[code]);
        }
    }
}

#[test]
fn one_404_in_a_refresh_drops_nothing_from_state() {
    for (kind, pattern) in every_kind().map(|kind| (kind, "")).chain(DECLARED) {
        let mut it = paused(Subject::created(kind));
        let pattern = if pattern.is_empty() { &it.id } else { pattern };
        let fault = it.azure.on("GET", pattern).times(1).answer(404, not_found());
        let (action, said) = paused(it.plan());
        assert_eq!((action, said.warnings.as_str(), fault.hits()), (Action::Keep, "", 1));
    }
}

#[test]
fn an_unknown_value_replaces_only_what_is_cheap_unless_the_provider_block_decides() {
    let kinds = [(ENDPOINT, true), (PROFILE, false), (EVENT_HUBS, false), (SERVICE_BUS, false), (APIM, false)];
    for ((kind, is_cheap), setting) in kinds.into_iter().flat_map(|it| [None, Some(true), Some(false)].map(|s| (it, s)))
    {
        let mut it = paused(Subject::created(kind));
        it.settings = json!({"replace_on_unknown": setting});
        it.restart();
        let mut config = it.config();
        config.set(if kind == PROFILE { "resource_group_name" } else { "location" }, Value::Unknown);
        let expected = if setting.unwrap_or(is_cheap) { Action::Replace } else { Action::Update };
        assert_eq!(it.core.plan(&config, false).0.action, expected);
    }
}

#[test]
fn a_partly_unknown_list_that_turns_out_to_mean_the_same_applies_cleanly() {
    let monitor = |ranges: Json| json!([{"protocol": "TCP", "port": 443, "expected_status_code_ranges": ranges}]);
    let mut it =
        paused(Subject::created_with(PROFILE, &json!({"monitor_config": monitor(json!(["200-204", "301-302"]))})));
    it.set(&json!({"monitor_config": monitor(json!(["301-302", "200-204"]))}));
    let (mut config, mut block) = (it.config(), it.config()["monitor_config"][0].clone());
    block.set("expected_status_code_ranges", Value::List(vec!["301-302".into(), Value::Unknown]));
    config.set("monitor_config", Value::List(vec![block]));

    let (saved, _) = it.core.plan(&config, false);
    assert_eq!(it.core.plan_again(&saved, &it.config()).0.action, Action::Keep);
}

#[test]
fn infrastructure_encryption_is_turned_on_in_place() {
    let key = format!("{VAULT}/keys/first");
    for (kind, is_possible) in [(SERVICE_BUS, true), (SERVICE_BUS, false), (BUS_KEY, true), (BUS_KEY, false)] {
        let arguments = |on: bool| {
            let own = json!({"key_vault_key_id": key, "infrastructure_encryption_enabled": on});
            if kind == BUS_KEY { own } else { json!({"customer_managed_key": [own]}) }
        };
        let mut it = paused(Subject::created_with(kind, &arguments(false)));
        it.azure.behave(|azure| azure.infrastructure_encryption_turns_on_later = is_possible);
        let said = paused(it.set(&arguments(true)).apply());
        assert_eq!(said.errors.contains("BadRequest"), !is_possible, "{said:?}");
        assert_eq!(it.live("/properties/encryption/requireInfrastructureEncryption") == true, is_possible);
        it.writes().matching("DELETE", "*").assert_none();
    }
}

#[test]
fn a_zone_group_that_azurerm_applied_is_deleted_with_its_block_after_the_first_plan() {
    for (earlier_plans, remaining) in [(0, 1), (1, 0)] {
        let mut it = paused(Subject::created(ENDPOINT));
        it.core.leave_to_azurerm();
        for _ in 0..earlier_plans {
            paused(it.converge());
        }
        paused(it.set(&json!({"private_dns_zone_group": []})).apply()).assert_success();
        assert_eq!(it.children(GROUPS).len(), remaining);
    }
}

#[test]
fn an_imported_zone_group_is_deleted_with_its_block_after_the_first_plan() {
    for (earlier_plans, remaining) in [(0, 1), (1, 0)] {
        let mut it = paused(Subject::created(ENDPOINT));
        paused(it.core.import(&it.id.clone())).assert_success();
        for _ in 0..earlier_plans {
            paused(it.converge());
        }
        paused(it.set(&json!({"private_dns_zone_group": []})).apply()).assert_success();
        assert_eq!(it.children(GROUPS).len(), remaining);
    }
}

#[test]
fn the_zone_group_of_azure_policy_stays_when_its_block_goes() {
    let mut it = Subject::new(ENDPOINT);
    let zones = [it.azure.prerequisites().dns_zone_id.clone()];
    it.set(&json!({"private_dns_zone_group": [{"name": POLICY_ZONE_GROUP, "private_dns_zone_ids": zones}]}));
    paused(it.converge());
    assert_warns(&paused(it.set(&json!({"private_dns_zone_group": []})).apply()), "no longer managed");
    assert_eq!(it.children(GROUPS), [POLICY_ZONE_GROUP]);
}

#[test]
fn no_diagnostic_quotes_a_configured_text() {
    const TEXT: &str = "hunter2-text";
    let mut it = Subject::new(APIM);
    it.azure.assign("*", Policy::set_tag("team", "policy"));
    it.azure.assign("*", Policy::set_property("publisherName", "Policy"));
    let created = paused(it.set(&json!({"tags": {"team": TEXT, "stage": TEXT}, "publisher_name": TEXT})).apply());
    assert_warns(&created, "publisher_name");
    assert_warns(&created, "\"team\"");

    let quoting = arm_error("InvalidValue", &format!("The tag's value '{TEXT}' is not allowed."));
    it.azure.on("PATCH", "*").answer(400, quoting);
    let refused = paused(it.apply());
    refused.assert_error(&["is not allowed"]);

    let invalid = paused(it.set(&json!({"publisher_email": format!("{TEXT} {TEXT}")})).apply());
    invalid.assert_error(&["publisher_email"]);
    let all = format!("{:?}{}", [created, refused, invalid], crate::rig::log::take());
    assert!(!all.contains(TEXT), "{all}");
}

#[test]
fn a_plan_names_the_default_tags_that_change() {
    let mut it = Subject::new(PROFILE);
    it.settings = json!({"default_tags": [{"tags": {"cost": "first-value", "gone": "x", "same": "y"}}]});
    paused(it.converge());
    it.settings = json!({"default_tags": [{"tags": {"cost": "second-value", "same": "y"}}]});
    // A refresh would move the dropped tag to `tags`, where the plan shows it.
    it.restart();
    let (_, said) = it.core.plan(&it.config(), false);
    assert_warns(&said, r#"sets "cost" and removes "gone""#);
    assert!(!said.warnings.contains("-value") && !said.warnings.contains("\"same\""), "{said:?}");
    assert!(it.case.resource.fields.iter().any(|field| field.name == "tags_all" && field.sensitive));
}

#[test]
fn a_data_source_gives_no_empty_value_for_a_setting_that_cannot_be_read() {
    let it = paused(Subject::created(APIM));
    it.azure.on("GET", "tenant/access").answer(403, arm_error("AuthorizationFailed", "No."));
    let source = azfix::resources::find_data_source("azfix_api_management").unwrap();
    let mut config = azfix::schema::blank(&source.fields);
    ["name", "resource_group_name"].into_iter().for_each(|name| config.set(name, it.config()[name].clone()));
    let errors = paused(it.core.provider.calls.read_data(source, &config)).unwrap_err();
    assert!(format!("{errors:?}").contains("AuthorizationFailed"), "{errors:?}");
}
