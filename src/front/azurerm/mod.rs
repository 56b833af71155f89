//! The real azurerm: finding it, checking it, its schema and its processes.

mod cache;
mod child;
mod constraints;
mod files;
mod lock_file;
mod overrides;
mod package;
mod pool;
mod schema;
mod stderr;

pub(super) use child::{Child, Fault};
pub(super) use constraints::check_constraints;
pub(super) use lock_file::{Locked, locked};
pub(super) use overrides::check_overrides;
pub(super) use package::Package;
pub(super) use pool::Pool;
pub(super) use schema::{Schema, TypeSchema};

/// The key in private state at which azurerm's SDK looks for a resource's timeouts, as for a read or a delete.
pub(super) const SDK_TIMEOUTS: &str = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";
