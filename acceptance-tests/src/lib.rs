//! The acceptance tests of azfix: a simulator of Azure, a harness that drives a real CLI, and the project's tasks.
//!
//! There are two kinds of scenario:
//! - A **portable** one needs nothing but a subscription. It is a function of a [`Context`] in [`scenarios`], and runs
//!   both as a test against a fresh simulator and in the sandbox suite.
//! - One that **injects faults** or chooses a [`simulator::Behaviour`] takes the [`Simulator`] itself, and is a test in
//!   `tests/acceptance/`.
//!
//! Both write configuration into a [`Workspace`], and assert on plans, state and [`Requests`].

mod endpoint;
pub mod estate;
pub mod harness;
mod prerequisites;
mod request;
pub mod sample;
pub mod scenarios;
pub mod simulator;
pub mod tasks;

pub use endpoint::Endpoint;
pub use estate::Estate;
pub use harness::{Context, Workspace};
pub use prerequisites::Prerequisites;
pub use request::{Request, Requests};
pub use simulator::Simulator;
