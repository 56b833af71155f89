//! A module that nobody edits, under a provider alias: made by azurerm, failing there, fixed under `exec`, and back.

use serde_json::json;

use super::simulator;
use crate::harness::{AZURERM_BLOCK, Tool};
use crate::simulator::OTHER_SUBSCRIPTION_ID;
use crate::tasks::Check;

pub const CHECKS: &[Check] = &[
    ("exec/terraform", || module(Tool::TERRAFORM_1_15, "Terraform", false)),
    ("exec/opentofu", || module(Tool::OPENTOFU_1_11, "OpenTofu", false)),
    ("exec/azurerm-5", || module(Tool::TERRAFORM_1_15, "Terraform", true)),
];

const ENDPOINT: &str = "module.cache.azurerm_private_endpoint.this";

fn root() -> String {
    format!(
        r#"variable "team" {{ default = "red" }}

        provider "azurerm" {{
          alias           = "spoke"
          subscription_id = "{OTHER_SUBSCRIPTION_ID}"
          {AZURERM_BLOCK}
        }}

        module "cache" {{
          source              = "./module"
          providers           = {{ azurerm = azurerm.spoke }}
          resource_group_name = "spoke"
          location            = var.location
          redis_id            = var.redis_id
          tags                = {{ team = var.team }}
        }}

        output "address" {{ value = module.cache.address }}"#
    )
}

fn module(cli: Tool, cli_name: &str, is_5: bool) -> String {
    let azure = simulator();
    let group = format!("/subscriptions/{OTHER_SUBSCRIPTION_ID}/resourceGroups/spoke");
    azure.put(&group, json!({"location": azure.prerequisites().location}));
    let mut tf = azure.workspace();
    tf.use_cli(cli).mirror_azurerm().azurerm_5_mode(is_5).config(root());
    tf.file("module/main.tf", include_str!("../../../fixtures/module/main.tf")).init().apply_leaving_a_diff();
    let (lock_file, id) = (tf.read(".terraform.lock.hcl"), tf.id(ENDPOINT));
    assert!(id.starts_with(&group), "{id} is not in the alias's subscription");

    azure.geo_replicate();
    let failed = tf.var("team", "blue").try_apply();
    failed.assert_error_on(ENDPOINT, &["This cache is geo replicated"]);

    let fixed = tf.with_exec().apply();
    fixed.writes.assert_are(&["PATCH tags/default"]);
    assert_eq!(azure.get(&id)["tags"], json!({"team": "blue"}));

    tf.without_exec().assert_settled();
    tf.run(&["show", "-json"]).assert_success();
    assert_eq!(tf.read(".terraform.lock.hcl"), lock_file);
    let mode = if is_5 { " in its 5.0 mode" } else { "" };
    format!(
        "Under {cli_name} {}, azurerm 4.74.0{mode} makes a module under an alias, and fails to edit its endpoint's \
         tag:\n{}\
         The same apply under `exec`:\n{}\
         Without `exec` again, azurerm's plan is empty. The module and the lock file are as they were.",
        cli.version, failed.writes, fixed.writes
    )
}
