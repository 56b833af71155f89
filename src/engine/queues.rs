//! Writers go side by side until Azure objects.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::OwnedMutexGuard;

pub type Turn = OwnedMutexGuard<()>;

/// Queues by the ID of whatever their writers share, in any letter case.
#[derive(Default)]
pub struct Queues(Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>);

impl Queues {
    /// The queue for `id`, which is opened if there is none.
    pub fn open(&self, id: &str) -> Arc<tokio::sync::Mutex<()>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(id.to_lowercase()).or_default().clone()
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains_key(&id.to_lowercase())
    }
}
