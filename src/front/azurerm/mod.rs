//! The real azurerm: finding it, checking it, its schema and its processes.

mod cache;
mod child;
mod lock_file;
mod package;
mod pool;
mod schema;
mod stderr;

pub(super) use child::{Child, Fault};
pub(super) use lock_file::locked;
pub(super) use package::Package;
pub(super) use pool::Pool;
pub(super) use schema::{Schema, TypeSchema};
