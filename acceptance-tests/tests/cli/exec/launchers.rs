//! The real CLI behind a link or a launcher, as a pipeline starts it.

use std::fs::File;
use std::io::Read;

use acceptance_tests::declare::{event_hubs, profile};
use acceptance_tests::harness::{Run, Tool, tools};
use acceptance_tests::{Simulator, Workspace};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::json;

use crate::exec::support::{declare, simulator};

const EXEC: &str = "terraform-provider-azfix exec";

const IDENTITY: &str = r#"
    variable "text" { default = "" }
    resource "azurerm_user_assigned_identity" "forwarded" {
      name                = "forwarded"
      location            = var.location
      resource_group_name = var.resource_group_name
      tags                = { text = var.text }
    }"#;

/// A folder with a subfolder `env`, which has a profile, a namespace and a forwarded identity.
fn pipeline(azure: &Simulator, cli: Tool) -> Workspace {
    let mut tf = azure.workspace();
    tf.mirror_azurerm().on_path(&cli.path()).on_path(&tools::provider());
    declare(&mut tf, &[&profile("web"), &event_hubs("hubs"), &IDENTITY]);
    let config = ["main.tf", "variables.tf", "azurerm.tf"].map(|name| tf.read(name)).concat();
    tf.config("").file("azurerm.tf", "").file("env/main.tf", &config);
    tf
}

/// Whether azfix has created the profile, and the namespace.
fn made_by_azfix(run: &Run) -> [bool; 2] {
    let agent = |pattern| run.writes.only("PUT", pattern).header("user-agent").unwrap().contains("azfix");
    ["trafficManagerProfiles/*", "namespaces/*"].map(agent)
}

#[track_caller]
fn assert_refused(run: &Run, words: &str) {
    let said = run.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(!run.succeeded() && said.contains(words) && run.requests.is_empty(), "expected {words:?}, but {run}");
}

#[test]
#[ignore = "needs azurerm"]
fn terragrunt_initializes_and_applies_every_unit_through_azfix() {
    let azure = simulator();
    let mut tf = pipeline(&azure, Tool::OPENTOFU_1_11);
    tf.on_path(&Tool::TERRAGRUNT.path()).file("env/terragrunt.hcl", "");
    // A unit with no use for azurerm.
    tf.file("plain/terragrunt.hcl", "").file("plain/main.tf", "output \"plain\" { value = \"applied\" }");
    let line = format!("{EXEC} -- terragrunt run --all --non-interactive --no-color -- apply");
    let run = tf.start_shell(&line).wait().assert_success();
    assert_eq!(made_by_azfix(&run), [true, true]);
    assert!(run.stdout.contains("plain = \"applied\""), "{}", run.stdout);
}

#[test]
#[ignore = "needs azurerm"]
fn a_launcher_goes_through_azfix_or_fails_before_any_request() {
    for (cli, name) in [(Tool::TERRAFORM_1_15, "terraform"), (Tool::OPENTOFU_1_11, "tofu")] {
        let azure = simulator();
        let mut tf = pipeline(&azure, cli);
        let (apply, nice) = ("-chdir=env apply -auto-approve -no-color", which::which("nice").unwrap());
        let launch = |tf: &Workspace, line: &str| tf.start_shell(&format!("{EXEC} -- nice {line}")).wait();
        tf.on_path(&nice);
        assert_refused(&launch(&tf, &format!("{name} {apply}")), &format!("Run `{name} init` there first"));
        launch(&tf, &format!("{name} -chdir=env init")).assert_success();
        let by_path = format!("'{}' {apply}", cli.path().display());
        assert_refused(&launch(&tf, &by_path), "`nice` has started the CLI without looking it up on PATH");

        // No socket's path can be as long as this.
        let temporary = tf.file(&format!("{}/.keep", "t".repeat(85)), "").path(&"t".repeat(85));
        tf.env("TMPDIR", temporary).env("AZFIX_ONLY", "azurerm_eventhub_namespace");
        let run = launch(&tf, &format!(r#"{name} {apply} -var "text=$(printf 'caf\351')""#)).assert_success();
        assert_eq!((made_by_azfix(&run), &*run.stderr), ([false, true], ""));
        assert_eq!(run.writes.only("PUT", "userAssignedIdentities/*").body["tags"], json!({"text": "caf\u{fffd}"}));

        tf.env("AZFIX_EXCEPT", "azurerm_subnets");
        assert_refused(&launch(&tf, &format!("{name} {apply}")), "names \"azurerm_subnets\", and this azurerm has no");
    }
}

#[test]
#[ignore = "needs azurerm"]
fn a_link_serves_a_plan_and_tells_only_a_terminal() {
    let azure = simulator();
    let mut tf = pipeline(&azure, Tool::TERRAFORM_1_15);
    let links = tf.file("links/.keep", "").path("links");
    std::os::unix::fs::symlink(tools::provider(), links.join("terraform")).unwrap();
    tf.env("PATH", std::env::join_paths([links, tf.path("../home")]).unwrap());

    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let terminal = ptsname(&screen, []).unwrap().into_string().unwrap();
    // Like a remote run, `validate` configures no provider here.
    let steps = format!(
        "cd env; terraform init >/dev/null
         {{ terraform validate; terraform plan -out=saved; }} >/dev/null 2>{terminal}
         terraform show -json saved 2>&1
         terraform apply saved >/dev/null"
    );
    let run = tf.start_shell(&steps).wait().assert_success();
    assert_eq!((made_by_azfix(&run), &*run.stderr), ([true, true], ""));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()["applyable"], true);

    let mut shown = String::new();
    // On Linux the read ends in an error, once no process has the terminal open.
    let _ = File::from(screen).read_to_string(&mut shown);
    assert_eq!(shown, format!("azfix {} runs with azurerm 4.74.0.\r\n", env!("CARGO_PKG_VERSION")));
}
