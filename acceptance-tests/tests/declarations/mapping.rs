//! Examples of mapping between state and ARM's JSON. A row names only what differs from the plain widget.

use std::collections::BTreeSet;

use azfix::mapping::{self, Edit, Scope};
use azfix::schema::{Update, tags::Policy};
use azfix::value::Json;
use serde_json::json;

use super::widget::{UNKNOWN, differences, live, state, widget};

/// The write that takes state from `prior` to `planned` where Azure has `stored`. azfix has applied `alarm`.
fn write(how: Update, [prior, planned, stored]: [&Json; 3]) -> Option<Json> {
    let (widget, live) = (widget(), live(stored));
    let edit = Edit::update(&widget, &state(prior), &state(planned), &BTreeSet::from(["alarm".to_owned()]));
    mapping::update(&edit, &live, None, &live.body, how, &Policy::default())
}

/// Each row has the prior state, the plan, what Azure has, and the body of the PATCH or null for none.
#[track_caller]
fn assert_patches(rows: &[[Json; 4]]) {
    for [prior, planned, stored, body] in rows {
        let expected = (!body.is_null()).then(|| body.clone());
        let actual = write(Update::Patch { together: &[] }, [prior, planned, stored]);
        assert_eq!(actual, expected, "from {prior} to {planned}, over {stored}");
    }
}

/// Each row has the prior state, what Azure has, and what a read changes in state.
#[track_caller]
fn assert_reads(scope: Scope, rows: &[[Json; 3]]) {
    for [prior, stored, expected] in rows {
        let read = mapping::read_resource(&widget(), &live(stored), &state(prior), scope, &Policy::default());
        assert_eq!(differences(&state(prior), &read), *expected, "{stored} over {prior}");
    }
}

fn properties(members: Json) -> Json {
    json!({"properties": members})
}

#[test]
fn a_read_shows_drift_and_keeps_the_prior_spelling_and_order() {
    let (a, b) = (json!({"name": "a", "port": 1}), json!({"name": "b", "port": 2}));
    let rows = [
        [json!({}), json!({}), json!({})],
        [json!({}), properties(json!({"size": 3})), json!({"size": 3})],
        [json!({"note": "ours"}), json!({}), json!({"note": ""})],
        [json!({}), json!({"location": "WEST"}), json!({})],
        [json!({"rule": [a, b]}), properties(json!({"rules": [b, a]})), json!({})],
        [json!({"rule": [b]}), properties(json!({"rules": [a, b]})), json!({"rule": [b, a]})],
    ];
    assert_reads(Scope::Managed, &rows);
}

#[test]
fn a_read_keeps_the_prior_value_where_azures_makes_no_sense_or_does_not_count() {
    let rows = [
        [json!({"size": 2}), properties(json!({"size": "large"})), json!({})],
        [json!({"zonal": true}), properties(json!({"zonal": false})), json!({})],
    ];
    assert_reads(Scope::Managed, &rows);
}

#[test]
fn an_undeclared_block_that_is_managed_by_choice_is_read_only_by_an_import() {
    let stored = properties(json!({"alarm": {"enabled": true}}));
    assert_reads(Scope::Managed, &[[json!({}), stored.clone(), json!({})]]);
    assert_reads(Scope::Everything, &[[json!({}), stored, json!({"alarm": [{"enabled": true}]})]]);
}

#[test]
fn a_create_sends_what_is_set_and_nothing_that_is_unknown_or_computed() {
    let widget = widget();
    let planned = state(&json!({"size": 2, "slot": UNKNOWN, "zonal": true, "tags_all": {"team": "red"}}));
    let body = mapping::create_body(&Edit::create(&widget, &planned), &live(&json!({})), &Policy::default());
    assert_eq!(body, json!({"location": "west", "tags": {"team": "red"}, "properties": {"size": 2, "zonal": true}}));
}

#[test]
fn a_patch_has_what_the_plan_changes_and_azure_lacks() {
    let (larger, noted) = (json!({"size": 2}), json!({"note": "text"}));
    let rows = [
        [json!({}), larger.clone(), json!({}), properties(larger.clone())],
        // Azure has it already.
        [json!({}), larger.clone(), properties(larger.clone()), json!(null)],
        // Drift since the plan is not ours to undo.
        [json!({}), larger.clone(), properties(noted.clone()), properties(larger)],
        [noted.clone(), json!({}), properties(noted), properties(json!({"note": null}))],
    ];
    assert_patches(&rows);
}

#[test]
fn an_item_that_stays_keeps_what_azfix_does_not_model() {
    let [prior, planned] = [1, 2].map(|port| json!({"rule": [{"name": "a", "port": port}]}));
    let [stored, sent] = [1, 2].map(|port| properties(json!({"rules": [{"name": "a", "port": port, "novelty": 1}]})));
    assert_patches(&[[prior, planned, stored, sent]]);
}

#[test]
fn a_block_that_leaves_is_reset_only_if_azfix_applied_it() {
    let on = json!({"enabled": true});
    let reset = properties(json!({"alarm": {"enabled": false}}));
    let rows = [
        [json!({"alarm": [on]}), json!({}), properties(json!({"alarm": on})), reset],
        [json!({"seal": [on]}), json!({}), properties(json!({"seal": on})), json!(null)],
    ];
    assert_patches(&rows);
}

#[test]
fn a_write_takes_the_tags_along_and_keeps_one_that_the_plan_never_saw() {
    let prior = json!({"tags_all": {"team": "red", "stage": "test"}});
    let planned = json!({"size": 2, "tags_all": {"team": "blue"}});
    let stored = json!({"tags": {"team": "red", "stage": "test", "owner": "policy"}});
    let sent = json!({"tags": {"team": "blue", "owner": "policy"}, "properties": {"size": 2}});
    assert_patches(&[[prior, planned, stored, sent]]);
}

#[test]
fn a_put_repeats_all_that_azure_has_but_what_is_cleared_or_must_be_left_out() {
    let stored = properties(json!({"note": "old", "novelty": 1}));
    let put = write(Update::Put { without: &["properties/address"] }, [&json!({"note": "old"}), &json!({}), &stored]);
    let body = put.unwrap();
    assert_eq!(body["location"], "west");
    assert_eq!(body["properties"], json!({"size": 1, "slot": 7, "zonal": false, "serial": "S1", "novelty": 1}));
}

#[test]
fn the_result_is_the_plan_with_its_unknowns_filled_in() {
    let planned = state(&json!({"size": 2, "address": UNKNOWN}));
    let actual = state(&json!({"size": 2, "address": "10.0.0.2", "note": "drift"}));
    let result = mapping::resolve(&widget().fields, &planned, &actual);
    assert_eq!(differences(&planned, &result), json!({"address": "10.0.0.2"}));
}

#[test]
fn only_an_argument_that_was_written_can_be_reported_as_not_stored() {
    let widget = widget();
    let edit = Edit::update(&widget, &state(&json!({})), &state(&json!({"size": 2})), &BTreeSet::new());
    let rows = [
        (json!({"size": 2}), vec![]),
        (json!({"size": 2, "note": "drift"}), vec![]),
        (json!({"size": 4}), vec!["size"]),
    ];
    for (actual, expected) in rows {
        let unstored = mapping::unstored(&edit, &state(&actual));
        assert_eq!(unstored.iter().map(|it| it.path.to_string()).collect::<Vec<_>>(), expected, "{actual}");
    }
}
