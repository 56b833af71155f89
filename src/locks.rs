//! Locks that keep the writers of one process out of each other's way.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use derive_more::Display;
use parking_lot::Mutex;
use tokio::sync::RwLock;

/// What writers share, by its ID. Locks are always taken in the order of these variants, so no two callers can wait for
/// each other, and one ID under two variants is two locks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum LockKey {
    /// The object that is written.
    Object(String),
    /// Another object, which Azure involves in the write.
    Target(String),
    /// The virtual network that the object is in.
    Network(String),
    /// Its subnet. It comes last because it is taken anew for each try, while the others are held.
    Subnet(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[display("{key}")]
pub struct Lock {
    key: LockKey,
    is_shared: bool,
}

impl Lock {
    pub fn exclusive(mut key: LockKey) -> Self {
        let (LockKey::Object(id) | LockKey::Target(id) | LockKey::Network(id) | LockKey::Subnet(id)) = &mut key;
        *id = id.to_lowercase();
        Self { key, is_shared: false }
    }

    /// Excludes only exclusive holders.
    pub fn shared(key: LockKey) -> Self {
        Self { is_shared: true, ..Self::exclusive(key) }
    }
}

/// Held locks, which are released when this is dropped.
#[derive(Default)]
pub struct Guards(Vec<Box<dyn Send + Sync>>);

#[derive(Default)]
pub struct Locks {
    by_key: Mutex<HashMap<LockKey, Arc<RwLock<()>>>>,
    writes: AtomicU64,
}

impl Locks {
    /// Runs an apply, whether azfix's or a forwarded one. No snapshot from before its start or its end is used again.
    pub async fn writing<T>(&self, apply: impl Future<Output = T>) -> T {
        self.writes.fetch_add(1, Ordering::Relaxed);
        let result = apply.await;
        self.writes.fetch_add(1, Ordering::Relaxed);
        result
    }

    /// A number that changes whenever an apply starts or ends.
    pub(crate) fn writes(&self) -> u64 {
        self.writes.load(Ordering::Relaxed)
    }

    /// Waits for all of these, first come, first served. It calls `on_wait` with each lock that someone else holds.
    pub async fn acquire(&self, mut wanted: Vec<Lock>, on_wait: impl Fn(&Lock)) -> Guards {
        // Of two requests for one key, the exclusive one sorts first and stays.
        wanted.sort();
        wanted.dedup_by(|later, earlier| later.key == earlier.key);

        let mut guards = Guards::default();
        for wanted in wanted {
            let shared = self.by_key.lock().entry(wanted.key.clone()).or_default().clone();
            let is_free = if wanted.is_shared { shared.try_read().is_ok() } else { shared.try_write().is_ok() };
            if !is_free {
                on_wait(&wanted);
            }
            guards.0.push(match wanted.is_shared {
                true => Box::new(shared.read_owned().await),
                false => Box::new(shared.write_owned().await),
            });
        }
        guards
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn try_acquire(locks: &Locks, wanted: &[Lock]) -> Option<Guards> {
        locks.acquire(wanted.into(), |_| ()).now_or_never()
    }

    #[test]
    fn a_caller_never_waits_for_itself() {
        let keys = [LockKey::Target("/a".into()), LockKey::Subnet("/a".into()), LockKey::Subnet("/A".into())];
        assert!(try_acquire(&Locks::default(), &keys.map(Lock::exclusive)).is_some());
    }

    #[test]
    fn shared_holders_exclude_only_an_exclusive_one_in_any_letter_case() {
        let locks = Locks::default();
        let shared = [Lock::shared(LockKey::Network("/a".into()))];
        let exclusive = [Lock::exclusive(LockKey::Network("/A".into()))];
        let held = [try_acquire(&locks, &shared).unwrap(), try_acquire(&locks, &shared).unwrap()];
        assert!(try_acquire(&locks, &exclusive).is_none());
        drop(held);
        assert!(try_acquire(&locks, &exclusive).is_some());
    }
}
