//! Drives a real Terraform or OpenTofu. Whatever goes wrong here panics, with what was expected and what happened.

mod arm;
mod certificate;
mod context;
mod plan;
mod process;
mod run;
mod state;
mod subset;
pub mod tools;
mod workspace;

pub use arm::Arm;
pub use certificate::Certificate;
pub use context::Context;
pub use plan::{Action, Change, Plan};
pub use process::{Running, interrupt_all, is_interrupted, isolation};
pub use run::{Diagnostic, Run};
pub use subset::assert_holds;
pub use tools::Tool;
pub use workspace::Workspace;
