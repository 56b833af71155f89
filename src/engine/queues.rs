//! Writers go side by side until Azure objects.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::OwnedMutexGuard;

pub type Guard = OwnedMutexGuard<()>;

#[derive(Default)]
pub struct Queue {
    pub line: Arc<tokio::sync::Mutex<()>>,
    /// Whether Azure has accepted a write here, and then failed its operation for being busy.
    pub objects_late: AtomicBool,
}

/// Queues by the ID of whatever their writers share, in any letter case.
#[derive(Default)]
pub struct Queues(Mutex<HashMap<String, Arc<Queue>>>);

impl Queues {
    /// The queue for `id`, which is opened if there is none.
    pub fn open(&self, id: &str) -> Arc<Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(id.to_lowercase()).or_default().clone()
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains_key(&id.to_lowercase())
    }
}
