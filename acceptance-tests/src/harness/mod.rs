//! Drives a real Terraform or OpenTofu. Whatever goes wrong here panics, with what was expected and what happened.

mod arm;
mod certificate;
mod context;
pub mod declare;
pub mod estate;
mod exec;
mod plan;
mod process;
mod run;
pub mod sample;
mod state;
mod subset;
pub mod tools;
mod workspace;
mod zone_group;

pub use arm::Arm;
pub use certificate::Certificate;
pub use context::Context;
pub use exec::AZURERM_BLOCK;
pub use plan::{Action, Change, Plan};
pub use process::{Running, interrupt_all, is_interrupted, isolation};
pub use run::{Diagnostic, Run};
pub use subset::assert_holds;
pub use tools::Tool;
pub use workspace::Workspace;
