//! Locking a standard mutex.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one call becomes a diagnostic, and must not take the other calls with it by poisoning what they share.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
