//! `terraform-provider-azfix install`, `cargo install`, and what a newcomer without a CLI is told.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use acceptance_tests::harness::{Tool, tools};

use super::machine::{Machine, VERSION, fails, methods, printed_methods, succeeds};

#[test]
fn install_edits_no_cli_configuration_and_the_lines_that_it_prints_work() {
    let machine = Machine::new();
    let file = machine.path(".terraformrc");
    fs::write(&file, methods("", "")).unwrap();

    let printed = machine.install(&tools::provider());
    assert_eq!(fs::read_to_string(&file).unwrap(), methods("", ""));
    fails(&mut machine.terraform(&["init"]));

    assert!(printed.contains(&*file.to_string_lossy()), "{printed}");
    fs::write(&file, printed_methods(&printed)).unwrap();
    machine.assert_init_works();
    assert!(!machine.install(&tools::provider()).contains(".terraformrc"), "the advice is given again");
}

#[test]
#[ignore = "needs OpenTofu; .ci/run runs it"]
fn install_leaves_opentofu_its_settings_under_xdg_and_both_clis_find_the_provider() {
    for data_home in [None, Some("data")] {
        let machine = Machine::new();
        fs::create_dir_all(machine.path("config/opentofu")).unwrap();
        let command = |program: PathBuf, argument| {
            let mut command = machine.command(program);
            command.arg(argument).env("XDG_CONFIG_HOME", machine.path("config"));
            command.envs(data_home.map(|folder| ("XDG_DATA_HOME", machine.path(folder))));
            command
        };
        succeeds(&mut command(tools::provider(), "install"));

        // `logout` says where it found a token, and asks no server.
        let credentials = machine.path("config/opentofu/credentials.tfrc.json");
        fs::write(&credentials, r#"{"credentials": {"registry.invalid": {"token": "x"}}}"#).unwrap();
        let said = succeeds(command(Tool::OPENTOFU_1_11.path(), "logout").arg("registry.invalid"));
        assert!(said.contains(&*credentials.to_string_lossy()), "{said}");

        for cli in [Tool::OPENTOFU_1_11, Tool::TERRAFORM_1_15] {
            succeeds(&mut command(cli.path(), "init"));
            fs::remove_dir_all(machine.path("project/.terraform")).unwrap();
        }
    }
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
    let repository = commit_working_tree();
    let url = url::Url::from_directory_path(&repository).unwrap();
    let mut cargo = tools::cargo();
    cargo.args(["install", "--git", url.as_str(), "--locked", "--debug", "--root"]).arg(machine.path("cargo"));
    // The shared target directory holds most of the dependencies already.
    succeeds(cargo.arg("--target-dir").arg(tools::target_dir()));

    let executable = machine.path("cargo/bin").join(tools::provider_file_name());
    let commit = succeeds(Command::new("git").arg("--git-dir").arg(repository).args(["rev-parse", "HEAD"]));
    let version = succeeds(machine.command(&executable).arg("--version"));
    assert_eq!(version, format!("terraform-provider-azfix {VERSION} (commit {})\n", &commit[..12]));

    let printed = machine.install(&executable);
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
