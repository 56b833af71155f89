//! The Linux release needs nothing of the machine that it runs on.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use acceptance_tests::declare::profile;
use acceptance_tests::harness::tools;

use super::machine::{Machine, VERSION, succeeds};

#[test]
#[ignore = "builds the provider again, and needs user namespaces; .ci/run runs it"]
fn it_looks_up_a_name_and_applies_in_a_root_without_a_c_library() {
    let machine = Machine::new();
    let mut task = tools::cargo();
    task.args(["release-files", "--debug", "--out"]).arg(machine.path("release"));
    succeeds(&mut task);
    let root = machine.path("root");
    zip::ZipArchive::new(File::open(machine.release_zip()).unwrap()).unwrap().extract(&root).unwrap();

    fs::create_dir(root.join("etc")).unwrap();
    fs::write(root.join("etc/hosts"), "127.0.0.1 localhost\n").unwrap();
    // A program that went by this file would find no name at all.
    fs::write(root.join("etc/nsswitch.conf"), "hosts: absent [UNAVAIL=return] files\n").unwrap();
    fs::copy(machine.azure.ca_file(), root.join("etc/ca.pem")).unwrap();

    let entry = machine.path("enter");
    let script = format!(
        r#"#!/bin/sh
           export PATH=/usr/bin:/bin
           [ -n "$INSIDE" ] || INSIDE=yes exec unshare --map-root-user --mount "$0" "$@"
           cd {root:?} && mkdir -p dev
           for device in random urandom; do touch dev/$device && mount --bind /dev/$device dev/$device; done
           exec unshare --root . /terraform-provider-azfix_v{VERSION} "$@""#
    );
    fs::write(&entry, script).unwrap();
    fs::set_permissions(&entry, fs::Permissions::from_mode(0o755)).unwrap();
    succeeds(machine.command(&entry).arg("--version"));

    let mut tf = machine.azure.workspace();
    tf.use_provider(&entry).declare([profile("shop")]);
    tf.env("ARM_METADATA_HOSTNAME", machine.azure.host().replace("127.0.0.1", "localhost"));
    tf.unset_env("SSL_CERT_FILE").try_plan().assert_error(&["certificate authorities", "SSL_CERT_FILE"]);
    tf.env("SSL_CERT_FILE", "/etc/ca.pem").apply().writes.assert_are(&["PUT trafficManagerProfiles/*"]);
}
