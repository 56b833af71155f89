//! `cargo release-files`: the files of a release, named as the Terraform and OpenTofu registries want them.
//!
//! Each run adds one platform's zip to a folder and sums up every zip in it. So each runner of a matrix builds its own,
//! and a last run with `--no-build` sums up and signs them all.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::harness::tools;

const NAME: &str = "terraform-provider-azfix";
/// The workspace has one version.
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Options {
    /// The Rust target to build for [default: this machine's]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Packs this executable instead of building one
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Builds without optimisation, which is quicker and only for trying the files
    #[arg(long, conflicts_with = "binary")]
    debug: bool,
    /// Only sums up the zips that are already in the folder
    #[arg(long, conflicts_with_all = ["target", "binary", "debug"])]
    no_build: bool,
    /// Signs the sums with this GPG key, whose passphrase may be in GPG_PASSPHRASE
    #[arg(long, value_name = "KEY")]
    sign: Option<String>,
    /// Refuses to go on unless this Git tag names the version in Cargo.toml
    #[arg(long)]
    tag: Option<String>,
    /// The folder for the files [default: target/release-files]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(tag) = &options.tag {
        ensure!(*tag == format!("v{VERSION}"), "the tag is {tag}, but Cargo.toml has the version {VERSION}");
    }
    let folder = options.out.clone().unwrap_or_else(|| tools::target_dir().join("release-files"));
    fs::create_dir_all(&folder).with_context(|| format!("{} cannot be made", folder.display()))?;
    if !options.no_build {
        let host = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        let platform = platform(options.target.as_ref().unwrap_or(&host))?;
        let binary = options.binary.clone().map_or_else(|| build(options, &platform), Ok)?;
        pack(&binary, &platform, &folder)?;
    }
    let sums = sum_up(&folder)?;
    let signature = folder.join(format!("{NAME}_{VERSION}_SHA256SUMS.sig"));
    // One from an earlier run is for other sums.
    if signature.exists() {
        fs::remove_file(&signature)?;
    }
    if let Some(key) = &options.sign {
        sign(&sums, &signature, key)?;
    }
    let state = if options.sign.is_some() { "signed" } else { "not signed" };
    print!("{} ({state}):\n{}", sums.display(), fs::read_to_string(&sums)?);
    Ok(())
}

/// Go's name for a Rust target, such as `darwin_arm64`.
fn platform(target: &str) -> Result<String> {
    let parts: Vec<_> = target.split('-').collect();
    let find = |names: &[(&str, &'static str)]| names.iter().find(|(rust, _)| parts.contains(rust)).map(|(_, go)| *go);
    let system = find(&[("linux", "linux"), ("darwin", "darwin"), ("macos", "darwin"), ("windows", "windows")]);
    match (system, find(&[("x86_64", "amd64"), ("aarch64", "arm64")])) {
        (Some(system), Some(processor)) => Ok(format!("{system}_{processor}")),
        _ => bail!("{target} is not a target for Linux, macOS or Windows on x86_64 or aarch64"),
    }
}

fn build(options: &Options, platform: &str) -> Result<PathBuf> {
    eprintln!("Building {NAME} {VERSION}, which takes a few minutes the first time");
    let mut cargo = tools::cargo();
    cargo.args(["rustc", "--locked", "--package", NAME, "--bin", NAME]).args((!options.debug).then_some("--release"));
    cargo.args(options.target.iter().flat_map(|target| ["--target", target]));
    // musl links statically by itself.
    let is_musl = options.target.as_ref().map_or(cfg!(target_env = "musl"), |target| target.contains("musl"));
    if platform.starts_with("linux") && !is_musl { link_statically(cargo) } else { tools::build(&mut cargo) }
}

/// Only the last step of the build differs, and its executable goes beside the usual one, which tests may be running.
fn link_statically(mut cargo: Command) -> Result<PathBuf> {
    let executable = tools::target_dir().join(format!("{NAME}-static"));
    let lookups = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tasks/static_lookups.c");
    cargo.args(["--", "-Ctarget-feature=+crt-static", "-Clink-args=-Wall -Wextra -Werror"]);
    cargo.arg(format!("-Clink-arg={}", lookups.display())).arg(format!("--emit=link={}", executable.display()));
    ensure!(cargo.status().context("cargo could not be run")?.success(), "the build failed");
    Ok(executable)
}

/// The entries have a fixed time, so that the same executable always gives the same zip.
fn pack(binary: &Path, platform: &str, folder: &Path) -> Result<()> {
    let executable = fs::read(binary).with_context(|| format!("{} cannot be read", binary.display()))?;
    let extension = if platform.starts_with("windows") { ".exe" } else { "" };
    let entries = [
        (format!("{NAME}_v{VERSION}{extension}"), executable, 0o755),
        ("LICENSE".into(), fs::read(tools::repository().join("LICENSE"))?, 0o644),
    ];
    let mut zip = zip::ZipWriter::new(File::create(folder.join(format!("{NAME}_{VERSION}_{platform}.zip")))?);
    for (name, content, mode) in entries {
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        zip.start_file(name, options.unix_permissions(mode))?;
        zip.write_all(&content)?;
    }
    zip.finish()?;
    Ok(())
}

/// Writes the manifest and the sums, and gives the path of the sums.
fn sum_up(folder: &Path) -> Result<PathBuf> {
    let stem = format!("{NAME}_{VERSION}_");
    let all = fs::read_dir(folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = all.filter(|name| name.starts_with(&stem) && name.ends_with(".zip")).collect();
    ensure!(!names.is_empty(), "{} holds no zip of version {VERSION}", folder.display());

    let manifest = format!("{stem}manifest.json");
    fs::write(
        folder.join(&manifest),
        format!("{:#}\n", json!({"version": 1, "metadata": {"protocol_versions": ["6.0"]}})),
    )?;
    names.push(manifest);
    names.sort();

    let mut lines = String::new();
    for name in names {
        let hash = digest(&SHA256, &fs::read(folder.join(&name))?);
        lines.extend(hash.as_ref().iter().map(|byte| format!("{byte:02x}")));
        lines += &format!("  {name}\n");
    }
    let sums = folder.join(format!("{stem}SHA256SUMS"));
    fs::write(&sums, lines)?;
    Ok(sums)
}

/// The registries take only a binary signature, whatever the user's `gpg.conf` prefers.
fn sign(sums: &Path, signature: &Path, key: &str) -> Result<()> {
    let mut gpg = Command::new("gpg");
    gpg.args(["--batch", "--no-armor", "--local-user", key, "--output"]).arg(signature);
    // By standard input, because arguments show in the list of processes.
    if let Some(passphrase) = std::env::var("GPG_PASSPHRASE").ok().filter(|text| !text.is_empty()) {
        let (reader, mut writer) = std::io::pipe()?;
        writeln!(writer, "{passphrase}")?;
        gpg.args(["--pinentry-mode", "loopback", "--passphrase-fd", "0"]).stdin(reader);
    }
    let output = gpg.arg("--detach-sign").arg(sums).output().context("signing needs GnuPG's `gpg` on PATH")?;
    ensure!(output.status.success(), "gpg could not sign with {key}:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
