//! The pure mapping between state and ARM's JSON, and from a planned change to the writes that make it.

mod edit;
mod members;
mod overlay;
mod pending;
mod read;
mod rebase;
mod request;
mod result;
pub mod stored;
pub mod tags;

use std::collections::BTreeMap;

pub use edit::Edit;
pub use members::{changed_members, created_members};
pub use read::{Scope, read, read_resource, sub_resources_needed, without_default_blocks, without_unreturned};
pub use request::{create_body, rewrite, singleton_child_body, update, writable};
pub use result::{Unstored, resolve, unstored, weakened};

use crate::schema::TerraformId;
use crate::value::Json;

/// What Azure has said about a resource.
#[derive(Clone, Debug)]
pub struct Live {
    pub id: TerraformId,
    pub body: Json,
    /// Whether no operation on the resource is under way.
    pub is_settled: bool,
    /// A sub-resource that is missing here was not read, or could not be, and its fields keep their prior values.
    pub sub_resources: BTreeMap<&'static str, Reading>,
}

#[derive(Clone, Debug)]
pub enum Reading {
    /// Null if the resource has no such sub-resource.
    Found(Json),
    /// Secrets that the provider block keeps out of state.
    Withheld,
}

impl Live {
    pub fn new(id: impl Into<TerraformId>, body: Json) -> Self {
        Self { id: id.into(), body, is_settled: true, sub_resources: BTreeMap::new() }
    }
}
