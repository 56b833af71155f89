//! A mirror that a team shares, as `docs/guides/team.md` has it.

use std::fs::{self, File};
use std::path::PathBuf;

use acceptance_tests::harness::tools;

use super::machine::{Machine, VERSION, fails, printed_methods, succeeds};

#[test]
fn one_lock_file_fits_both_a_filled_mirror_and_the_zip() {
    let (machine, ci) = (Machine::new(), Machine::new());
    let mut pack = machine.command(tools::tasks());
    succeeds(pack.args(["release-files", "--out", "../release", "--binary"]).arg(tools::provider()));
    let zip = machine.release_zip();
    zip::ZipArchive::new(File::open(&zip).unwrap()).unwrap().extract(machine.path("unzipped")).unwrap();
    let executable = machine.path(&format!("unzipped/terraform-provider-azfix_v{VERSION}"));

    let printed = succeeds(machine.command(executable).args(["install", "--dir", "../the \"team's\" mirror"]));
    assert!(!machine.path(".terraform.d").exists());
    fs::write(machine.path(".terraformrc"), printed_methods(&printed)).unwrap();
    let lock = ["providers", "lock", "-fs-mirror=../the \"team's\" mirror", "terraform.local/azfix/azfix"];
    succeeds(machine.command(tools::cli()).args(lock));
    succeeds(&mut machine.terraform(&["init", "-lockfile=readonly"]));

    let folder = ci.path("project/terraform.d/plugins/terraform.local/azfix/azfix");
    fs::create_dir_all(&folder).unwrap();
    fs::copy(&zip, folder.join(zip.file_name().unwrap())).unwrap();
    fs::copy(machine.path("project/.terraform.lock.hcl"), ci.path("project/.terraform.lock.hcl")).unwrap();
    succeeds(&mut ci.terraform(&["init", "-lockfile=readonly"]));
    succeeds(&mut ci.terraform(&["apply", "-auto-approve"]));
    let profile = ci.azure.get(&ci.azure.id("Microsoft.Network/trafficManagerProfiles/shop-sim"));
    assert_eq!(profile["properties"]["endpoints"].as_array().map(Vec::len), Some(2));
}

#[test]
fn a_shared_mirror_keeps_the_build_that_lock_files_pin() {
    let machine = Machine::new();
    let install = || {
        let mut command = machine.command(tools::provider());
        command.args(["install", "--dir"]).arg(machine.path("mirror"));
        command
    };
    succeeds(&mut install());
    let again = succeeds(&mut install());
    let installed = PathBuf::from(again.lines().next().unwrap().strip_prefix("Installed ").unwrap());

    fs::write(&installed, "another build").unwrap();
    assert!(fails(&mut install()).contains(&format!("holds another build of version {VERSION}")));
    assert_eq!(fs::read(&installed).unwrap(), b"another build");
}
