//! Finds, fetches or builds the programs that scenarios run.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

/// A pinned package from conda-forge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tool {
    package: &'static str,
    pub version: &'static str,
    /// How the name of its executable begins.
    program: &'static str,
}

impl Tool {
    pub const TERRAFORM_1_5: Self = Self { package: "terraform", version: "1.5.7", program: "terraform" };
    pub const TERRAFORM_1_15: Self = Self { package: "terraform", version: "1.15.5", program: "terraform" };
    pub const OPENTOFU_1_11: Self = Self { package: "opentofu", version: "1.11.5", program: "tofu" };
    pub const TERRAGRUNT: Self = Self { package: "terragrunt", version: "1.0.6", program: "terragrunt" };
    pub const AZURERM_2: Self = Self::azurerm("2.20.0");
    pub const AZURERM_3: Self = Self::azurerm("3.51.0");
    pub const AZURERM_4: Self = Self::azurerm("4.74.0");

    const fn azurerm(version: &'static str) -> Self {
        Self { package: "terraform-provider-azurerm", version, program: "terraform-provider-azurerm" }
    }

    /// The executable, fetched into `target/tools` on first use.
    pub fn path(self) -> PathBuf {
        self.fetch().unwrap_or_else(|error| panic!("{error:#}"))
    }

    pub fn fetch(self) -> Result<PathBuf> {
        let Self { package, version, program } = self;
        let tools = target_dir().join("tools");
        let prefix = tools.join(format!("{package}-{version}"));
        let complete = prefix.join("complete");
        if !complete.exists() {
            fs::create_dir_all(&tools)?;
            // One fetch at a time, across threads and processes. Closing the file unlocks it.
            let lock = File::create(tools.join("lock"))?;
            lock.lock()?;
            if !complete.exists() {
                self.install(&prefix)?;
                File::create(complete)?;
            }
        }
        find_program(&prefix, program).with_context(|| format!("{} holds no {program}", prefix.display()))
    }

    fn install(self, prefix: &Path) -> Result<()> {
        let Self { package, version, .. } = self;
        let Some(installer) = installer() else {
            bail!("Install micromamba or conda, which is needed to fetch {package} {version}.");
        };
        if prefix.exists() {
            fs::remove_dir_all(prefix)?;
        }
        eprintln!("Fetching {package} {version} from conda-forge");
        let output = Command::new(installer)
            .args([
                "create",
                "--yes",
                "--quiet",
                "--no-deps",
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ])
            .arg(prefix)
            .arg(format!("{package}=={version}"))
            .output()?;
        ensure!(
            output.status.success(),
            "fetching {package} {version} failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    }
}

/// Packages differ in where they put their executable.
fn find_program(directory: &Path, program: &str) -> Option<PathBuf> {
    let entries = fs::read_dir(directory).ok()?.flatten().filter(|entry| entry.file_name() != "conda-meta");
    entries.map(|entry| entry.path()).find_map(|path| {
        let is_it = path.file_name()?.to_str()?.starts_with(program);
        if path.is_dir() { find_program(&path, program) } else { is_it.then_some(path) }
    })
}

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is a member of the workspace")
}

pub fn target_dir() -> PathBuf {
    repository().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// `AZFIX_CLI`, else `terraform` or `tofu` on `PATH`, else a fetched Terraform.
pub fn find_cli() -> Result<PathBuf> {
    if let Some(name) = std::env::var_os("AZFIX_CLI") {
        return which::which(&name).ok().with_context(|| format!("AZFIX_CLI names {name:?}, which is not a program."));
    }
    which::which("terraform").or_else(|_| which::which("tofu")).or_else(|_| {
        let advice = "Install Terraform or OpenTofu on PATH, or micromamba or conda so that one can be fetched.";
        ensure!(installer().is_some(), advice);
        Tool::TERRAFORM_1_15.fetch()
    })
}

pub fn cli() -> PathBuf {
    find_cli().unwrap_or_else(|error| panic!("{error:#}"))
}

pub(super) fn installer() -> Option<PathBuf> {
    which::which("micromamba").or_else(|_| which::which("conda")).ok()
}

/// `AZFIX_PROVIDER`, else the provider's debug binary, built once for this process.
pub fn provider() -> PathBuf {
    static BINARY: LazyLock<Result<PathBuf>> = LazyLock::new(|| match std::env::var_os("AZFIX_PROVIDER") {
        Some(path) => fs::canonicalize(path).context("AZFIX_PROVIDER does not name a file"),
        None => build(cargo().args(["build", "--workspace", "--bin", "terraform-provider-azfix"])),
    });
    BINARY.as_ref().unwrap_or_else(|error| panic!("{error:#}")).clone()
}

/// The program behind the cargo aliases, built once for this process.
pub fn tasks() -> PathBuf {
    static BINARY: LazyLock<Result<PathBuf>> =
        LazyLock::new(|| build(cargo().args(["build", "--workspace", "--example", "tasks"])));
    BINARY.as_ref().unwrap_or_else(|error| panic!("{error:#}")).clone()
}

pub fn provider_file_name() -> String {
    format!("terraform-provider-azfix{EXE_SUFFIX}")
}

/// A cargo command at the root of the repository that shares its build cache with the cargo that runs this.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(repository());
    // Build scripts watch these, so passing on the values set for this crate would rebuild dependencies.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Runs a `cargo build` of one executable, and gives its path. With `--workspace` it selects the same features as
/// `cargo test --workspace`, so nothing is compiled twice.
pub fn build(cargo: &mut Command) -> Result<PathBuf> {
    let output = cargo.arg("--message-format=json-render-diagnostics").output().context("cargo could not be run")?;
    ensure!(output.status.success(), "the build failed:\n{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    messages
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .last()
        .context("cargo built no executable")
}
