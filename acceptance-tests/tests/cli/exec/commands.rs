//! The CLI's other commands, options and language features.

use std::fs;

use acceptance_tests::Estate;
use acceptance_tests::declare::{private_endpoint, profile};
use acceptance_tests::harness::{AZURERM_BLOCK, Tool};
use acceptance_tests::simulator::CLIENT_SECRET;
use serde_json::json;

use crate::exec::support::{CLIENT, address, declare, initialized, simulator};

#[test]
#[ignore = "needs azurerm"]
fn chdir_a_data_folder_a_plugin_cache_and_relative_paths_work_and_so_does_a_damaged_schema_cache() {
    let azure = simulator();
    let mut tf = azure.workspace();
    let cache = tf.file("../cache/.keep", "").path("../cache");
    tf.use_cli(Tool::TERRAFORM_1_15).mirror_azurerm().with_exec().unset_env("ARM_CLIENT_SECRET");
    tf.env("TF_DATA_DIR", "data").env("TF_PLUGIN_CACHE_DIR", cache);
    let block = format!("provider \"azurerm\" {{\n{AZURERM_BLOCK}\nclient_secret_file_path = \"secret\"\n}}\n");
    let resources = profile("web").to_string().replace("azfix_", "azurerm_");
    let config = [tf.read("variables.tf"), block, resources, CLIENT.into()].concat();
    tf.file("prod/main.tf", &config).file("prod/secret", CLIENT_SECRET);
    tf.run(&["-chdir=prod", "init"]).assert_success();
    tf.run(&["-chdir=prod", "apply", "-json", "-auto-approve"]).assert_success().writes.only("PUT", "*");

    let schema = tf.path("prod/data/azfix/registry.terraform.io/hashicorp/azurerm/schema");
    let whole = fs::read(&schema).unwrap();
    fs::write(&schema, &whole[..whole.len() / 2]).unwrap();
    let plans = [(); 2].map(|()| tf.start(&["-chdir=prod", "plan", "-json", "-lock=false", "-detailed-exitcode"]));
    plans.into_iter().for_each(|plan| drop(plan.wait().assert_success()));
    let shown = tf.run(&["-chdir=prod", "show", "-json"]).assert_success();
    assert!(shown.stdout.contains("web-sim") && !shown.log.contains("Started azurerm"), "{}", shown.log);

    // The CLI checks no constraint on a provider that is reattached.
    let required = "terraform {\nrequired_providers {\nazurerm = { version = \">= 4.0\" }\n}\n}";
    tf.file("prod/calls.tf", "module \"a\" { source = \"./a\" }").file("prod/a/main.tf", required);
    tf.run(&["-chdir=prod", "get"]).assert_success();
    let refused = tf.file("prod/a/main.tf", &required.replace("4.0", "4.80")).run(&["-chdir=prod", "apply"]);
    assert!(!refused.succeeded() && refused.stderr.contains("module in `a` requires \">= 4.80\""), "{refused}");

    // A warm cache does not vouch for a package that the lock file no longer has.
    let lock_file = tf.read("prod/.terraform.lock.hcl").replace("h1:", "h1:A");
    let refused = tf.file("prod/.terraform.lock.hcl", &lock_file).run(&["-chdir=prod", "plan"]);
    assert!(!refused.succeeded() && refused.stderr.contains("matches no hash"), "{refused}");
}

#[test]
#[ignore = "needs azurerm"]
fn a_saved_plan_is_applied_by_whichever_provider_the_apply_runs_under() {
    let (azure, endpoint) = (simulator(), private_endpoint("db").and("custom_network_interface_name = \"own\""));
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&endpoint]);
    let (save, apply) = (["plan", "-json", "-out=saved"], ["apply", "-json", "saved"]);
    tf.run(&save).assert_success();
    tf.without_exec().run(&apply).assert_success().writes.assert_are(&["PUT privateEndpoints/*"]);

    // azfix plans an update, where azurerm would replace.
    declare(tf.with_exec(), &[&private_endpoint("db").tags("a = 0")]).run(&save).assert_success();
    let refused = tf.without_exec().run(&apply);
    refused.assert_error(&["inconsistent final plan"]);
    refused.writes.assert_none();

    declare(tf.with_exec(), &[&endpoint.tags("a = 1")]).run(&save).assert_success();
    tf.without_exec().run(&apply).assert_success().writes.assert_are(&["PUT privateEndpoints/*"]);
    declare(&mut tf, &[&endpoint.tags("a = 2")]).run(&save).assert_success();
    tf.with_exec().run(&apply).assert_success().writes.assert_are(&["PATCH tags/default"]);
}

#[test]
#[ignore = "needs azurerm"]
fn an_import_generates_configuration_that_azurerm_too_plans_empty() {
    let azure = simulator();
    let mut made = azure.workspace();
    made.use_cli(Tool::TERRAFORM_1_15).estate(&Estate::minimal()).apply_leaving_a_diff();
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[]);
    let import = |(address, id): (String, String)| {
        let identity = &made.instances()[&address]["identity"];
        let named = if address.ends_with(".child") { format!("identity = {identity}") } else { format!("id = {id:?}") };
        (address.replace("azfix_", "azurerm_"), named)
    };
    tf.imports(made.ids().into_iter().map(import));
    tf.plan_with(&["-generate-config-out=generated.tf"]).assert_empty();
    tf.run(&["apply", "-json", "saved.tfplan"]).assert_success().writes.assert_none();
    assert_eq!(tf.instances().len(), made.instances().len());
    assert_eq!(tf.state("azurerm_api_management.minimal")["sign_in"], json!([{"enabled": false}]));
    tf.without_exec().assert_settled();
}

