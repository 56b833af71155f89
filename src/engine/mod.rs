//! The only create, read, update, delete, import and list. Resources describe; the engine sends.

mod confirm;
mod create;
mod data;
mod delete;
mod exclusive;
mod failure;
pub mod identity;
mod job;
mod list;
mod patch;
mod private_state;
mod queues;
mod read;
mod recover;
mod slot;
mod soft_delete;
mod sub_resources;
mod tags;
mod turns;
mod update;

pub use failure::catch_panic;
pub use list::{Listed, list_fields};
pub use private_state::PrivateState;
use tokio_util::sync::CancellationToken;

use crate::arm::Client;
use crate::schema::tags::Policy;
use crate::value::{Diagnostics, Value};

/// What the provider block says about how resources behave.
#[derive(Clone, Debug)]
pub struct Settings {
    pub tags: Policy,
    pub store_access_keys: bool,
    pub allow_put: bool,
    pub recover_soft_deleted: bool,
    pub purge_on_destroy: bool,
}

pub struct Engine {
    arm: Client,
    subscription: String,
    settings: Settings,
    queues: queues::Queues,
    /// Cancelled when Terraform asks the provider to stop.
    stop: CancellationToken,
}

/// What a call leaves behind. The state is true to Azure whether or not there is an error.
pub struct Outcome {
    /// Null if the resource does not exist.
    pub state: Value,
    pub private: PrivateState,
    pub diagnostics: Diagnostics,
}

impl Engine {
    pub fn new(arm: Client, subscription: String, settings: Settings, stop: CancellationToken) -> Self {
        Self { arm, subscription, settings, queues: queues::Queues::default(), stop }
    }
}
