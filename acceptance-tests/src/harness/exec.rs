//! A workspace as the user of `exec` has it: azurerm installed by `init`, and no word of azfix.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{Running, Tool, Workspace};

/// What is inside a provider block of azurerm 4 that registers nothing.
pub const AZURERM_BLOCK: &str = "features {}\nresource_provider_registrations = \"none\"";

impl Workspace {
    /// Lets `init` install azurerm 4 under either CLI, from a mirror, and declares it in `azurerm.tf`.
    pub fn mirror_azurerm(&mut self) -> &mut Self {
        let (azurerm, mirror) = (Tool::AZURERM_4, self.path("../mirror"));
        let package = azurerm.path().with_file_name("");
        let platform = package.file_name().expect("the package's folder is named for its platform");
        for host in ["registry.terraform.io", "registry.opentofu.org"] {
            let release = mirror.join(host).join("hashicorp/azurerm").join(azurerm.version);
            fs::create_dir_all(&release).and_then(|()| symlink(&package, release.join(platform))).expect("no mirror");
        }
        let settings = format!("provider_installation {{\nfilesystem_mirror {{\npath = {}\n}}\n}}\n", json!(mirror));
        let settings_file = self.file("../mirror.tfrc", &settings).path("../mirror.tfrc");
        self.env("TF_CLI_CONFIG_FILE", settings_file).azurerm_5_mode(false);
        self.without_azfix().file("azurerm.tf", &format!("provider \"azurerm\" {{\n{AZURERM_BLOCK}\n}}\n"))
    }

    #[track_caller]
    pub fn init(&mut self) -> &mut Self {
        self.run(&["init", "-no-color"]).assert_success();
        self
    }

    /// Runs commands under `exec` from now on.
    pub fn with_exec(&mut self) -> &mut Self {
        self.with_exec_options(&[])
    }

    pub fn with_exec_options(&mut self, options: &[&str]) -> &mut Self {
        self.exec = Some(options.iter().map(ToString::to_string).collect());
        self
    }

    pub fn without_exec(&mut self) -> &mut Self {
        self.exec = None;
        self
    }

    /// Puts a program on `PATH`, under its own name.
    pub fn on_path(&mut self, program: &Path) -> &mut Self {
        let link = self.path("../home").join(program.file_name().expect("a program has a name"));
        symlink(program, link).expect("no link");
        self
    }

    /// Starts a line of shell, as a step of a pipeline is started.
    pub fn start_shell(&self, line: &str) -> Running {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-ec", line]);
        self.start_here(shell)
    }
}
