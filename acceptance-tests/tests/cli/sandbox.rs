//! The guards of `cargo sandbox`. It is run as a user runs it, with variables that lead to a simulator of the test's.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::SystemTime;

use acceptance_tests::Simulator;
use acceptance_tests::harness::{isolation, tools};
use acceptance_tests::simulator::{CLIENT_SECRET, OTHER_SUBSCRIPTION_ID, SUBSCRIPTION_ID, TENANT_ID, arm_error};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::sign_in::stubs::AzureCli;

/// A user whose variables and Azure CLI both name one subscription, and who has another for the sandbox.
struct User {
    azure: Simulator,
    az: AzureCli,
    home: TempDir,
}

impl User {
    fn new() -> Self {
        let azure = Simulator::start_empty();
        azure.behave(|behaviour| behaviour.polls = 0);
        Self { az: AzureCli::logged_in(&azure), azure, home: tempfile::tempdir().unwrap() }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(tools::tasks());
        command.arg("sandbox").args(arguments).current_dir(self.home.path());
        command.env_clear().envs(isolation(self.home.path())).envs(self.azure.environment());
        command.env("PATH", self.az.folder()).env("CARGO_TARGET_DIR", tools::target_dir());
        command.env("AZFIX_CLI", tools::cli()).env("AZFIX_PROVIDER", tools::provider());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, only: &str) -> Child {
        tools::Tool::AZURERM_4.path();
        let arguments = ["--subscription", OTHER_SUBSCRIPTION_ID, "--only", only, "--report", "report.md"];
        self.command(&arguments).spawn().unwrap()
    }

    fn sweep(&self, more: &[&str]) -> Command {
        self.command(&[&["--subscription", OTHER_SUBSCRIPTION_ID, "--sweep"], more].concat())
    }

    fn add_group(&self, subscription: &str, name: &str, tags: Value) {
        self.azure.put(&format!("{}/{name}", groups_of(subscription)), json!({"location": "westeurope", "tags": tags}));
    }

    fn groups(&self, subscription: &str) -> Vec<String> {
        let list = self.azure.get(&groups_of(subscription));
        list["value"].as_array().unwrap().iter().map(|group| group["name"].as_str().unwrap().into()).collect()
    }

    /// Asserts that the run made one group, wrote to no other subscription and left nothing, and gives its report.
    #[track_caller]
    fn assert_cleaned_up(&self) -> String {
        let writes = self.azure.requests().writes();
        let made = writes.only("PUT", "resourceGroups/*");
        assert_eq!(made.body["tags"]["azfix-sandbox"], "disposable");
        assert!(writes.iter().all(|write| write.path.contains(OTHER_SUBSCRIPTION_ID)), "{writes}");
        assert_eq!(self.groups(OTHER_SUBSCRIPTION_ID), [""; 0]);
        fs::read_to_string(self.home.path().join("report.md")).unwrap()
    }
}

fn groups_of(subscription: &str) -> String {
    format!("/subscriptions/{subscription}/resourceGroups")
}

/// The tags of a group that a run made so long ago.
fn our_tags(hours: u64) -> Value {
    let created = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() - hours * 3600;
    json!({"azfix-sandbox": "disposable", "azfix-sandbox-created": created.to_string()})
}

/// Asserts how it ends, and that it prints these words in this order.
#[track_caller]
fn ends(child: Child, code: i32, words: &[&str]) {
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let rest = words.iter().try_fold(&*text, |rest, word| Some(rest.split_once(word)?.1));
    assert!(output.status.code() == Some(code) && rest.is_some(), "expected {code} and {words:?}, but:\n{text}");
}

#[test]
fn nothing_happens_unless_a_subscription_is_named() {
    let user = User::new();
    for arguments in [&[][..], &["--sweep"], &["--with", "all"], &["--subscription", ""], &["--subscription", "dev"]] {
        ends(user.command(arguments).spawn().unwrap(), 2, &["--subscription"]);
    }
    user.azure.requests().assert_none();
    assert_eq!(user.az.take_calls(), [""; 0]);
}

#[test]
fn costly_scenarios_are_opt_in_and_state_their_duration() {
    let user = User::new();
    ends(user.command(&["--list"]).spawn().unwrap(), 0, &["`--with redis`", "`--with apim`", "hours"]);
    ends(user.command(&["--list", "--with", "apim"]).spawn().unwrap(), 0, &["probe/api-management", "`--with redis`"]);
    let only_costly = ["--subscription", OTHER_SUBSCRIPTION_ID, "--only", "probe/redis"];
    ends(user.command(&only_costly).spawn().unwrap(), 1, &["opt-in", "`--with redis`"]);
    user.azure.requests().assert_none();
}

