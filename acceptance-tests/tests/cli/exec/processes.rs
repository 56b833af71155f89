//! The processes of a run: signals, crashes, logs, and who can reach the front.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use acceptance_tests::declare::private_endpoint;
use acceptance_tests::harness::{Running, Tool, tools};
use rustix::process::{Pid, Signal, kill_process};

use crate::exec::support::{CLIENT, GROUP, address, initialized, simulator, wait_until};

struct Process {
    id: i32,
    parent: i32,
    group: i32,
    command: String,
}

/// Those that are running. A zombie has no command.
fn processes() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let [stat, command] = ["stat", "cmdline"].map(|name| fs::read_to_string(entry.path().join(name)).ok());
        let (stat, command) = (stat?, command.filter(|command| !command.is_empty())?);
        let mut numbers = stat.rsplit_once(") ")?.1.split(' ').skip(1).map(str::parse);
        let id = entry.file_name().to_str()?.parse().ok()?;
        Some(Process { id, parent: numbers.next()?.ok()?, group: numbers.next()?.ok()?, command })
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect()
}

/// The front of this run, which leads the group of the watcher and of each azurerm.
fn front_of(cli: &Running) -> i32 {
    let is_front = |it: &&Process| it.parent.unsigned_abs() == cli.id() && it.command.contains("exec-front");
    processes().iter().find(is_front).expect("the CLI has no front").id
}

fn in_group(front: i32, word: &str) -> Vec<Process> {
    processes().into_iter().filter(|it| it.group == front && it.command.contains(word)).collect()
}

fn signal(process: i32, signal: Signal) {
    kill_process(Pid::from_raw(process).unwrap(), signal).unwrap();
}

#[test]
#[ignore = "needs azurerm"]
fn ctrl_c_stops_both_sides_and_leaves_no_process() {
    let (azure, endpoint) = (simulator(), private_endpoint("db"));
    let tf = initialized(&azure, Tool::OPENTOFU_1_11, &[&endpoint, &GROUP]);
    let held = [azure.on("PUT", "privateEndpoints/*").hold_operation(), azure.on("PUT", "resourceGroups/*").stall()];
    let apply = tf.start_apply();
    held.iter().for_each(|fault| fault.wait_until_hit());
    let front = front_of(&apply);

    // As a CI runner signals every process of a job.
    in_group(front, "").iter().for_each(|it| signal(it.id, Signal::INT));
    apply.interrupt();
    // Neither request is ever answered, so the apply ends only if both are given up.
    apply.wait().assert_error_on("azurerm_resource_group.other", &["creating"]);
    assert!(tf.has(&address(&endpoint)));
    wait_until("no process is left", || in_group(front, "").is_empty());
}

#[test]
#[ignore = "needs azurerm"]
fn the_front_has_a_private_socket_and_files_to_spare_and_nothing_outlives_it() {
    let azure = simulator();
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&GROUP]);
    let stalled = azure.on("PUT", "resourceGroups/*").stall();
    tf.on_path(&Tool::TERRAFORM_1_15.path()).on_path(&tools::provider());
    let apply = tf.start_shell("ulimit -Sn 48; exec terraform-provider-azfix exec terraform apply -auto-approve");
    stalled.wait_until_hit();
    let front = front_of(&apply);
    let limits = fs::read_to_string(format!("/proc/{front}/limits")).unwrap();
    let files: Vec<_> = limits.split_once("Max open files").unwrap().1.split_whitespace().take(2).collect();
    assert_eq!(files[0], files[1], "the soft limit is raised to the hard one");
    let watcher = in_group(front, "exec-watcher").remove(0);
    let sockets = watcher.command.trim_end_matches('\0').rsplit('\0').next().unwrap();
    assert_eq!(fs::metadata(sockets).unwrap().permissions().mode() & 0o777, 0o700);
    assert!(fs::exists(format!("{sockets}/front0")).unwrap());
    // The process of the plan gives way to that of the apply.
    wait_until("one azurerm is left", || in_group(front, "terraform-provider-azurerm").len() == 1);

    signal(front, Signal::KILL);
    wait_until("no process is left", || in_group(front, "").is_empty());
    assert!(!fs::exists(sockets).unwrap());
    assert!(!apply.wait().succeeded());
}

#[test]
#[ignore = "needs azurerm"]
fn a_crash_of_azurerm_names_the_resource_and_shows_the_trace_and_its_write_is_not_repeated() {
    let (azure, endpoint) = (simulator(), private_endpoint("db"));
    let tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&endpoint, &GROUP]);
    let stalled = azure.on("PUT", "resourceGroups/*").stall();
    let apply = tf.start_apply();
    stalled.wait_until_hit();
    // The Go runtime takes this signal for a crash.
    in_group(front_of(&apply), "terraform-provider-azurerm").iter().for_each(|it| signal(it.id, Signal::ABORT));

    let run = apply.wait();
    run.assert_error_on("azurerm_resource_group.other", &["azurerm has crashed"]);
    run.assert_error(&["Stack trace from azurerm", "SIGABRT", "goroutine "]);
    run.writes.only("PUT", "resourceGroups/*");
}

#[test]
#[ignore = "needs azurerm"]
fn the_log_has_the_lines_of_both_providers_at_the_level_asked_for() {
    let azure = simulator();
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&private_endpoint("db"), &CLIENT]);
    let log = tf.unset_env("TF_LOG_PROVIDER").env("TF_LOG", "debug").apply_leaving_a_diff().log;
    let has = |level: &str, provider: &str, words: &str| {
        let start = format!("[{level}] provider.terraform-provider-{provider}: ");
        log.lines().any(|line| line.contains(&start) && line.contains(words))
    };
    assert!(has("DEBUG", "azfix", "PUT /subscriptions/") && has("DEBUG", "azurerm", "Metadata Service"), "{log}");
    assert!(!has("TRACE", "azurerm", ""), "{log}");
}

#[test]
#[ignore = "needs azurerm"]
fn a_nested_run_is_served_only_under_an_exec_of_its_own() {
    let (azure, cli) = (simulator(), Tool::TERRAFORM_1_15);
    let (terraform, azfix) = (cli.path(), tools::provider());
    let nested = format!(
        r#"resource "terraform_data" "nested" {{
             provisioner "local-exec" {{
               command = <<-END
                 '{0}' validate -no-color 2>plain.txt
                 '{1}' exec -- '{0}' validate -no-color >own.txt
               END
             }}
           }}"#,
        terraform.display(),
        azfix.display()
    );
    let mut tf = initialized(&azure, cli, &[&CLIENT]);
    tf.file("nested.tf", &nested).apply_leaving_a_diff();
    let refusal = tf.read("plain.txt").replace('\n', " ");
    assert!(refusal.contains("azfix is serving another run"), "{refusal}");
    assert!(tf.read("own.txt").contains("Success!"), "{}", tf.read("own.txt"));
}
