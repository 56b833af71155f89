//! A Terraform working directory, and the commands that scenarios run in it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::context::Subscription;
use super::process::{is_interrupted, isolation};
use super::{Plan, Run, Running, Tool, tools};
use crate::Prerequisites;
use crate::simulator::CLOUD_NAME;

const AZFIX: &str = "terraform.local/azfix/azfix";
const AZURERM: &str = "registry.terraform.io/hashicorp/azurerm";

/// The configuration is `main.tf`. The harness adds `providers.tf`, and a variable for each of the [`Prerequisites`].
///
/// Providers come from development overrides, so there is no `init`. Against the simulator, each command runs in
/// [`isolation`].
pub struct Workspace {
    root: TempDir,
    subscription: Subscription,
    cli: PathBuf,
    /// azfix, if not the debug build.
    binary: Option<PathBuf>,
    /// The provider blocks, where there are such providers.
    azfix: Option<String>,
    azurerm: Option<(Tool, String)>,
    environment: BTreeMap<String, String>,
    variables: Value,
    keeps_objects: bool,
    /// The options of `exec`, if commands run under it.
    pub(super) exec: Option<Vec<String>>,
}

/// Setting up.
impl Workspace {
    pub(super) fn new(subscription: Subscription, prerequisites: &Prerequisites) -> Self {
        // Beside the provider's binary, which can then be linked instead of copied.
        let parent = tools::target_dir().join("workspaces");
        let root =
            fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(parent)).expect("no workspace directory");
        for directory in ["config", "home", "plugins"] {
            fs::create_dir(root.path().join(directory)).expect("no workspace directory");
        }
        let mut workspace = Self {
            root,
            subscription,
            cli: tools::cli(),
            binary: None,
            azfix: Some("provider \"azfix\" {}".into()),
            azurerm: None,
            environment: BTreeMap::new(),
            variables: json!({}),
            keeps_objects: false,
            exec: None,
        };
        workspace.environment = workspace.base_environment();
        let mut declarations = String::new();
        for (name, value) in prerequisites.variables() {
            declarations += &format!("variable \"{name}\" {{ type = string }}\n");
            workspace.env(&format!("TF_VAR_{name}"), &value);
        }
        workspace.file("variables.tf", &declarations);
        workspace
    }

    fn base_environment(&self) -> BTreeMap<String, String> {
        let mut variables = BTreeMap::from_iter(match &self.subscription {
            Subscription::Simulated(simulator) => {
                [isolation(&self.root.path().join("home")), simulator.environment()].concat()
            }
            Subscription::Sandbox(environment) => environment.clone(),
        });
        let own = [
            ("TF_CLI_CONFIG_FILE", &*self.root.path().join("cli.tfrc").to_string_lossy().into_owned()),
            ("TF_IN_AUTOMATION", "1"),
            ("TF_INPUT", "0"),
            ("TF_LOG_PROVIDER", "DEBUG"),
            ("CHECKPOINT_DISABLE", "1"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        variables.extend(own);
        variables
    }

    /// Leaves the objects in a sandbox when the workspace is dropped.
    pub fn keep_objects(&mut self) -> &mut Self {
        self.keeps_objects = true;
        self
    }

    /// Runs this CLI from now on. Where nothing can fetch it, the one on `PATH` has to do.
    pub fn use_cli(&mut self, cli: Tool) -> &mut Self {
        if tools::installer().is_some() {
            self.cli = cli.path();
        }
        self
    }

    /// Runs this build of azfix.
    pub fn use_provider(&mut self, binary: &Path) -> &mut Self {
        self.binary = Some(binary.into());
        self
    }

    /// Adds the real azurerm, with a provider block that registers nothing.
    pub fn use_azurerm(&mut self, version: Tool) -> &mut Self {
        let registration = match version {
            Tool::AZURERM_4 => "resource_provider_registrations = \"none\"".into(),
            // Older versions pick a cloud from the metadata by name, and otherwise ignore the metadata.
            _ => format!("skip_provider_registration = true\nenvironment = \"{CLOUD_NAME}\""),
        };
        self.azurerm = Some((version, format!("provider \"azurerm\" {{\nfeatures {{}}\n{registration}\n}}")));
        self.azurerm_5_mode(false)
    }

    /// Turns on or off the code of azurerm 5.0, which the build of 4.74 holds. Either way enhanced validation is off,
    /// as it asks Azure for lists at each start: 4 needs a variable for that, which 5 refuses.
    pub fn azurerm_5_mode(&mut self, is_on: bool) -> &mut Self {
        const VALIDATION: &str = "ARM_PROVIDER_ENHANCED_VALIDATION";
        self.env("ARM_FIVEPOINTZERO_BETA", is_on.to_string());
        if is_on { self.unset_env(VALIDATION) } else { self.env(VALIDATION, "false") }
    }

    /// Leaves azfix out, so that it is not even built.
    pub fn without_azfix(&mut self) -> &mut Self {
        self.azfix = None;
        self
    }

    /// Sets what is inside `provider "azfix" { ... }`. Aliased blocks go in the configuration.
    pub fn provider(&mut self, body: &str) -> &mut Self {
        self.azfix = Some(format!("provider \"azfix\" {{\n{body}\n}}"));
        self
    }

    /// Replaces `main.tf`.
    pub fn config(&mut self, hcl: impl AsRef<str>) -> &mut Self {
        self.file("main.tf", hcl.as_ref())
    }

    /// Takes the configuration and variables of a folder in `examples/`.
    pub fn example(&mut self, name: &str) -> &mut Self {
        for file in ["main.tf", "variables.tf"] {
            let path = tools::repository().join("examples").join(name).join(file);
            self.file(file, &fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())));
        }
        self
    }

    /// Sets a variable that the configuration declares.
    pub fn var(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.variables[name] = value.into();
        self.file("terraform.tfvars.json", &self.variables.to_string())
    }

    pub fn env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.environment.insert(name.into(), value.as_ref().to_string_lossy().into());
        self
    }

    pub fn unset_env(&mut self, name: &str) -> &mut Self {
        self.environment.remove(name);
        self
    }

    /// Writes a file beside the configuration, such as `terraform.tfstate`.
    pub fn file(&mut self, name: &str, content: &str) -> &mut Self {
        write(&self.path(name), content);
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("the workspace's {name}: {error}"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("config").join(name)
    }
}

