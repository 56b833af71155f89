//! azurerm can make and destroy the prerequisites in the simulator, as it must in a sandbox subscription.

use crate::harness::Tool;
use crate::tasks::Check;
use crate::{Prerequisites, Simulator};

pub const CHECKS: &[Check] = &[("prerequisites", prerequisites)];

fn prerequisites() -> String {
    let azure = Simulator::start_empty();
    azure.behave(|behaviour| behaviour.polls = 0);
    let mut tf = azure.workspace();
    tf.use_azurerm(Tool::AZURERM_4).without_azfix().config(include_str!("../../../prerequisites/main.tf"));
    tf.var("redis", true).apply();
    let made: Prerequisites = serde_json::from_value(tf.output("prerequisites")).expect("a prerequisite is missing");
    assert_eq!(made.variables(), azure.prerequisites().variables());
    tf.destroy();
    assert_eq!(azure.find(&made.resource_group_id), None);
    "azurerm 4.74.0 makes the same prerequisites that a fresh simulator holds, and destroys them.".into()
}
