//! The acceptance tests of azfix: a simulator of Azure, a harness that drives a real CLI, and the project's tasks.
//!
//! There are two kinds of scenario:
//! - A **portable** one needs nothing but a subscription. It is a function of a [`Context`] in [`scenarios`], and runs
//!   both as a test against a fresh simulator and in the sandbox suite.
//! - One that **injects faults** or chooses a [`simulator::Behaviour`] takes the [`Simulator`] itself, and is a test in
//!   `tests/cli/`.
//!
//! Both [`declare`] resources in a [`Workspace`], and assert on plans, state and [`Requests`].

pub mod harness;
mod prerequisites;
mod request;
pub mod scenarios;
pub mod simulator;
pub mod tasks;

pub use harness::estate::Estate;
pub use harness::{Context, Workspace, declare, estate, sample};
pub use prerequisites::Prerequisites;
pub use request::{Request, Requests};
pub use simulator::Simulator;
