//! The project's tasks. Each has an alias in `.cargo/config.toml`.

use std::process::ExitCode;

use acceptance_tests::tasks;
use clap::Parser;

/// The tasks of azfix. Only `sandbox` can reach Azure.
#[derive(Parser)]
#[command(bin_name = "cargo")]
enum Task {
    /// Applies, changes and destroys each example against the simulator.
    Demo {
        /// Runs only the examples whose name contains this.
        filter: Option<String>,
    },
    /// Shows each fault with the real azurerm, and the switch from it and back, against the simulator.
    Peers {
        /// Runs only the checks whose name contains this.
        filter: Option<String>,
    },
    /// Builds the files of a release, as the Terraform and OpenTofu registries want them.
    ReleaseFiles(tasks::release_files::Options),
    /// Runs the portable scenarios, the examples and the probes in a subscription that you name.
    Sandbox(tasks::sandbox::Options),
    /// Adds a sample of stored state to the fixtures. It never overwrites one.
    StateSample { writer: tasks::state_sample::Writer },
    /// Runs the simulator until Ctrl-C, for trying a configuration of your own.
    Simulator,
}

fn main() -> ExitCode {
    match Task::parse() {
        Task::Demo { filter } => tasks::demo::run(&filter.unwrap_or_default()),
        Task::Peers { filter } => tasks::peers::run(&filter.unwrap_or_default()),
        Task::ReleaseFiles(options) => tasks::exit_code(tasks::release_files::run(&options)),
        Task::Sandbox(options) => tasks::exit_code(tasks::sandbox::run(&options)),
        Task::StateSample { writer } => tasks::exit_code(tasks::state_sample::run(writer)),
        Task::Simulator => tasks::standalone::run(),
    }
}
