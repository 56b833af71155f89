//! `cargo bench-peer`: how long `plan` takes under azfix and under azurerm, for the same resources.

use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use super::applied_by;
use crate::harness::{Tool, tools};
use crate::{Estate, Simulator, Workspace};

pub fn run(rounds: u16) -> ExitCode {
    if cfg!(debug_assertions) { run_as_release(rounds) } else { compare(rounds) }
}

/// Starts again with release builds of both the provider and the simulator.
fn run_as_release(rounds: u16) -> ExitCode {
    let succeeds = |command: &mut Command| command.status().is_ok_and(|status| status.success());
    let release = tools::target_dir().join("release");
    let mut again = Command::new(release.join("examples").join("tasks"));
    again.args(["bench-peer", &rounds.to_string()]).env("AZFIX_PROVIDER", release.join(tools::provider_file_name()));
    if succeeds(tools::cargo().args(["build", "--release", "--workspace", "--bins", "--examples"]))
        && succeeds(&mut again)
    {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn compare(rounds: u16) -> ExitCode {
    let (azure, estate) = (Simulator::start_for_estate(), Estate::for_azurerm_4());
    println!("azurerm is creating {} resources in the simulator.", estate.addresses().len());
    let theirs = applied_by(&azure, Tool::AZURERM_4, &estate);
    let ours = handed_over(azure.workspace(), &theirs, &estate);

    let mut contenders = [Contender::new("azfix", ours), Contender::new("azurerm 4.74.0", theirs)];
    for _ in 0..rounds {
        contenders.iter_mut().for_each(Contender::plan);
    }
    contenders.iter().for_each(Contender::print);
    let [ours, theirs] = contenders.map(|contender| contender.median().as_secs_f64());
    println!(
        "azurerm takes {:.1} times as long as azfix.\n\n\
         Method: wall time of an empty `plan` with refresh under Terraform {}, for the same configuration and\n\
         objects, on {} cores. The median of {rounds} runs each, taken in turns after one to warm up, with logs off.\n\
         Both providers and the simulator are release builds.\n\
         The simulator answers at once on loopback, so this compares the providers' own cost. Against Azure, the\n\
         time of each request comes on top for both.",
        theirs / ours,
        Tool::TERRAFORM_1_15.version,
        std::thread::available_parallelism().map_or(1, usize::from),
    );
    ExitCode::SUCCESS
}

/// `tf` with a copy of azurerm's state in azfix's hands, so that azurerm is not even started there.
fn handed_over(mut tf: Workspace, theirs: &Workspace, estate: &Estate) -> Workspace {
    tf.use_cli(Tool::TERRAFORM_1_15).estate(&estate.served_by_azfix());
    tf.adopt_state(&theirs.read("terraform.tfstate")).apply().writes.assert_none();
    tf
}

struct Contender {
    name: &'static str,
    tf: Workspace,
    requests: usize,
    /// In rising order.
    times: Vec<Duration>,
}

impl Contender {
    fn new(name: &'static str, mut tf: Workspace) -> Self {
        let requests = tf.unset_env("TF_LOG_PROVIDER").env("TF_LOG", "off").assert_settled().requests.len();
        Self { name, tf, requests, times: Vec::new() }
    }

    fn plan(&mut self) {
        let start = Instant::now();
        self.tf.assert_settled();
        self.times.push(start.elapsed());
        self.times.sort();
    }

    fn median(&self) -> Duration {
        (self.times[(self.times.len() - 1) / 2] + self.times[self.times.len() / 2]) / 2
    }

    fn print(&self) {
        let Self { name, requests, times, .. } = self;
        let (fastest, slowest) = (times[0], times[times.len() - 1]);
        println!("{name:<15} {:>8.2?}  (from {fastest:.2?} to {slowest:.2?}; {requests} requests)", self.median());
    }
}
