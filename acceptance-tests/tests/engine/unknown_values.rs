//! A value that is unknown at plan replaces nothing costly, and the plan that Terraform makes at apply fits the first.

use azfix::plan::validate_resource;
use azfix::resources;
use azfix::value::{Json, Value};
use serde_json::json;

use crate::cases::{APIM, Case, ENDPOINT, EVENT_HUBS, KINDS, PROFILE, SERVICE_BUS, TOP_LEVEL};
use crate::rig::{Action, Subject, assert_warns, paused};

/// Leaves `stage` out of the resource's tags under these settings, which makes no difference to Azure.
fn assert_plans_agree(settings: &Json) {
    for kind in TOP_LEVEL {
        let mut it = paused(Subject::created(kind));
        it.settings = settings.clone();
        paused(it.set(&json!({"tags": {"team": "red"}})).converge());

        let (known, mut unknown) = (it.config(), it.config());
        unknown.set("tags", Value::object([("team", Value::Unknown)]));
        it.restart();
        let (saved, _) = it.core.plan(&unknown, false);
        let (last, said) = it.core.plan(&known, false);
        said.assert_success();
        let names = |planned: &Value| planned["tags"].entries().map(|(name, _)| name.to_owned()).collect::<Vec<_>>();
        assert_eq!(names(&last.planned), names(&saved.planned));
    }
}

#[test]
fn after_another_tag_has_moved_to_the_default_tags() {
    assert_plans_agree(&json!({"default_tags": [{"tags": {"stage": "test"}}]}));
}

#[test]
fn after_another_tag_has_come_to_be_ignored() {
    assert_plans_agree(&json!({"ignore_tags": [{"keys": ["stage"]}]}));
}

#[test]
fn after_a_default_tag_has_moved_to_the_resource() {
    for kind in TOP_LEVEL {
        let mut it = Subject::new(kind);
        it.settings = json!({"default_tags": [{"tags": {"stage": "test"}}]});
        paused(it.set(&json!({"tags": {"team": "red"}})).converge());
        it.settings = json!({});
        paused(it.set(&json!({"tags": {"team": "red", "stage": "test"}})).converge());

        let (known, mut unknown) = (it.config(), it.config());
        unknown.set("tags", Value::object([("team", Value::Unknown), ("stage", "test".into())]));
        it.restart();
        let plans = [unknown, known].map(|config| it.core.plan(&config, false).0.planned);
        assert_eq!(plans[1]["tags"].get("stage"), plans[0]["tags"].get("stage"));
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
fn a_value_for_a_read_only_attribute_is_refused_unless_it_may_turn_out_null() {
    for case in KINDS.map(Case::new) {
        let resource = resources::find(&format!("azfix_{}", case.resource.name)).unwrap();
        for field in resource.fields.iter().filter(|field| field.is_computed()) {
            for (value, is_refused) in [("given".into(), true), (Value::Unknown, false)] {
                let mut config = case.config(&case.first);
                config.set(field.name, value);
                assert_eq!(validate_resource(resource, &config).has_errors(), is_refused, "{}", field.name);
            }
        }
    }
}

#[test]
fn the_provider_block_decides_whether_an_unknown_value_replaces() {
    for kind in KINDS {
        let mut it = paused(Subject::created(kind));
        let mut config = it.config();
        config.set("name", Value::Unknown);
        it.settings = json!({"replace_on_unknown": true});
        it.restart();
        let (plan, said) = it.core.plan(&config, false);
        assert_eq!(plan.action, Action::Replace);
        assert_warns(&said, "`replace_on_unknown = false`");

        it.settings = json!({"replace_on_unknown": false});
        it.restart();
        let (plan, _) = it.core.plan(&config, false);
        assert_eq!(plan.action, Action::Update);
        assert_eq!(it.core.plan_again(&plan, &it.config()).0.action, Action::Keep);
    }
}

#[test]
fn a_known_change_replaces_whatever_else_is_unknown() {
    let mut it = paused(Subject::created(ENDPOINT));
    it.settings = json!({"replace_on_unknown": false});
    it.restart();
    // Azure chooses this block's `member_name`, so its plan has an unknown value too.
    let mut config =
        it.set(&json!({"ip_configuration": [{"name": "own", "private_ip_address": "10.0.1.77"}]})).config();
    config.set("subnet_id", Value::Unknown);
    assert_eq!(it.core.plan(&config, false).0.action, Action::Replace);
}

#[test]
fn an_imported_firewall_with_an_unknown_member_plans_alike_at_apply() {
    let firewall = json!([{"default_action": "Deny", "ip_rule": [{"ip_mask": "192.0.2.0/24"}]}]);
    let arguments = json!({"network_rulesets": firewall, "public_network_access_enabled": true});
    let mut it = paused(Subject::created_with(EVENT_HUBS, &arguments));
    paused(it.import());
    let (known, mut access, mut action) = (it.config(), it.config(), it.config());
    access.set("public_network_access_enabled", Value::Unknown);
    let mut item = known["network_rulesets"][0].clone();
    item.set("default_action", Value::Unknown);
    action.set("network_rulesets", Value::List(vec![item]));
    for unknown in [access, action] {
        let (last, said) = it.core.plan_again(&it.core.plan(&unknown, false).0, &known);
        said.assert_success();
        assert_eq!(last.planned["network_rulesets"], it.core.state["network_rulesets"]);
    }
}