#[test]
#[ignore = "needs azurerm"]
fn a_resource_moves_from_azfix_as_a_provider_of_its_own() {
    let (azure, endpoint) = (simulator(), private_endpoint("db"));
    let mut own = azure.workspace();
    own.declare([&endpoint]).apply_leaving_a_diff();
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&endpoint]);
    let overridden = format!("dev_overrides {{\n\"terraform.local/azfix/azfix\" = {:?}\n}}", own.path("../plugins"));
    let settings = tf.read("../mirror.tfrc").replacen('{', &format!("{{\n{overridden}"), 1);
    tf.file("../mirror.tfrc", &settings).file("terraform.tfstate", &own.read("terraform.tfstate"));
    let moved = format!("moved {{\nfrom = {}\nto = {}\n}}", &*endpoint, address(&endpoint));
    tf.file("moved.tf", &moved).apply_leaving_a_diff().writes.assert_none();
    assert_eq!(tf.id(&address(&endpoint)), own.id(&endpoint));
}

#[test]
#[ignore = "needs azurerm"]
fn query_functions_write_only_arguments_and_ephemeral_resources_reach_azurerm() {
    let azure = simulator();
    let config = r#"
        variable "password" {
          ephemeral = true
          default   = "Write-only-1"
        }
        resource "azurerm_mssql_server" "db" {
          name                                    = "db"
          resource_group_name                     = var.resource_group_name
          location                                = var.location
          version                                 = "12.0"
          administrator_login                     = "someone"
          administrator_login_password_wo         = var.password
          administrator_login_password_wo_version = 1
        }
        output "subnet" { value = provider::azurerm::parse_resource_id(var.subnet_id).resource_name }"#;
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[]);
    // A provider's functions need its entry.
    let entry = "terraform {\nrequired_providers {\nazurerm = { source = \"hashicorp/azurerm\" }\n}\n}";
    let plan = tf.file("providers_override.tf", entry).config(config).plan();
    assert_eq!(plan.change("azurerm_mssql_server.db").after["administrator_login_password_wo"], json!(null));
    assert_eq!(plan.json["output_changes"]["subnet"]["after"], "endpoints");

    let list = "list \"azurerm_public_ip\" \"all\" { provider = azurerm }";
    let found = tf.file("all.tfquery.hcl", list).run(&["query", "-json"]).assert_success().messages();
    assert_eq!(found.iter().filter(|message| message["type"] == "list_resource_found").count(), 2);

    // The simulator has no vault's data plane, so this ends at azurerm's look for the vault.
    let vault = azure.id("Microsoft.KeyVault/vaults/absent");
    let secret = format!("ephemeral \"azurerm_key_vault_secret\" \"a\" {{\nname = \"a\"\nkey_vault_id = {vault:?}\n}}");
    let run = tf.config(secret).try_plan();
    run.assert_error_on("ephemeral.azurerm_key_vault_secret.a", &["absent"]);
    assert_eq!(run.requests.only("GET", &vault).status, 404);
}

#[test]
#[ignore = "needs azurerm"]
fn terraform_test_runs_with_real_and_mocked_providers_and_gathers_no_processes() {
    let (azure, web) = (simulator(), profile("web"));
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&web]);
    let run = |name: &str, fqdn: &str| {
        let check = format!("condition = endswith({}.fqdn, \"{fqdn}\")\nerror_message = \"no\"", address(&web));
        format!("run \"{name}\" {{\nassert {{\n{check}\n}}\n}}\n")
    };
    let unset = format!("assert {{\ncondition = {}.max_return == null\nerror_message = \"set\"\n}}", address(&web));
    tf.file("planned.tftest.hcl", &format!("run \"planned\" {{\ncommand = plan\n{unset}\n}}"));
    let mock = "mock_provider \"azurerm\" {\nmock_resource \"azurerm_traffic_manager_profile\" {\n\
                defaults = { fqdn = \"mocked\" }\n}\n}\n";
    tf.file("mocked.tftest.hcl", &format!("{mock}{}", run("mocked", "mocked")));
    tf.file("real.tftest.hcl", &["first", "second"].map(|name| run(name, ".trafficmanager.net")).concat());

    let test = tf.run(&["test", "-no-color"]).assert_success();
    assert!(test.stdout.contains("4 passed"), "{}", test.stdout);
    test.writes.assert_are(&["PUT trafficManagerProfiles/*", "DELETE trafficManagerProfiles/*"]);
    let [started, retired] = ["Started azurerm", "Retiring azurerm"].map(|words| test.log.matches(words).count());
    assert!(started > 2 && retired == started - 1, "{started} were started, and {retired} retired");
}
