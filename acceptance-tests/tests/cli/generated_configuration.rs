//! Import and `terraform query` of richly configured resources, and the configuration that Terraform generates.

use std::collections::{BTreeMap, BTreeSet};

use acceptance_tests::harness::{Action, Tool};
use acceptance_tests::scenarios::assert_printed_imports_work;
use acceptance_tests::{Estate, Simulator, Workspace};
use serde_json::{Value, json};

/// Creates the whole estate, and gives its IDs by address.
fn populate(azure: &Simulator) -> BTreeMap<String, String> {
    let mut tf = azure.workspace();
    tf.estate(&Estate::whole()).apply_leaving_a_diff();
    tf.ids()
}

fn importing(azure: &Simulator, ids: &BTreeMap<String, String>) -> Workspace {
    let mut tf = azure.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).imports(ids.iter().map(|(address, id)| (address, format!("id = {id:?}"))));
    tf
}

#[track_caller]
fn assert_imports_without_a_change(tf: &Workspace, count: usize) {
    tf.plan().assert_empty().run.assert_no_warnings();
    tf.apply().writes.assert_none();
    assert_eq!(tf.instances().len(), count);
}

#[test]
fn the_configuration_generated_for_an_import_changes_nothing() {
    let azure = Simulator::start_for_estate();
    let ids = populate(&azure);
    for cli in [Tool::TERRAFORM_1_15, Tool::TERRAFORM_1_5, Tool::OPENTOFU_1_11] {
        let mut tf = importing(&azure, &ids);
        tf.use_cli(cli).run(&["plan", "-json", "-generate-config-out=generated.tf"]).assert_success();
        let generated = tf.read("generated.tf");
        for setting in ["api.example.com", "\"Root\"", "Be kind.", "203.0.113.0/24", "/keys/bus/", "\"zones\""] {
            assert!(generated.contains(setting), "{cli:?} left out {setting}:\n{generated}");
        }
        assert_imports_without_a_change(&tf, ids.len());
    }
}

#[test]
fn an_import_under_the_original_configuration_lacks_only_what_azure_never_returns() {
    let azure = Simulator::start_for_estate();
    let mut tf = importing(&azure, &populate(&azure));
    let plan = tf.estate(&Estate::whole().without(|line| line == "  timeouts {")).plan();
    let service = plan.assert_only("azfix_api_management.rich", Action::Update);
    let is_expected = |line: &String| {
        ["certificate.", "hostname_configuration.", "custom_properties"].iter().any(|it| line.starts_with(it))
    };
    assert!(service.differences().iter().all(is_expected), "{service}");
    tf.apply().writes.assert_are(&["PATCH service/*"]);
}

#[test]
fn the_printed_import_block_works_for_every_type_under_azurerms_name() {
    let azure = Simulator::start_for_estate();
    let estate = Estate::minimal().as_azurerm().served_by_azfix();
    let mut owner = azure.workspace();
    owner.estate(&estate).apply_leaving_a_diff();
    assert_printed_imports_work(&owner, azure.workspace(), &estate);
}

/// A workspace with a `list` block for each type, and `arguments` in each.
fn querying<'a>(azure: &Simulator, types: impl IntoIterator<Item = &'a str>, arguments: &str) -> Workspace {
    let block = |name| format!("list \"{name}\" \"all\" {{\nprovider = azfix\n{arguments}\n}}\n");
    let mut tf = azure.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).file("all.tfquery.hcl", &types.into_iter().map(block).collect::<String>());
    tf
}

/// `type name` for each object that the query finds, in order of the alphabet.
#[track_caller]
fn found(tf: &Workspace, arguments: &[&str]) -> Vec<String> {
    let run = tf.run(&[&["query", "-json"], arguments].concat()).assert_success();
    run.writes.assert_none();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let describe = |it: &Value| format!("{} {}", text(&it["resource_type"]), text(&it["identity"]["name"]));
    let mut found: Vec<_> =
        run.messages().iter().filter_map(|it| it.get("list_resource_found")).map(describe).collect();
    found.sort();
    found
}

#[test]
fn a_query_finds_every_type_across_pages_and_generates_its_configuration() {
    let azure = Simulator::start_for_estate();
    let mut ids = populate(&azure);
    azure.behave(|behaviour| (behaviour.page_size, behaviour.empty_first_page) = (1, true));
    ids.insert("azfix_eventhub_namespace.target".into(), azure.prerequisites().target_id.clone());
    ids.insert("azfix_eventhub_namespace.other".into(), azure.prerequisites().other_target_id.clone());
    let objects = ids.iter().filter_map(|(address, id)| Some((address.split('.').next()?, id.rsplit('/').next()?)));
    let objects: BTreeSet<_> = objects.collect();
    let types: BTreeSet<_> = objects.iter().map(|(kind, _)| *kind).collect();
    assert_eq!(types.len(), 8);

    let tf = querying(&azure, types, "");
    let expected: Vec<_> = objects.iter().map(|(kind, name)| format!("{kind} {name}")).collect();
    assert_eq!(found(&tf, &["-generate-config-out=generated.tf"]), expected);
    assert_imports_without_a_change(&tf, expected.len());
}

#[test]
fn a_query_keeps_to_its_group_its_subscription_and_its_limit() {
    let azure = Simulator::start_with(|behaviour| behaviour.page_size = 1);
    let group = azure.prerequisites().resource_group_id.replace(&azure.prerequisites().resource_group_name, "other");
    azure.put(&group, json!({"location": "westeurope"}));
    let namespace = json!({"location": "westeurope", "sku": {"name": "Basic"}});
    azure.put(&format!("{group}/providers/Microsoft.EventHub/namespaces/elsewhere"), namespace);
    let query = |arguments: &str| found(&querying(&azure, ["azfix_eventhub_namespace"], arguments), &[]);

    assert_eq!(query("").len(), 3);
    assert_eq!(query("limit = 2").len(), 2);
    assert_eq!(query("config { resource_group_name = \"other\" }"), ["azfix_eventhub_namespace elsewhere"]);
    let empty = acceptance_tests::simulator::OTHER_SUBSCRIPTION_ID;
    assert_eq!(query(&format!("config {{ subscription_id = {empty:?} }}")), [""; 0]);
}
