//! The words that resources are declared in.
//!
//! A field is declared once. Its schema, validation, planning, request bodies, reading and reference page all follow
//! from that declaration.

mod builder;
mod change;
pub mod check;
mod field;
pub mod lens;
mod meaning;
mod nested;
mod resource;
pub mod tags;
pub mod timeouts;

pub use builder::{block, blocks, flag, list, map, number, set, text};
pub use change::{Change, Condition, Difference};
pub use check::Check;
pub use field::{ChangedBy, Field, Omitted, Origin, Replace, Requirement, Role, Shape, object_type};
pub use lens::Lens;
pub use meaning::{Equivalence, blank, complete};
pub use nested::{ByChoice, Nested, Removal, Strays};
pub use resource::{
    Access, Address, Awaited, DataSource, Exclusive, Lookup, Part, Patch, Place, Resource, Samples, SoftDelete,
    TagRoute, Update, Validator, ZoneDefault,
};
