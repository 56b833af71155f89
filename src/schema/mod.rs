//! The words that resources are declared in.
//!
//! A field is declared once. Its schema, validation, planning, request bodies, reading and reference page all follow
//! from that declaration.

mod address;
mod builder;
mod change;
pub mod check;
mod data_source;
mod equality;
mod field;
pub mod identity;
pub mod lens;
mod nested;
mod reference;
mod resource;
mod sub_resource;
pub mod tags;
pub mod timeouts;

pub use address::{Address, Deletion, Slice, Suffix, TerraformId};
pub use builder::{block, blocks, bool, list, map, number, set, string};
pub use change::{Change, Condition, Difference};
pub use check::Check;
pub use data_source::{DataSource, Lookup};
pub use equality::{Equivalence, blank, complete};
pub use field::{ChangedBy, Field, Omitted, Origin, Replace, Requirement, Role, Shape, object_type, replace_members};
pub use lens::Lens;
pub use nested::{ByChoice, Nested, Removal, Strays};
pub use reference::Reference;
pub use resource::{Resource, TagRoute, Update, Validator};
pub use sub_resource::{Access, SubResource};
pub use timeouts::Operation;
