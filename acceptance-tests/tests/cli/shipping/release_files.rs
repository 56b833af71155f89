//! `cargo release-files`, on the debug executable.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use acceptance_tests::harness::tools;
use aws_lc_rs::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::machine::{Machine, VERSION, fails, succeeds};

fn release_files(machine: &Machine) -> Command {
    let mut command = machine.command(tools::tasks());
    command.args(["release-files", "--out"]).arg(machine.path("release"));
    command
}

/// Packs a file that stands in for the executable of `target`.
fn pack(machine: &Machine, target: &str) -> Command {
    let mut command = release_files(machine);
    command.args(["--binary", "main.tf", "--target", target]);
    command
}

fn file(machine: &Machine, ending: &str) -> PathBuf {
    machine.path(&format!("release/terraform-provider-azfix_{VERSION}_{ending}"))
}

#[test]
fn the_zips_of_several_runners_are_summed_up_together() {
    let machine = Machine::new();
    assert!(fails(release_files(&machine).arg("--no-build")).contains("no zip"));
    assert!(fails(&mut pack(&machine, "riscv64gc-unknown-linux-gnu")).contains("not a target"));
    assert!(fails(pack(&machine, "x86_64-apple-darwin").args(["--tag", "v99.0.0"])).contains(VERSION));

    for target in ["aarch64-apple-darwin", "x86_64-pc-windows-msvc", "aarch64-unknown-linux-gnu"] {
        succeeds(&mut pack(&machine, target));
    }
    fs::remove_file(file(&machine, "SHA256SUMS")).unwrap();
    succeeds(release_files(&machine).args(["--no-build", "--tag", &format!("v{VERSION}")]));

    let line = |ending: &str| {
        let hash = digest(&SHA256, &fs::read(file(&machine, ending)).unwrap());
        let hex: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{hex}  terraform-provider-azfix_{VERSION}_{ending}\n")
    };
    let expected = ["darwin_arm64.zip", "linux_arm64.zip", "manifest.json", "windows_amd64.zip"].map(line).concat();
    assert_eq!(fs::read_to_string(file(&machine, "SHA256SUMS")).unwrap(), expected);
    let manifest: Value = serde_json::from_slice(&fs::read(file(&machine, "manifest.json")).unwrap()).unwrap();
    assert_eq!(manifest, json!({"version": 1, "metadata": {"protocol_versions": ["6.0"]}}));

    for (ending, extension) in [("windows_amd64.zip", ".exe"), ("darwin_arm64.zip", "")] {
        let mut zip = zip::ZipArchive::new(File::open(file(&machine, ending)).unwrap()).unwrap();
        let entry = zip.by_name(&format!("terraform-provider-azfix_v{VERSION}{extension}")).unwrap();
        assert_eq!(entry.unix_mode().unwrap() & 0o777, 0o755);
    }
}

/// A keyring in the machine's home. Its agent is stopped when this is dropped.
struct Keyring<'a>(&'a Machine);

impl Keyring<'_> {
    fn open(&self, mut command: Command) -> Command {
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("GNUPGHOME", self.0.path("keys"));
        command
    }
}

impl Drop for Keyring<'_> {
    fn drop(&mut self) {
        let _ = self.open(self.0.command("gpgconf")).args(["--kill", "gpg-agent"]).status();
    }
}

#[test]
#[ignore = "needs GnuPG; .ci/run runs it"]
fn the_sums_get_a_binary_detached_signature_when_a_key_is_given() {
    let machine = Machine::new();
    fs::create_dir(machine.path("keys")).unwrap();
    fs::set_permissions(machine.path("keys"), fs::Permissions::from_mode(0o700)).unwrap();
    fs::write(machine.path("keys/gpg.conf"), "armor\n").unwrap();
    let keyring = Keyring(&machine);
    let gpg = || keyring.open(machine.command("gpg"));
    let generate = ["--batch", "--passphrase", "open", "--quick-generate-key", "azfix test key", "rsa2048", "sign"];
    succeeds(gpg().args(generate));

    let target = "x86_64-unknown-linux-gnu";
    let sign = |passphrase| {
        let mut command = keyring.open(pack(&machine, target));
        command.args(["--sign", "azfix test key"]).env("GPG_PASSPHRASE", passphrase);
        command
    };
    assert!(fails(&mut sign("wrong")).contains("could not sign"));
    succeeds(&mut sign("open"));
    let signature = file(&machine, "SHA256SUMS.sig");
    succeeds(gpg().arg("--verify").arg(&signature).arg(file(&machine, "SHA256SUMS")));
    assert!(!fs::read(&signature).unwrap().is_ascii(), "the signature is armoured");

    succeeds(&mut pack(&machine, target));
    assert!(!signature.exists(), "the signature of earlier sums is still there");
}
