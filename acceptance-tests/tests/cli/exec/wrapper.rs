//! What `exec` does before any provider is called. A shell script stands in for the CLI, and another for azurerm.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use acceptance_tests::harness::{isolation, tools};
use tempfile::TempDir;

const CLI: &str = "#!/bin/sh\nread -r line\necho \"$$|$*|$line|$TF_REATTACH_PROVIDERS\"\nexit 7\n";
const AZURERM: &str = "#!/bin/sh\n: >started\necho 'panic: out of order' >&2\nexit 2\n";

struct Folder(TempDir);

struct Outcome {
    process: u32,
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.script("tofu", CLI);
        folder.link("azfix")
    }

    fn link(self, name: &str) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        symlink(tools::provider(), path).unwrap();
        self
    }

    /// A shell writes it. A file that this process had open for writing could be inherited by another test's child.
    fn script(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        Command::new("/bin/sh").args(["-c", r#"printf %s "$0" >"$1""#, text]).arg(&path).status().unwrap();
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn lock(self, version: &str, hashes: &str) -> Self {
        let entry = format!("version = \"{version}\"\nhashes = [{hashes}]");
        let text = format!("provider \"registry.opentofu.org/hashicorp/azurerm\" {{\n{entry}\n}}\n");
        fs::write(self.0.path().join(".terraform.lock.hcl"), [b"# Latin-1: caf\xe9\n", text.as_bytes()].concat())
            .unwrap();
        self
    }

    fn install(self) -> Self {
        for platform in ["linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"] {
            let package = format!(".terraform/providers/registry.opentofu.org/hashicorp/azurerm/4.1.0/{platform}");
            self.script(format!("{package}/terraform-provider-azurerm_v4.1.0"), AZURERM);
        }
        self
    }

    fn exec(&self, line: &str, reattach: &str) -> Outcome {
        self.shell(&format!("TF_REATTACH_PROVIDERS='{reattach}' exec azfix exec {line}"))
    }

    /// `PATH` has the folders `first` and `second` before this one.
    fn shell(&self, line: &str) -> Outcome {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", line]).current_dir(&self.0).env_clear().envs(isolation(self.0.path()));
        shell.env("PATH", format!("{0}/first:{0}/second:{0}", self.0.path().display()));
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A refusal may have closed the pipe already.
        let _ = child.stdin.take().unwrap().write_all(b"yes\n");
        let (process, output) = (child.id(), child.wait_with_output().unwrap());
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { process, code: output.status.code(), stdout, stderr }
    }

    /// Asserts that the CLI is not run, and gives the reason.
    #[track_caller]
    fn refusal(&self, line: &str) -> String {
        let Outcome { code, stdout, stderr, .. } = self.exec(line, "");
        assert_eq!((code, &*stdout), (Some(1), ""), "{stderr}");
        stderr
    }
}

#[track_caller]
fn assert_one_line(text: &str, words: &[&str]) {
    assert!(text.lines().count() == 1 && words.iter().all(|word| text.contains(word)), "{words:?} in:\n{text}");
}

#[test]
fn init_passes_straight_through_with_the_process_its_input_and_its_exit_code() {
    let Outcome { process, code, stdout, stderr } = Folder::new().lock("3.0.0", "").exec("-- tofu init -upgrade", "");
    assert_eq!((code, stdout, stderr), (Some(7), format!("{process}|init -upgrade|yes|\n"), String::new()));
}

#[test]
fn a_nested_run_keeps_the_users_providers_and_drops_the_outer_front() {
    let inherited = r#"{"hashicorp/random":{"Pid":1},"registry.opentofu.org/hashicorp/azurerm":{"Azfix":true}}"#;
    let stdout = Folder::new().exec("tofu init", inherited).stdout;
    assert!(stdout.ends_with("|{\"hashicorp/random\":{\"Pid\":1}}\n"), "{stdout}");
}

#[test]
fn a_link_runs_the_next_program_of_its_name_that_is_not_azfix() {
    let folder = Folder::new().link("first/tofu").link("second/tofu").link("first/terraform1.9.8");
    folder.script("terraform1.9.8", CLI);
    for call in ["tofu", "./second/tofu", "azfix exec -- tofu", "azfix exec -- first/tofu", "terraform1.9.8"] {
        let Outcome { process, code, stdout, stderr } = folder.shell(&format!("exec {call} plan"));
        assert_eq!((code, &*stderr), (Some(7), ""), "{call}");
        assert!(stdout.starts_with(&format!("{process}|plan|yes|")) && stdout.contains("azurerm"), "{call}: {stdout}");
    }
    assert_one_line(&folder.link("terraform").shell("terraform init").stderr, &["put the real terraform on PATH"]);
}

#[test]
fn no_wrapping_loops() {
    let folder = Folder::new();
    folder.script("first/tofu", "#!/bin/sh\nexec azfix exec -- tofu \"$@\"\n");
    assert!(folder.shell("tofu init").stdout.ends_with("|init|yes|\n"));

    // A version manager's shim that falls back on the first `tofu` on PATH.
    let folder = Folder::new().link("first/tofu");
    folder.script("second/tofu", "#!/bin/sh\nexec tofu \"$@\"\n");
    assert!(folder.shell("tofu init").stdout.ends_with("|init|yes|\n"));

    folder.script("second/tofu", "#!/bin/sh\nexec tofu \"$@\" -no-color\n");
    assert_one_line(&folder.shell("tofu init").stderr, &["tofu keeps starting azfix again"]);
}

#[test]
fn a_launcher_finds_a_link_for_each_installed_cli_and_passes_the_options_on() {
    let folder = Folder::new();
    folder.script("launcher", "#!/bin/sh\necho \"$AZFIX_ONLY $AZFIX_EXCEPT\"\ncommand -v terraform\ntofu init\n");
    let Outcome { code, stdout, .. } = folder.exec("--only a,azurerm_b --except c -- launcher", "");
    // `init` would not install a provider that is reattached.
    let lines: Vec<_> = stdout.lines().map(|line| line.trim_start_matches(char::is_numeric)).collect();
    assert_eq!((code, lines), (Some(7), vec!["azurerm_a,azurerm_b azurerm_c", "|init|yes|"]));
}

#[test]
fn an_azurerm_that_the_user_has_reattached_or_overridden_is_refused() {
    let folder = Folder::new().lock("4.1.0", "");
    for address in ["hashicorp/azurerm", "registry.terraform.io/hashicorp/azurerm"] {
        let Outcome { code, stderr, .. } = folder.exec("-- tofu plan", &format!(r#"{{"{address}":{{"Pid":1}}}}"#));
        assert_eq!(code, Some(1));
        assert_one_line(&stderr, &[&format!("already names {address}")]);
    }

    folder.script(".tofurc", "provider_installation {\ndev_overrides {\n\"hashicorp/azurerm\" = \"/\"\n}\n}");
    assert_one_line(&folder.refusal("-- tofu plan"), &["`dev_overrides` in", ".tofurc names azurerm"]);
}

#[test]
fn without_init_one_sentence_says_so() {
    assert_one_line(&Folder::new().lock("4.1.0", "").refusal("-- tofu plan"), &["not installed", "run `tofu init`"]);
}

#[test]
fn an_azurerm_older_than_4_is_refused_with_the_reason() {
    let reason = Folder::new().lock("3.117.1", "").refusal("-- tofu plan");
    assert_one_line(&reason, &["3.117.1", "defaults of azurerm 4", "without `exec`"]);
}

#[test]
fn a_package_that_the_lock_file_does_not_vouch_for_is_never_started() {
    let folder = Folder::new().lock("4.1.0", r#""h1:c29tZSBvdGhlcg==", "zh:00""#).install();
    assert_one_line(&folder.refusal("-- tofu plan"), &["matches no hash in .terraform.lock.hcl"]);
    assert!(!folder.0.path().join("started").exists());
}

#[test]
fn an_azurerm_that_does_not_start_shows_why() {
    let reason = Folder::new().lock("4.1.0", "").install().refusal("-- tofu plan");
    assert!(reason.contains("did not start") && reason.contains("panic: out of order"), "{reason}");
}

#[test]
fn bad_arguments_are_named() {
    let folder = Folder::new();
    assert_one_line(&folder.shell("AZFIX_ONLY='[a]' azfix exec tofu plan").stderr, &["AZFIX_ONLY must be a plain"]);
    assert_one_line(&folder.refusal("-- tofu -chdir=nowhere plan"), &["-chdir", "nowhere"]);
    assert_one_line(&folder.refusal("-- terraform init"), &["cannot run terraform"]);
}
