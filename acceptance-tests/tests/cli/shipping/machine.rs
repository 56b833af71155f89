//! A user's machine: an empty home outside the checkout, no network, and a simulator for Azure.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use acceptance_tests::Simulator;
use acceptance_tests::harness::{isolation, tools};
use tempfile::TempDir;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Machine {
    pub azure: Simulator,
    home: TempDir,
}

impl Machine {
    /// One with a copy of an example in `project/`.
    pub fn new() -> Self {
        let machine = Self { azure: Simulator::start(), home: tempfile::tempdir().unwrap() };
        fs::create_dir(machine.path("project")).unwrap();
        for name in ["main.tf", "providers.tf", "variables.tf"] {
            let source = tools::repository().join("examples/traffic-manager-endpoints").join(name);
            fs::copy(source, machine.path("project").join(name)).unwrap();
        }
        machine
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// The one zip in `release/`.
    pub fn release_zip(&self) -> PathBuf {
        let mut files = fs::read_dir(self.path("release")).unwrap().flatten().map(|entry| entry.path());
        files.find(|path| path.extension().is_some_and(|extension| extension == "zip")).unwrap()
    }

    /// A command in `project/`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let variables = self.azure.prerequisites().variables().into_iter();
        let mut command = Command::new(program);
        command.current_dir(self.path("project")).env_clear().envs(isolation(self.home.path()));
        command.envs(self.azure.environment()).envs(variables.map(|(name, value)| (format!("TF_VAR_{name}"), value)));
        command
    }

    pub fn terraform(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(tools::cli());
        command.args(arguments).args(["-no-color", "-input=false"]);
        command
    }

    #[track_caller]
    pub fn install(&self, executable: &Path) -> String {
        succeeds(self.command(executable).arg("install"))
    }

    #[track_caller]
    pub fn assert_init_works(&self) {
        let output = succeeds(&mut self.terraform(&["init"]));
        assert!(output.contains(&format!("Installed terraform.local/azfix/azfix v{VERSION}")), "{output}");
    }
}

/// A CLI configuration with a network mirror, which is on a port that refuses everything: `init` fails if it is asked.
pub fn methods(own: &str, exclusion: &str) -> String {
    format!("provider_installation {{\n{own}\nnetwork_mirror {{\nurl = \"https://127.0.0.1:0/\"\n{exclusion}\n}}\n}}\n")
}

/// The same with the two passages that end what `install` has printed.
pub fn printed_methods(printed: &str) -> String {
    let indented: Vec<_> = printed.split("\n\n").filter(|paragraph| paragraph.starts_with("  ")).collect();
    let [_, own, exclusion] = indented[..] else { panic!("no advice in:\n{printed}") };
    methods(own, exclusion)
}

/// Gives all that it printed.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    ends(command, true)
}

#[track_caller]
pub fn fails(command: &mut Command) -> String {
    ends(command, false)
}

#[track_caller]
fn ends(command: &mut Command, well: bool) -> String {
    let program = command.get_program().to_owned();
    let output = command.output().unwrap_or_else(|error| panic!("{program:?} did not start: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() == well, "{program:?} ended with {}:\n{text}", output.status);
    text
}
