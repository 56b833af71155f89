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