#[test]
fn the_sweep_lists_first_and_spares_a_group_that_misses_any_condition() {
    let user = User::new();
    user.azure.behave(|behaviour| behaviour.page_size = 2);
    let without = |tag: &str| {
        let mut tags = our_tags(30);
        tags[tag] = json!("something else");
        tags
    };
    let spared = [
        ("azfix-sandbox-ageless", without("azfix-sandbox-created")),
        ("azfix-sandbox-unmarked", without("azfix-sandbox")),
        ("azfix-sandbox-untagged", json!({})),
        ("azfix-sandbox-young", our_tags(23)),
        ("my-azfix-sandbox-copy", our_tags(30)),
    ];
    for (name, tags) in spared.iter().chain(&[("azfix-sandbox-a", our_tags(25)), ("azfix-sandbox-z", our_tags(99))]) {
        user.add_group(OTHER_SUBSCRIPTION_ID, name, tags.clone());
    }
    user.add_group(SUBSCRIPTION_ID, "azfix-sandbox-elsewhere", our_tags(30));

    let listed = ["To delete: azfix-sandbox-a", "Spared: azfix-sandbox-young", "To delete: azfix-sandbox-z"];
    ends(user.sweep(&["--dry-run"]).env_remove("ARM_CLIENT_SECRET").spawn().unwrap(), 0, &listed);
    assert!(user.az.take_calls().concat().contains(&format!("--subscription {OTHER_SUBSCRIPTION_ID}")));
    ends(user.sweep(&["--min-age-hours", "0"]).spawn().unwrap(), 2, &["--min-age-hours"]);
    user.azure.requests().writes().assert_none();

    ends(user.sweep(&[]).spawn().unwrap(), 0, &[&listed[..], &["Deleting azfix-sandbox-a"]].concat());
    user.azure.behave(|behaviour| behaviour.page_size = 100);
    assert_eq!(user.groups(OTHER_SUBSCRIPTION_ID), spared.map(|(name, _)| name));
    assert_eq!(user.groups(SUBSCRIPTION_ID), ["azfix-sandbox-elsewhere"]);
}

#[test]
fn the_sweep_goes_on_past_a_group_that_will_not_go_and_names_it() {
    let user = User::new();
    for name in ["azfix-sandbox-a", "azfix-sandbox-b"] {
        user.add_group(OTHER_SUBSCRIPTION_ID, name, our_tags(30));
    }
    user.azure.on("DELETE", "azfix-sandbox-a").answer(409, arm_error("ScopeLocked", "The scope is locked."));
    ends(user.sweep(&[]).spawn().unwrap(), 1, &["still there", "azfix-sandbox-a", "ScopeLocked"]);
    assert_eq!(user.groups(OTHER_SUBSCRIPTION_ID), ["azfix-sandbox-a"]);
}

#[test]
#[ignore = "needs azurerm; .ci/run runs it"]
fn the_group_is_deleted_when_the_prerequisites_fail() {
    let user = User::new();
    user.azure.unregister("Microsoft.Network");
    user.azure.on("PUT", "*").after(1).answer(400, arm_error("QuotaExceeded", "No more."));
    ends(user.start("probe/"), 1, &["Registering", "Deleted", "QuotaExceeded"]);
    assert!(user.assert_cleaned_up().contains("stopped early"));
}

#[test]
#[ignore = "needs azurerm; .ci/run runs it"]
fn the_group_is_deleted_after_ctrl_c() {
    let user = User::new();
    let hold = user.azure.on("PUT", "virtualNetworks/*").hold_operation();
    let run = user.start("probe/");
    hold.wait_until_hit();
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    ends(run, 1, &["Deleted", "interrupted"]);
    assert!(user.assert_cleaned_up().contains("stopped early"));
}

#[test]
#[ignore = "needs azurerm; .ci/run runs it"]
fn a_failure_ends_neither_the_run_nor_the_clean_up_and_no_secret_is_reported() {
    let user = User::new();
    let (token, key) = (user.azure.issue_token(TENANT_ID), "c2ltdWxhdGVkLWtleS1vZi10aGlydHktdHdvLWJ5dGU=");
    let secrets = [CLIENT_SECRET, &token, key, "SharedAccessKey=short", "owner@example.com", OTHER_SUBSCRIPTION_ID];
    let refusal = arm_error("Indiscreet", &secrets.join(" "));
    user.azure.on("PUT", "trafficManagerProfiles/*").answer(400, refusal);
    user.azure.on("PUT", "locks/*").answer(201, json!({}));

    ends(user.start("probe/"), 1, &["traffic-manager-clearing: FAILED", "namespace-keys: ok", "Deleted", "3 of "]);
    let report = user.assert_cleaned_up();
    assert!(report.contains("Indiscreet") && report.contains("read-only lock | 200, with keys"), "{report}");
    for secret in secrets.iter().chain(&["sb://", "primaryKey"]) {
        assert!(!report.contains(secret), "{secret} is in:\n{report}");
    }
}

#[test]
#[ignore = "needs azurerm; .ci/run runs it"]
fn a_scenario_that_is_interrupted_is_the_last() {
    let user = User::new();
    let hold = user.azure.on("PUT", "privateEndpoints/*").hold_operation();
    let run = user.start("example/");
    hold.wait_until_hit();
    kill_process(Pid::from_child(&run), Signal::TERM).unwrap();
    ends(run, 1, &["busy-subnet: interrupted", "Deleted"]);
    user.assert_cleaned_up();
    user.azure.requests().matching("*", "trafficManagerProfiles/*").assert_none();
}
