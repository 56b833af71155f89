//! azfix: a Terraform provider for twelve Azure resources. `docs/architecture.md` is the map of this crate.

// Nothing that comes from Terraform, Azure or a user may cause a panic.
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::string_slice))]
// Futures nest deeply here, and a debug build copies each onto the stack several times.
#![warn(clippy::large_futures)]
// `pub` is for what `main.rs` and the tests use. This library is offered to no one else.
#![warn(unreachable_pub)]

pub mod arm;
pub mod engine;
mod explain;
#[cfg(unix)]
pub mod front;
pub mod id;
pub mod install;
pub mod locks;
pub mod mapping;
pub mod plan;
pub mod provider;
pub mod resources;
pub mod schema;
pub mod server;
pub mod value;

/// The version that Terraform sees.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
