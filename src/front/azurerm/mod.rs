//! The real azurerm: finding it, checking it, its schema and its processes.

mod cache;
mod child;
mod lock_file;
mod package;
mod pool;
mod schema;
mod stderr;

pub use child::{Child, Fault};
pub use lock_file::locked;
pub use package::Package;
pub use pool::Pool;
pub use schema::{Schema, TypeSchema};
