//! `cargo peers`: the real azurerm against the simulator.

mod faults;
mod prerequisites;

use std::process::ExitCode;

use super::run_checks;
use crate::harness::Tool;
use crate::{Simulator, Workspace};

/// azurerm spends most of its time in fixed waits, so checks run side by side.
const WIDTH: usize = 6;

pub fn run(filter: &str) -> ExitCode {
    run_checks(&[prerequisites::CHECKS, faults::CHECKS].concat(), filter, WIDTH)
}

/// A simulator whose operations end at the first look, since azurerm waits long between looks.
pub fn simulator() -> Simulator {
    Simulator::start_with(|behaviour| behaviour.polls = 0)
}

/// One of the examples with `azurerm_` for `azfix_`, and nothing else changed.
pub fn example_under(azure: &Simulator, azurerm: Tool, example: &str) -> Workspace {
    let mut tf = azure.workspace();
    let config = tf.use_azurerm(azurerm).without_azfix().example(example).read("main.tf");
    tf.config(config.replace("azfix_", "azurerm_"));
    tf
}
