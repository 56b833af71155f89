//! The only create, read, update, delete, import and list. It knows no resource: a declaration describes one, and a
//! [`Writer`], a [`Lifecycle`] or a [`Task`] adds what is particular to it.
//!
//! An apply goes from `steps.rs`, which lists what to do, through the loop in `apply.rs` to `ending.rs`. A step changes
//! Azure through `write.rs`, and reads again through `reread.rs`.

mod apply;
mod confirm;
mod context;
mod data;
mod ending;
mod extension;
mod failure;
mod import;
mod last_look;
mod list;
mod log;
pub(crate) mod object;
mod pending;
pub(crate) mod preview;
mod private_state;
mod read;
mod reread;
mod snapshots;
mod steps;
mod sub_resources;
pub(crate) mod tags;
#[cfg(test)]
mod tests;
mod verdict;
mod write;

use std::sync::Arc;

pub(crate) use context::Context;
pub(crate) use extension::{Extensions, Lifecycle, Task, Try, Undo, Writer};
pub(crate) use failure::{Failure, Fallible, catch_panic};
pub use list::{Listed, list_fields};
pub use private_state::PrivateState;
pub(crate) use private_state::Stage;
pub(crate) use reread::{BRIEF_LAG, Doubt, LAG};
pub(crate) use steps::Step;
use tokio_util::sync::CancellationToken;
pub(crate) use write::{Start, Write};

pub(crate) use self::log::{Intent, Sent};
use self::reread::RecentWrites;
use self::snapshots::Snapshots;
use crate::arm::Client;
use crate::locks::Locks;
use crate::schema::tags::Policy;
use crate::value::{Diagnostics, Value};

/// What the provider block says about every resource.
#[derive(Clone)]
pub(crate) struct Settings {
    pub tags: Policy,
    pub store_access_keys: bool,
    /// `None` leaves these two to each type's declaration.
    pub refresh_by_lists: Option<bool>,
    pub replace_on_unknown: Option<bool>,
    pub explain: bool,
    /// Under `exec`, no configuration names azfix as a provider.
    pub is_under_exec: bool,
    pub extensions: Extensions,
}

pub(crate) struct Engine {
    pub arm: Client,
    subscription: String,
    settings: Settings,
    locks: Arc<Locks>,
    recent_writes: RecentWrites,
    snapshots: Snapshots,
    /// Cancelled when Terraform asks the provider to stop.
    stop: CancellationToken,
}

/// What a call leaves behind. Whatever exists is in `state`, whether or not there is an error.
pub struct Outcome {
    /// Null if the resource does not exist.
    pub state: Value,
    pub private: PrivateState,
    pub diagnostics: Diagnostics,
}

impl Engine {
    pub(crate) fn new(
        arm: Client,
        subscription: String,
        settings: Settings,
        locks: Arc<Locks>,
        stop: CancellationToken,
    ) -> Self {
        Self {
            arm,
            subscription,
            settings,
            locks,
            recent_writes: RecentWrites::default(),
            snapshots: Snapshots::default(),
            stop,
        }
    }
}
