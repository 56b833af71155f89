//! One scenario for each fix that `exec` gives to azurerm's own types. They inject no fault: each sets up what is
//! reported to provoke its fault in Azure, and `tests/cli/exec/forwarded/` has the faults themselves.

use serde_json::json;

use crate::declare::private_endpoint;
use crate::harness::AZURERM_BLOCK;
use crate::scenarios::{Cost, Scenario};
use crate::{Context, Workspace};

pub const ALL: [Scenario; 5] = [
    Scenario { name: "busy-parent", cost: Cost::Cheap, run: busy_parent },
    Scenario { name: "side-by-side", cost: Cost::Cheap, run: side_by_side },
    Scenario { name: "no-orphans", cost: Cost::Cheap, run: no_orphans },
    Scenario { name: "tags-alone", cost: Cost::Cheap, run: tags_alone },
    Scenario { name: "ignore-tags", cost: Cost::Cheap, run: ignore_tags },
];

/// Each provider block has an azurerm of its own, so azurerm's lock on the network does not keep these apart.
fn busy_parent(cx: &Context) {
    let other = format!(
        "provider \"azurerm\" {{\nalias = \"other\"\ndisable_correlation_request_id = true\n{AZURERM_BLOCK}\n}}\n"
    );
    let tf = under_exec(cx, &[other, subnet(21, ""), subnet(22, "provider = azurerm.other")].concat());
    tf.apply_leaving_a_diff();
    assert_succeeded(cx, &tf);
}

fn side_by_side(cx: &Context) {
    let endpoint = private_endpoint("beside").and("subnet_id = azurerm_subnet.n23.id").to_string();
    let association = r#"
        resource "azurerm_subnet_route_table_association" "it" {
          subnet_id      = azurerm_subnet.n23.id
          route_table_id = azurerm_route_table.it.id
        }
    "#;
    let rest = [subnet(23, ""), subnet(24, ""), route_table("beside", "")].concat();
    let tf = under_exec(cx, &(endpoint.replace("azfix_", "azurerm_") + association + &rest));
    tf.apply_leaving_a_diff();
    assert_succeeded(cx, &tf);
    tf.run(&["destroy", "-auto-approve", "-target=azurerm_private_endpoint.beside"]).assert_success();
}

/// A new identity's first read is reported to be a 404 at times. The prerequisites' identity is someone else's.
fn no_orphans(cx: &Context) {
    let identities = r#"
        resource "azurerm_user_assigned_identity" "it" {
          for_each            = toset([for n in range(10) : "new${n}"])
          name                = each.key
          location            = var.location
          resource_group_name = var.resource_group_name
        }
        resource "azurerm_user_assigned_identity" "taken" {
          name                = basename(var.identity_id)
          location            = var.location
          resource_group_name = var.resource_group_name
        }
    "#;
    let tf = under_exec(cx, identities);
    let run = tf.try_apply();
    run.assert_error_on("azurerm_user_assigned_identity.taken", &["already exists"]);
    assert_eq!((run.errors.len(), tf.instances().len()), (1, 10), "{run}");
    assert!(!tf.has("azurerm_user_assigned_identity.taken"));
}

fn tags_alone(cx: &Context) {
    let mut tf = under_exec(cx, &route_table("tagged", r#"tags = { team = "red", old = "yes" }"#));
    tf.apply_leaving_a_diff();
    let run = tf.config(route_table("tagged", r#"tags = { team = "blue" }"#)).apply_leaving_a_diff();
    run.writes.assert_are(&["PATCH routeTables/*"]);
    assert_eq!(cx.arm.get(&tf.id(ROUTE_TABLE))["tags"], json!({"team": "blue"}));
    tf.without_exec().assert_settled();
}

fn ignore_tags(cx: &Context) {
    let mut tf = under_exec(cx, &route_table("shared", r#"tags = { team = "red" }"#));
    tf.env("AZFIX_IGNORE_TAGS_KEYS", "owner").apply_leaving_a_diff();
    let id = tf.id(ROUTE_TABLE);
    cx.arm.patch(&id, json!({"tags": {"team": "red", "owner": "policy"}}));
    tf.assert_settled();

    // More than tags change, so azurerm sends its PUT.
    tf.config(route_table("shared", "tags = { team = \"blue\" }\nbgp_route_propagation_enabled = false"));
    tf.apply_leaving_a_diff();
    assert_eq!(cx.arm.get(&id)["tags"], json!({"team": "blue", "owner": "policy"}));
}

/// Most of these objects are free, and azurerm waits 10 s after each delete, so they go with the group.
fn under_exec(cx: &Context, configuration: &str) -> Workspace {
    let mut tf = cx.workspace();
    tf.keep_objects().mirror_azurerm().with_exec().config(configuration).init();
    tf
}

fn assert_succeeded(cx: &Context, tf: &Workspace) {
    for address in tf.instances().keys() {
        assert_eq!(cx.arm.get(&tf.id(address))["properties"]["provisioningState"], "Succeeded", "{address}");
    }
}

fn subnet(number: u8, more: &str) -> String {
    format!(
        r#"resource "azurerm_subnet" "n{number}" {{
             name                 = "forwarded{number}"
             resource_group_name  = var.resource_group_name
             virtual_network_name = basename(var.virtual_network_id)
             address_prefixes     = ["10.0.{number}.0/24"]
             {more}
           }}
        "#
    )
}

const ROUTE_TABLE: &str = "azurerm_route_table.it";

fn route_table(name: &str, more: &str) -> String {
    format!(
        r#"resource "azurerm_route_table" "it" {{
             name                = "{name}"
             location            = var.location
             resource_group_name = var.resource_group_name
             {more}
           }}
        "#
    )
}
