//! The rich fixtures under azurerm alone and under `exec`: neither can tell who made the plan or wrote the state.

use std::collections::BTreeSet;
use std::thread;

use acceptance_tests::declare::{api_management, event_hubs, service_bus};
use acceptance_tests::harness::{Plan, Tool};
use acceptance_tests::{Estate, Simulator, Workspace};
use base64::prelude::*;
use serde_json::{Value, json};

use crate::exec::support::differences;

const DATA_SOURCES: [(&str, &str); 5] = [
    ("private_endpoint_connection", "private_endpoint"),
    ("traffic_manager_profile", "traffic_manager_profile"),
    ("eventhub_namespace", "eventhub_namespace"),
    ("servicebus_namespace", "servicebus_namespace"),
    ("api_management", "api_management"),
];

/// Azure makes these up, or gives them out in the order in which creates arrive.
const ARBITRARY: [&str; 7] = [
    "_key",
    "_connection_string",
    "principal_id",
    "network_interface.0.",
    "ip_addresses.0",
    "private_ip_address",
    "endpoint.minimal.attributes.priority",
];

/// The deliberate exceptions that these fixtures meet. `docs/guides/exec.md` lists them.
fn is_exception(difference: &str) -> bool {
    let (path, values) = difference.split_once(": ").unwrap();
    let plain = values.to_lowercase().replace(' ', "");
    let is_spelling = plain.split_once("\"/\"").is_some_and(|(a, b)| a.trim_matches('"') == b.trim_matches('"'));
    // azurerm takes Azure's spelling of these, where azfix keeps the configuration's.
    let is_respelled =
        ["rule.0.subnet_id", "rules.0.subnet_id", "endpoint_location"].iter().any(|it| path.ends_with(it));
    // azurerm declares these tags, and never sets them.
    let is_never_set = path.starts_with("data.azurerm_servicebus_namespace.") && path.ends_with(".tags");
    // In a tier that lacks the block, until azurerm's first refresh.
    let is_lacking = difference.ends_with(".tenant_access: null / []");
    (is_spelling && is_respelled) || is_never_set || is_lacking
}

fn unexcused(mut differences: Vec<String>) -> Vec<String> {
    differences.retain(|difference| !is_exception(difference));
    differences
}

fn data_sources() -> String {
    let block = |(source, resource): (&str, &str), label: &str| {
        format!(
            "data \"azurerm_{source}\" \"{label}\" {{\nname = azurerm_{resource}.{label}.name\n\
             resource_group_name = var.resource_group_name\ndepends_on = [azurerm_{resource}.{label}]\n}}\n"
        )
    };
    let region = "data \"azurerm_traffic_manager_geographical_location\" \"europe\" { name = \"Europe\" }\n";
    DATA_SOURCES.into_iter().flat_map(|it| [block(it, "minimal"), block(it, "rich")]).collect::<String>() + region
}

/// The tiers that lack some of the computed blocks, which the fixtures leave out.
fn other_tiers() -> String {
    let basic = [event_hubs("basic-hubs"), service_bus("basic-bus")].map(|it| it.with("sku = \"Basic\""));
    let services = [("serverless", "Consumption_0"), ("v2", "StandardV2_1")]
        .map(|(label, tier)| api_management(label).with(&format!("sku_name = {tier:?}")));
    [basic, services].concat().concat().replace("azfix_", "azurerm_")
}

fn folder(azure: &Simulator) -> Workspace {
    let mut tf = azure.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).mirror_azurerm().estate(&Estate::for_azurerm_4());
    tf.file("data.tf", &data_sources()).file("tiers.tf", &other_tiers()).init();
    tf
}

fn apply(tf: &Workspace, options: &[&str]) {
    tf.run(&[&["apply", "-json", "-auto-approve", "-parallelism=30"], options].concat()).assert_success();
}

/// Each instance as state has it. Of private state, what azurerm keeps there.
fn instances(tf: &Workspace) -> Value {
    let readable = |(address, mut instance): (String, Value)| {
        let private = BASE64_STANDARD.decode(instance["private"].as_str().unwrap_or_default()).unwrap();
        let mut private: Value = serde_json::from_slice(&private).unwrap_or(json!({}));
        private.as_object_mut().unwrap().retain(|key, _| !key.starts_with("azfix") && key != "schema_version");
        instance["private"] = private;
        // Terraform lists them in no fixed order.
        instance["sensitive_attributes"].as_array_mut().unwrap().sort_by_key(Value::to_string);
        (address, instance)
    };
    tf.instances().into_iter().map(readable).collect()
}

/// Asserts that the plan changes nothing, and gives what its refresh has changed.
#[track_caller]
fn drift(plan: &Plan) -> Vec<String> {
    let in_one = |drift: &Value| {
        differences(drift["address"].as_str().unwrap(), &drift["change"]["before"], &drift["change"]["after"])
    };
    plan.assert_empty().json["resource_drift"].as_array().into_iter().flatten().flat_map(in_one).collect()
}

