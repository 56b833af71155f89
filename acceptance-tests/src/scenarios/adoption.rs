//! Objects that exist already come into state, by import or by a move, and nothing is written to Azure.

use std::collections::BTreeMap;

use serde_json::json;

use crate::harness::Tool;
use crate::{Context, Estate, Workspace};

scenarios! {
    import_takes_an_id_in_any_case_or_an_identity: Cheap,
    api_management_is_imported_in_the_same_ways: Apim,
    a_create_that_meets_an_object_prints_the_import_block: Cheap,
    resources_move_between_their_two_type_names: Cheap,
    a_wrong_import_or_move_is_refused: Cheap,
}

/// The workspace that created the estate, and destroys it in a sandbox.
fn owner(cx: &Context, estate: &Estate) -> Workspace {
    let mut tf = cx.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).estate(estate).apply_leaving_a_diff();
    tf
}

/// A workspace with the same configuration and no state. It only plans, or fails to create, so it owns nothing.
fn newcomer(cx: &Context, estate: &Estate) -> Workspace {
    let mut tf = cx.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).estate(estate);
    tf
}

/// Asserts that the plan imports these objects, changes none, and keeps the letter case of each one's name.
#[track_caller]
fn assert_imports(tf: &Workspace, ids: &BTreeMap<String, String>) {
    let plan = tf.plan();
    plan.assert_empty().run.assert_no_warnings();
    for (address, id) in ids {
        let imported = plan.change(address).after["id"].as_str().unwrap_or_default();
        assert!(imported.eq_ignore_ascii_case(id), "{address} was imported as {imported}, not as {id}");
        assert_eq!(imported.rsplit_once("/providers/").unzip().1, id.rsplit_once("/providers/").unzip().1);
    }
}

fn import_in_every_way(cx: &Context, estate: &Estate) {
    let owner = owner(cx, estate);
    let (mut tf, ids) = (newcomer(cx, estate), owner.ids());
    for spell in [str::to_uppercase, str::to_lowercase] {
        assert_imports(tf.imports(ids.iter().map(|(address, id)| (address, format!("id = {:?}", spell(id))))), &ids);
    }
    assert_imports(tf.imports(ids.iter().map(|(address, id)| (address, identity(id)))), &ids);
}

/// The `identity` argument that names the same object as `id`.
fn identity(id: &str) -> String {
    let segments: Vec<_> = id.split('/').collect();
    let mut identity =
        json!({"subscription_id": segments[2], "resource_group_name": segments[4], "name": segments.last()});
    if id.contains("/trafficManagerProfiles/") && segments.len() > 9 {
        identity["profile_name"] = segments[8].into();
    }
    format!("identity = {identity}")
}

pub fn import_takes_an_id_in_any_case_or_an_identity(cx: &Context) {
    import_in_every_way(cx, &Estate::cheap("Import"));
}

pub fn api_management_is_imported_in_the_same_ways(cx: &Context) {
    import_in_every_way(cx, &Estate::minimal().only("api_management"));
}

pub fn a_create_that_meets_an_object_prints_the_import_block(cx: &Context) {
    let estate = Estate::cheap("exists");
    let owner = owner(cx, &estate);
    assert_printed_imports_work(&owner, newcomer(cx, &estate), &estate);
}

/// Has `tf` try to create each of the owner's objects, and pastes the `import` blocks that the errors give.
pub fn assert_printed_imports_work(owner: &Workspace, mut tf: Workspace, estate: &Estate) {
    let ids = owner.ids();
    // With IDs written out, no resource waits for one whose create fails.
    let unlinked =
        ids.iter().fold(estate.clone(), |it, (address, id)| it.replace(&format!("{address}.id"), &format!("{id:?}")));
    let run = tf.estate(&unlinked).try_apply();
    run.writes.assert_none();
    assert!(tf.instances().is_empty(), "an existing object was adopted: {run}");
    assert_eq!(run.errors.len(), ids.len(), "{run}");

    let mut pasted = String::new();
    for error in &run.errors {
        let block = error.detail.find("import {").map(|start| &error.detail[start..]);
        let block = block.and_then(|rest| rest.split_inclusive('}').next()).unwrap_or_else(|| panic!("{error}"));
        let name = error.address.rsplit('.').next().unwrap_or_default();
        pasted += &format!("{}\n", block.replace(".this\n", &format!(".{name}\n")));
    }
    assert_imports(tf.file("imports.tf", &pasted), &ids);
}

pub fn resources_move_between_their_two_type_names(cx: &Context) {
    for (cli, label) in [(Tool::TERRAFORM_1_15, "move"), (Tool::OPENTOFU_1_11, "tofu-move")] {
        let own = Estate::cheap(label);
        let borrowed = own.as_azurerm().served_by_azfix();
        let mut tf = cx.workspace();
        tf.use_cli(cli).estate(&borrowed).apply_leaving_a_diff();
        let before: Vec<_> = tf.ids().into_values().collect();
        for (from, to) in [(&borrowed, &own), (&own, &borrowed)] {
            tf.estate(&to.moved_from(from)).plan().assert_empty();
            tf.run(&["apply", "-json", "saved.tfplan"]).assert_success().writes.assert_none();
            assert!(to.addresses().iter().all(|address| tf.has(address)), "state has {:?}", tf.ids());
            assert_eq!(tf.ids().into_values().collect::<Vec<_>>(), before);
        }
    }
}

pub fn a_wrong_import_or_move_is_refused(cx: &Context) {
    let profiles = Estate::cheap("wrong").only("traffic_manager_profile");
    let mut tf = newcomer(cx, &profiles);
    let address = "azfix_traffic_manager_profile.minimal";
    let absent = cx.id("Microsoft.Network/trafficManagerProfiles/absent");
    let form = "Microsoft.Network/trafficManagerProfiles/";
    let cases = [
        ("id = \"minimal\"".to_owned(), vec![form, "\"minimal\""]),
        (format!("id = {:?}", cx.prerequisites.target_id), vec![form, "Microsoft.EventHub"]),
        (format!("id = \"{absent}/externalEndpoints/child\""), vec![form, "externalEndpoints/child"]),
        (format!("id = {absent:?}"), vec!["non-existent"]),
        (identity(&absent).replace("absent", "a/b"), vec!["Invalid identity", "`name`"]),
    ];
    for (argument, words) in cases {
        let run = tf.imports([(address, argument)]).try_plan();
        run.assert_error(&words);
        run.writes.assert_none();
    }

    let mut tf = owner(cx, &profiles);
    let before = tf.ids();
    let service_bus = Estate::cheap("wrong").only("servicebus_namespace");
    let run = tf.estate(&service_bus.moved_from(&profiles)).try_apply();
    run.assert_error(&["azfix_traffic_manager_profile", "azurerm_servicebus_namespace"]);
    run.writes.assert_none();
    assert_eq!(tf.ids(), before);
    tf.estate(&profiles).destroy();
}
