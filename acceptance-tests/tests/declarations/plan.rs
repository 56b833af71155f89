//! Examples of planning. A row gives what is special in state and in the configuration, and what the plan changes.

use std::collections::BTreeSet;

use azfix::plan::{OnUnknown, Plan, plan};
use azfix::schema::tags::Policy;
use azfix::value::{Json, Severity, Value};
use serde_json::json;

use super::widget::{UNKNOWN, config, differences, state, widget};

fn update(prior: &Json, configured: &Json) -> Plan {
    plan(&widget(), &state(prior), &config(configured), &BTreeSet::new(), &Policy::default(), OnUnknown::Replace)
}

#[track_caller]
fn assert_plans(policy: &Policy, rows: &[[Json; 3]]) {
    for [prior, configured, expected] in rows {
        let planned =
            plan(&widget(), &state(prior), &config(configured), &BTreeSet::new(), policy, OnUnknown::Replace).planned;
        assert_eq!(differences(&state(prior), &planned), *expected, "from {prior} to {configured}");
    }
}

fn diagnostics(plan: Plan) -> Vec<(Severity, String)> {
    plan.diagnostics.into_iter().map(|diagnostic| (diagnostic.severity, diagnostic.summary)).collect()
}

#[test]
fn a_create_has_its_defaults_and_leaves_unknown_what_azure_decides() {
    let planned =
        plan(&widget(), &Value::Null, &config(&json!({})), &BTreeSet::new(), &Policy::default(), OnUnknown::Replace)
            .planned;
    assert_eq!(planned["size"], Value::Int(1));
    let unknown: Vec<_> = planned.entries().filter(|(_, value)| value.is_unknown()).map(|(name, _)| name).collect();
    assert_eq!(unknown, ["address", "id", "serial", "slot", "zonal"]);
}

#[test]
fn another_way_to_say_the_same_is_no_change() {
    let (a, b) = (json!({"name": "a", "port": 1}), json!({"name": "b", "port": 2}));
    let rows = [
        [json!({}), json!({}), json!({})],
        [json!({}), json!({"region": "WEST"}), json!({})],
        [json!({}), json!({"size": 1, "note": "", "tags": {}}), json!({})],
        [json!({"rule": [a, b]}), json!({"rule": [b, a]}), json!({})],
    ];
    assert_plans(&Policy::default(), &rows);
}

#[test]
fn an_omitted_argument_returns_to_its_default_unless_azure_assigns_it() {
    let rows = [
        [json!({"note": "old"}), json!({}), json!({"note": ""})],
        [json!({"size": 3}), json!({}), json!({"size": 1, "address": UNKNOWN})],
        [json!({"slot": 9}), json!({}), json!({})],
    ];
    assert_plans(&Policy::default(), &rows);
}

#[test]
fn a_computed_value_is_unknown_only_if_the_change_may_alter_it() {
    let rows = [
        [json!({}), json!({"note": "new"}), json!({"note": "new"})],
        [json!({}), json!({"size": 2}), json!({"size": 2, "address": UNKNOWN})],
        [json!({}), json!({"size": UNKNOWN}), json!({"size": UNKNOWN, "address": UNKNOWN})],
    ];
    assert_plans(&Policy::default(), &rows);
}

#[test]
fn a_fixed_argument_replaces_and_warns_if_it_is_merely_unknown() {
    let rows = [
        (json!({"size": 2}), vec![], 0),
        (json!({"region": "WEST"}), vec![], 0),
        (json!({"region": "east"}), vec!["region"], 0),
        (json!({"region": UNKNOWN}), vec!["region"], 1),
    ];
    for (configured, causes, warnings) in rows {
        let plan = update(&json!({}), &configured);
        assert_eq!(plan.replace.iter().map(ToString::to_string).collect::<Vec<_>>(), causes, "{configured}");
        assert_eq!(diagnostics(plan).len(), warnings, "{configured}");
    }
}

#[test]
fn an_edit_of_a_create_only_argument_is_ignored_with_a_warning() {
    let plan = update(&json!({}), &json!({"zonal": true}));
    assert_eq!(plan.planned, state(&json!({})));
    assert_eq!(diagnostics(plan), [(Severity::Warning, "zonal is ignored after create".into())]);
}

#[test]
fn what_the_removal_of_a_block_means_depends_on_whether_azfix_applied_it() {
    let rows = [
        ("alarm", true, Some(Severity::Warning)),
        ("alarm", false, Some(Severity::Warning)),
        ("seal", true, Some(Severity::Error)),
        ("seal", false, Some(Severity::Warning)),
    ];
    for (name, is_applied, expected) in rows {
        let applied = BTreeSet::from_iter(is_applied.then(|| name.to_owned()));
        let prior = state(&json!({name: [{"enabled": true}]}));
        let plan = plan(&widget(), &prior, &config(&json!({})), &applied, &Policy::default(), OnUnknown::Replace);
        let severities: Vec<_> = diagnostics(plan).into_iter().map(|(severity, _)| severity).collect();
        assert_eq!(severities, Vec::from_iter(expected), "{name}, applied: {is_applied}");
    }
}

#[test]
fn tags_all_is_the_resources_own_tags_over_the_defaults() {
    let policy = Policy { defaults: Value::object([("team", "all".into())]), ..Policy::default() };
    let inherited = json!({"tags_all": {"team": "all"}});
    let own = json!({"tags": {"team": "red"}});
    let rows = [
        [json!({}), json!({}), inherited.clone()],
        [inherited.clone(), own, json!({"tags": {"team": "red"}, "tags_all": {"team": "red"}})],
        [inherited.clone(), json!({"tags": {"TEAM": "all"}}), json!({"tags": {"TEAM": "all"}})],
        [inherited, json!({"tags": UNKNOWN}), json!({"tags": UNKNOWN, "tags_all": UNKNOWN})],
    ];
    assert_plans(&policy, &rows);
}