/// Asserts that the plan under `exec` has azurerm's actions, and its value wherever both know one. Gives the arguments
/// that only azurerm knows.
#[track_caller]
fn assert_plans_alike(tf: &mut Workspace) -> BTreeSet<String> {
    let [theirs, ours] = [tf.without_exec().plan(), tf.with_exec().plan()];
    ours.run.assert_no_warnings();
    let (mut found, mut unknown) = (Vec::new(), BTreeSet::new());
    for their in &theirs.changes {
        let our = ours.assert_action(&their.address, their.action);
        let known = differences(&their.address, &their.after, &our.after).into_iter();
        found.extend(known.filter(|line| !line.ends_with("on one side only")));
        let names = our.unknowns.iter().filter(|path| !their.is_unknown(path));
        unknown.extend(names.filter_map(|path| path.rsplit('.').next()).map(str::to_owned));
    }
    assert_eq!(unexcused(found), [""; 0]);
    unknown
}

/// The estate without the optional arguments that both providers remove in place.
fn with_arguments_removed() -> Estate {
    let names = "tags path interval_in_seconds timeout_in_seconds expected_status_code_ranges traffic_view_enabled \
                 geo_mappings weight custom_header auto_inflate_enabled maximum_throughput_units min_api_version \
                 trusted_service_access_enabled trusted_services_allowed ip_rules gateway_disabled text";
    Estate::for_azurerm_4()
        .without(|line| names.split(' ').any(|name| line.trim_start().starts_with(&format!("{name} "))))
}

/// The state that azurerm has once it has created the estate.
fn made_by_azurerm() -> Value {
    let azure = Simulator::start_for_estate();
    let mut tf = folder(&azure);
    apply(&tf, &[]);
    let made = instances(&tf);
    let plan = tf.with_exec().plan();
    assert_eq!(drift(&plan), [""; 0]);
    plan.run.assert_no_warnings();

    // azurerm's first refresh turns its own nulls into empty collections.
    apply(tf.without_exec(), &["-refresh-only"]);
    let theirs = instances(&tf);
    apply(tf.with_exec(), &[]);
    assert_eq!(unexcused(differences("", &theirs, &instances(&tf))), [""; 0]);

    assert_plans_alike(tf.estate(&with_arguments_removed()));
    tf.apply();
    made
}

fn made_under_exec() -> Value {
    let azure = Simulator::start_for_estate();
    let mut tf = folder(&azure);
    let lock_file = tf.read(".terraform.lock.hcl");
    for is_5 in [true, false] {
        assert_eq!(Vec::from_iter(assert_plans_alike(tf.azurerm_5_mode(is_5))), ["premium_messaging_partitions"]);
    }
    apply(tf.with_exec(), &[]);
    let ours = instances(&tf);
    tf.assert_settled();
    assert_eq!(tf.read(".terraform.lock.hcl"), lock_file);

    let mut refreshed = unexcused(drift(&tf.without_exec().plan()));
    refreshed.retain(|line| !line.ends_with(": null / []") && !line.ends_with(": null / {}"));
    assert_eq!(refreshed, [""; 0]);
    let shown = tf.run(&["show", "-json"]).assert_success().messages().remove(0);
    assert_eq!(shown["values"]["root_module"]["resources"].as_array().unwrap().len(), tf.instances().len());
    ours
}

#[test]
#[ignore = "needs azurerm"]
fn plans_and_state_have_the_keys_and_values_that_azurerm_gives() {
    let (theirs, ours) = thread::scope(|scope| {
        let (theirs, ours) = (scope.spawn(made_by_azurerm), scope.spawn(made_under_exec));
        (theirs.join(), ours.join())
    });
    let mut found = unexcused(differences("", &theirs.unwrap(), &ours.unwrap()));
    let is_arbitrary = |line: &str| ARBITRARY.iter().any(|it| line.split(':').next().unwrap().contains(it));
    found.retain(|line| !is_arbitrary(line) || line.contains("null") || line.contains("\"\""));
    assert_eq!(found, [""; 0]);
}

#[test]
#[ignore = "needs azurerm"]
fn the_schema_is_azurerms_own() {
    let azure = Simulator::start();
    let mut tf = crate::exec::support::initialized(&azure, Tool::TERRAFORM_1_15, &[]);
    let ours = tf.run(&["providers", "schema", "-json"]).assert_success().stdout;
    let theirs = tf.without_exec().run(&["providers", "schema", "-json"]).assert_success().stdout;
    assert!(theirs.contains(r#""write_only":true"#));
    assert!(ours == theirs, "the schemas differ");
}
