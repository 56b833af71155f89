//! `cargo peers`: the real azurerm against the simulator.

mod companions;
mod exec;
mod faults;
mod prerequisites;
mod schema;
mod surprises;
mod switching;

use std::process::ExitCode;

use super::run_checks;
use crate::harness::Tool;
use crate::{Estate, Simulator, Workspace};

/// azurerm spends most of its time in fixed waits, so checks run side by side.
const WIDTH: usize = 10;

pub fn run(filter: &str) -> ExitCode {
    let exec = if cfg!(unix) { exec::CHECKS } else { &[] };
    // The longest come first.
    let checks = [
        switching::CHECKS,
        exec,
        companions::CHECKS,
        prerequisites::CHECKS,
        faults::CHECKS,
        surprises::CHECKS,
        schema::CHECKS,
    ];
    run_checks(&checks.concat(), filter, WIDTH)
}

/// A simulator whose operations end at the first look, since azurerm waits long between looks.
pub fn simulator() -> Simulator {
    Simulator::start_with(|behaviour| behaviour.polls = 0)
}

/// A workspace in which azurerm alone has applied `estate`.
pub fn applied_by(azure: &Simulator, azurerm: Tool, estate: &Estate) -> Workspace {
    if azurerm == Tool::AZURERM_3 {
        // As Azure was in its day. Otherwise it would replace a Service Bus namespace on every plan.
        azure.behave(|behaviour| behaviour.service_bus_always_zone_redundant = false);
    }
    let mut tf = azure.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).use_azurerm(azurerm).without_azfix().estate(estate);
    tf.run(&["apply", "-json", "-auto-approve", "-parallelism=30"]).assert_success();
    tf.assert_settled();
    tf
}

/// One of the examples with `azurerm_` for `azfix_`, and nothing else changed.
pub fn example_under(azure: &Simulator, azurerm: Tool, example: &str) -> Workspace {
    let mut tf = azure.workspace();
    let config = tf.use_azurerm(azurerm).without_azfix().example(example).read("main.tf");
    tf.config(config.replace("azfix_", "azurerm_"));
    tf
}