/// Commands. Those named `try_` give the outcome, whatever it is; the others assert success.
impl Workspace {
    pub fn try_validate(&self) -> Run {
        self.run(&["validate", "-json"])
    }

    pub fn try_plan(&self) -> Run {
        self.run(&["plan", "-json"])
    }

    #[track_caller]
    pub fn plan(&self) -> Plan {
        self.plan_with(&[])
    }

    /// Plans with further arguments, such as `-refresh=false`. The plan is saved as `saved.tfplan`.
    #[track_caller]
    pub fn plan_with(&self, arguments: &[&str]) -> Plan {
        let run = self.run(&[&["plan", "-json", "-out=saved.tfplan"], arguments].concat()).assert_success();
        run.writes.assert_none();
        let shown = self.run(&["show", "-json", "saved.tfplan"]).assert_success();
        Plan::new(run, shown.messages().pop().expect("`show -json` printed no JSON"))
    }

    /// Applies, then asserts that the next plan is empty.
    #[track_caller]
    pub fn apply(&self) -> Run {
        let run = self.apply_leaving_a_diff();
        self.assert_settled();
        run
    }

    /// Applies without checking the next plan.
    #[track_caller]
    pub fn apply_leaving_a_diff(&self) -> Run {
        self.try_apply().assert_success()
    }

    pub fn try_apply(&self) -> Run {
        self.start_apply().wait()
    }

    /// Applies in the background. Follow a successful one with [`assert_settled`](Self::assert_settled).
    pub fn start_apply(&self) -> Running {
        self.start(&["apply", "-json", "-auto-approve"])
    }

