//! `terraform-provider-azfix install`, `cargo install`, and what a newcomer without a CLI is told.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use acceptance_tests::harness::tools;

use crate::machine::{Machine, fails, succeeds};

#[test]
fn install_edits_no_cli_configuration_and_the_lines_that_it_prints_work() {
    let machine = Machine::new();
    let file = machine.path(".terraformrc");
    // The mirror is on a port that refuses everything, so `init` fails if it is asked.
    let configuration = |own: &str, exclusion: &str| {
        format!(
            "provider_installation {{\n{own}\nnetwork_mirror {{\nurl = \"https://127.0.0.1:0/\"\n{exclusion}\n}}\n}}\n"
        )
    };
    fs::write(&file, configuration("", "")).unwrap();

    let printed = machine.install(&tools::provider());
    assert_eq!(fs::read_to_string(&file).unwrap(), configuration("", ""));
    fails(&mut machine.terraform(&["init"]));

    let advice = printed.split_once(&*file.to_string_lossy()).unwrap_or_else(|| panic!("no advice in:\n{printed}")).1;
    let indented: Vec<_> = advice.split("\n\n").filter(|paragraph| paragraph.starts_with("  ")).collect();
    fs::write(&file, configuration(indented[0], indented[1])).unwrap();
    machine.assert_init_works();
    assert!(!machine.install(&tools::provider()).contains(".terraformrc"), "the advice is given again");
}

#[test]
fn without_a_cli_or_a_way_to_fetch_one_the_demo_says_what_to_install() {
    let machine = Machine::new();
    assert_eq!(
        fails(machine.command(tools::tasks()).arg("demo")),
        "error: Install Terraform or OpenTofu on PATH, or micromamba or conda so that one can be fetched.\n"
    );
}

#[test]
#[ignore = "builds the provider again; .ci/run runs it"]
fn cargo_install_from_git_gives_a_provider_that_installs_itself() {
    let machine = Machine::new();
    let url = url::Url::from_directory_path(commit_working_tree()).unwrap();
    let mut cargo = tools::cargo();
    cargo.args(["install", "--git", url.as_str(), "--locked", "--debug", "--root"]).arg(machine.path("cargo"));
    // The shared target directory holds most of the dependencies already.
    succeeds(cargo.arg("--target-dir").arg(tools::target_dir()));

    let printed = machine.install(&machine.path("cargo/bin").join(tools::provider_file_name()));
    assert!(printed.contains(r#"source = "terraform.local/azfix/azfix""#), "{printed}");
    assert!(!machine.path(".terraformrc").exists());
    machine.assert_init_works();
    let plan = succeeds(&mut machine.terraform(&["plan"]));
    assert!(plan.contains("3 to add"), "{plan}");
}

/// A repository of its own whose one commit is the working tree as it is now. Its place and dates are fixed, so that
/// cargo builds again only after a change.
fn commit_working_tree() -> PathBuf {
    let repository = Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshot.git");
    let _ = fs::remove_dir_all(&repository);
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(tools::repository());
        git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", tools::repository());
        git.env("GIT_AUTHOR_DATE", "@0 +0000").env("GIT_COMMITTER_DATE", "@0 +0000");
        succeeds(git.args(["-c", "user.name=azfix", "-c", "user.email=azfix@example.com"]).args(arguments));
    };
    git(&["init"]);
    git(&["add", "--all"]);
    git(&["commit", "--message", "The working tree"]);
    git(&["config", "core.bare", "true"]);
    repository
}
