//! State that azurerm or any release of azfix wrote still opens whole, and plans no change.

use acceptance_tests::harness::{Plan, Tool};
use acceptance_tests::sample::Sample;
use acceptance_tests::{Simulator, Workspace};
use serde_json::{Value, json};

fn samples(writer: &str) -> Vec<Sample> {
    let samples: Vec<_> = Sample::all().into_iter().filter(|sample| sample.name.starts_with(writer)).collect();
    assert!(!samples.is_empty(), "there is no sample of {writer}; add one with `cargo state-sample`");
    samples
}

/// A workspace whose simulator holds the objects that the sample describes, and whose state is the sample's.
fn open(sample: &Sample) -> Workspace {
    println!("Opening {}", sample.name);
    let azure = Simulator::start_for_estate();
    azure.workspace().estate(&sample.estate().as_azfix()).apply_leaving_a_diff();
    let mut tf = azure.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).estate(&sample.estate().served_by_azfix()).adopt_state(&sample.state());
    tf
}

/// Without a refresh, what the plan starts from is what the provider made of the stored state.
#[track_caller]
fn assert_opened_whole(tf: &Workspace, plan: &Plan, type_prefix: &str) {
    let mut lost = Vec::new();
    for (address, instance) in tf.instances() {
        let address = address.replace("azurerm_", type_prefix);
        find_losses(&address, &instance["attributes"], &plan.change(&address).before, &mut lost);
    }
    assert!(lost.is_empty(), "values were lost:\n{}", lost.join("\n"));
}

fn find_losses(path: &str, stored: &Value, opened: &Value, lost: &mut Vec<String>) {
    match stored {
        Value::Object(members) => {
            members.iter().for_each(|(name, it)| find_losses(&format!("{path}.{name}"), it, &opened[name], lost));
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(n, it)| find_losses(&format!("{path}.{n}"), it, &opened[n], lost));
        }
        _ if stored.is_null() || stored == "" || stored == opened => {}
        _ => lost.push(format!("  {path}: {stored} -> {opened}")),
    }
}

#[track_caller]
fn assert_opens(tf: &Workspace, type_prefix: &str) {
    assert_opened_whole(tf, &tf.plan_with(&["-refresh=false"]), type_prefix);
    tf.plan().assert_empty().run.assert_no_warnings();
}

#[test]
fn this_release_has_a_sample() {
    samples(concat!("azfix-", env!("CARGO_PKG_VERSION")));
}

#[test]
fn state_from_every_release_of_azfix_opens() {
    for sample in samples("azfix-") {
        let mut tf = open(&sample);
        assert_opens(&tf, "azfix_");

        // Only private state tells that azfix applied this block, which makes its removal an error.
        let without_key = sample.estate().without(|line| line == "  customer_managed_key {");
        tf.estate(&without_key).try_plan().assert_error(&["customer_managed_key", "cannot be removed"]);
    }
}

#[test]
fn state_from_azurerm_opens_under_either_type_name() {
    for sample in [samples("azurerm-3."), samples("azurerm-4.")].into_iter().flatten() {
        let mut tf = open(&sample);
        assert_opens(&tf, "azurerm_");
        assert_opens(tf.estate(&sample.estate().as_azfix().moved_from(&sample.estate())), "azfix_");
    }
}

#[test]
fn each_kind_of_work_that_0_2_1_left_pending_is_finished() {
    let sample = Sample { name: "unfinished-0.2.1".into() };
    let azure = Simulator::start_for_estate();
    azure.load(sample.objects());
    let mut tf = azure.workspace();
    tf.estate(&sample.estate()).file("terraform.tfstate", &sample.state());
    assert_opened_whole(&tf, &tf.plan_with(&["-refresh=false"]), "azfix_");

    tf.apply_leaving_a_diff();
    tf.assert_settled().assert_no_warnings();
    let tls =
        "/customProperties/Microsoft.WindowsAzure.ApiManagement.Gateway.Security.Ciphers.TLS_RSA_WITH_AES_128_CBC_SHA";
    let finished = [
        ("servicebus_namespace.stopped", "/networkRuleSets/default", "/defaultAction", json!("Deny")),
        ("servicebus_namespace.refused", "", "/provisioningState", json!("Succeeded")),
        ("eventhub_namespace.failed", "", "/provisioningState", json!("Succeeded")),
        ("private_endpoint.no-dns", "/privateDnsZoneGroups/dns", "/provisioningState", json!("Succeeded")),
        ("private_endpoint.host", "", "/provisioningState", json!("Succeeded")),
        ("api_management.samples", "/portalsettings/signup", "/enabled", json!(false)),
        ("api_management.restored", "", "/hostnameConfigurations/1/hostName", json!("api.example.com")),
        ("api_management.open", "", "/publicNetworkAccess", json!("Disabled")),
        ("api_management.unchecked", "", tls, json!("False")),
        ("api_management.reset", "", "/customProperties/Some.Switch", json!("True")),
    ];
    for (address, child, member, expected) in finished {
        let object = azure.get(&(tf.id(&format!("azfix_{address}")) + child));
        assert_eq!(object["properties"].pointer(member), Some(&expected), "{address}");
    }
}