    /// Asserts that a plan succeeds, writes nothing and changes nothing, outputs included. It is quicker than `plan`.
    #[track_caller]
    pub fn assert_settled(&self) -> Run {
        let run = self.run(&["plan", "-json", "-detailed-exitcode"]);
        if run.exit_code == Some(2) {
            let plan = self.plan();
            panic!("expected an empty plan, but it is:\n{plan}with the outputs {}", plan.json["output_changes"]);
        }
        run.writes.assert_none();
        run.assert_success()
    }

    pub fn try_destroy(&self) -> Run {
        self.run(&["apply", "-destroy", "-json", "-auto-approve"])
    }

    #[track_caller]
    pub fn destroy(&self) -> Run {
        self.try_destroy().assert_success()
    }

    /// The `import` command. For `import` blocks, put them in the configuration and apply.
    #[track_caller]
    pub fn import(&self, address: &str, id: &str) -> Run {
        self.run(&["import", "-no-color", address, id]).assert_success()
    }

    /// Any command, to its end.
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.start(arguments).wait()
    }

    /// Any command, in the background.
    pub fn start(&self, arguments: &[&str]) -> Running {
        let mut command = Command::new(&self.cli);
        if let Some(options) = &self.exec {
            command = Command::new(self.binary.clone().unwrap_or_else(tools::provider));
            command.arg("exec").args(options).arg("--").arg(&self.cli);
        }
        command.args(arguments);
        self.start_here(command)
    }

    /// Starts any program in the folder, and in the environment, that the CLI gets.
    pub(super) fn start_here(&self, mut command: Command) -> Running {
        self.write_providers();
        command.current_dir(self.path("")).env_clear().envs(&self.environment);
        Running::start(command, self.subscription.clone())
    }

    fn write_providers(&self) {
        let mut providers = Vec::new();
        if let Some(block) = &self.azfix {
            // A link of its own keeps the binary the same while someone rebuilds it.
            let plugins = self.root.path().join("plugins");
            let (built, own) =
                (self.binary.clone().unwrap_or_else(tools::provider), plugins.join(tools::provider_file_name()));
            if !own.exists() && fs::hard_link(&built, &own).is_err() {
                fs::copy(&built, &own).expect("the provider could not be copied");
            }
            providers.push(("azfix", AZFIX, plugins, block));
        }
        if let Some((version, block)) = &self.azurerm {
            providers.push(("azurerm", AZURERM, version.path().with_file_name(""), block));
        }
        let (mut required, mut blocks, mut overrides) = (String::new(), String::new(), String::new());
        for (name, source, directory, block) in providers {
            required += &format!("{name} = {{ source = \"{source}\" }}\n");
            blocks += &format!("{block}\n");
            overrides += &format!("\"{source}\" = {}\n", json!(directory));
        }
        write(&self.path("providers.tf"), &format!("terraform {{\nrequired_providers {{\n{required}}}\n}}\n{blocks}"));
        write(
            &self.root.path().join("cli.tfrc"),
            &format!("provider_installation {{\ndev_overrides {{\n{overrides}}}\n}}\n"),
        );
    }
}

/// Scenarios share a sandbox's resource group, so each one's objects go with its workspace.
impl Drop for Workspace {
    fn drop(&mut self) {
        let destroys = matches!(self.subscription, Subscription::Sandbox(_)) && !self.keeps_objects;
        if destroys && !is_interrupted() && !self.instances().is_empty() {
            let run = self.try_destroy();
            if !run.succeeded() {
                eprintln!("A workspace's objects are left for the resource group's deletion: {run}");
            }
        }
    }
}

fn write(path: &Path, content: &str) {
    // An unchanged file is left alone, since a command in the background may be reading it.
    if fs::read_to_string(path).ok().as_deref() != Some(content) {
        let parent = path.parent().map_or(Ok(()), fs::create_dir_all);
        parent.and_then(|()| fs::write(path, content)).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
}
