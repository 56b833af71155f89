//! azurerm's own versions of the four resources that are a part of another's object: their faults, and the switch.

use serde_json::json;

use super::switching::{Origin, moved_and_back, one_line_and_back, switch};
use super::{applied_by, simulator};
use crate::declare::{Declared, event_hubs, identity, private_endpoint};
use crate::harness::Tool;
use crate::simulator::{arm_error, nested_error};
use crate::tasks::Check;
use crate::{Estate, Simulator, Workspace};

pub const CHECKS: &[Check] = &[
    ("switch/companions-from-azurerm-4", from_azurerm_4),
    ("switch/companions-from-azfix", from_azfix),
    ("fault/association", association),
    ("fault/customer-managed-key", customer_managed_key),
];

const ASSOCIATION: &str = "private_endpoint_application_security_group_association";
const GROUP: &str = "Microsoft.Network/applicationSecurityGroups/web";

fn with_security_group() -> Simulator {
    let azure = simulator();
    azure.put(&azure.id(GROUP), json!({"location": azure.prerequisites().location}));
    azure
}

/// All but the custom domain. azurerm reads one only in a cloud that it has built in, since it needs the suffix of the
/// built-in host name and takes none from metadata.
fn from_azurerm_4() -> String {
    let estate = Estate::companions().without(|line| line.starts_with("resource \"azfix_api_management")).as_azurerm();
    let azure = with_security_group();
    let tf = applied_by(&azure, Tool::AZURERM_4, &estate);
    let origin = Origin { azure, azurerm: Tool::AZURERM_4, estate, state: tf.raw_state() };
    let text = origin.take(&[one_line_and_back, |origin| moved_and_back(origin, Tool::TERRAFORM_1_15, "Terraform")]);

    let association = format!("azurerm_{ASSOCIATION}.part");
    tf.run(&["apply", "-destroy", "-json", "-auto-approve", "-target", &association]).assert_success();
    let endpoint = origin.azure.get(&tf.id("azurerm_private_endpoint.host"));
    assert_eq!(endpoint["properties"]["applicationSecurityGroups"], json!([]));
    text
}

fn from_azfix() -> String {
    let (azure, estate) = (with_security_group(), Estate::companions().as_azurerm());
    let mut tf = azure.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).use_azurerm(Tool::AZURERM_4).estate(&estate.served_by_azfix());
    tf.apply_leaving_a_diff();
    switch(tf.env("TF_CLI_ARGS_plan", "-refresh=false"), &estate, "azurerm");
    switch(tf.unset_env("TF_CLI_ARGS_plan"), &estate.as_azfix().moved_from(&estate), "azfix");
    "azurerm 4.74.0 takes over all four from azfix, and hands them back by `moved`: empty plans. azurerm's own plan is \
     without\na refresh, since it cannot read a custom domain in the simulator's cloud."
        .into()
}

/// A workspace with both providers, in which azfix has made `host`.
fn beside(azure: &Simulator, host: &Declared) -> Workspace {
    let mut tf = azure.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).use_azurerm(Tool::AZURERM_4).declare([host]).apply_leaving_a_diff();
    tf
}

fn association() -> String {
    let after_one_error = |provider: &str| {
        let (azure, endpoint) = (with_security_group(), private_endpoint("db"));
        let mut tf = beside(&azure, &endpoint);
        let (id, group) = (tf.id(&endpoint), azure.id(GROUP));
        let arguments = format!("private_endpoint_id = {id:?}\napplication_security_group_id = {group:?}");
        tf.file("part.tf", &format!("resource \"{provider}_{ASSOCIATION}\" \"web\" {{\n{arguments}\n}}\n"));
        let busy = nested_error("RetryableError", "ReferencedResourceNotProvisioned", "The subnet is being updated.");
        azure.on("PUT", &id).times(1).fail_operation(busy);
        (tf.try_apply(), azure.get(&id)["properties"]["provisioningState"].take(), tf, azure)
    };
    let (theirs, state, tf, _azure) = after_one_error("azurerm");
    theirs.assert_error(&["RetryableError"]);
    assert_eq!(state, "Failed");
    tf.try_apply().assert_error(&["already exists"]);

    let (ours, state, tf, _azure) = after_one_error("azfix");
    ours.assert_success().writes.assert_are(&["PUT privateEndpoints/*"; 2]);
    assert_eq!(state, "Succeeded");
    tf.assert_settled();
    "One RetryableError in azurerm 4.74.0's association leaves azfix's endpoint Failed, and the next apply says\n\
     \"already exists\". With azfix's association, the same apply sends the PUT again and succeeds."
        .into()
}

fn customer_managed_key() -> String {
    assert!(accepts_access_keys_after("azurerm"), "expected azurerm's PUT to turn access keys back on");
    assert!(!accepts_access_keys_after("azfix"), "azfix's key has turned access keys back on");
    "azurerm 4.74.0's key repeats a PUT that it built before azfix's namespace turned access keys off, and they are\n\
     on again. With azfix's key they stay off."
        .into()
}

/// The key's write finds the namespace busy, and goes through once the namespace has turned access keys off.
fn accepts_access_keys_after(provider: &str) -> bool {
    let (azure, hubs) = (simulator(), event_hubs("hubs").and("sku = \"Premium\"").and(identity("SystemAssigned")));
    let mut of_namespace = beside(&azure, &hubs);
    let id = of_namespace.id(&hubs);
    let mut of_key = azure.workspace();
    let arguments =
        format!("eventhub_namespace_id = {id:?}\nkey_vault_key_ids = [\"https://vault.example.com/keys/one\"]");
    let key = format!("resource \"{provider}_eventhub_namespace_customer_managed_key\" \"one\" {{\n{arguments}\n}}\n");
    of_key.use_cli(Tool::TERRAFORM_1_15).use_azurerm(Tool::AZURERM_4).config(key);

    // The namespace's own write is a PATCH, which has to get through.
    let write = if provider == "azurerm" { azure.on("PUT", &id) } else { azure.on("PATCH", &id).times(1) };
    let busy = write.header("retry-after", "5").answer(429, arm_error("429", "Namespace provisioning in transition."));
    let apply = of_key.start_apply();
    busy.wait_until_hit();
    of_namespace.declare([hubs.and("local_authentication_enabled = false")]).apply_leaving_a_diff();
    busy.release();
    apply.wait().assert_success();

    let stored = azure.get(&id)["properties"].take();
    assert_eq!(stored["encryption"]["keyVaultProperties"][0]["keyName"], "one");
    stored["disableLocalAuth"] == false
}
