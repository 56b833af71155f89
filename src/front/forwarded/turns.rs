//! Writers go side by side until their parent has refused one of them, and from then on one at a time.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::locks::{Guards, Lock, LockKey, Locks};

#[derive(Default)]
pub(crate) struct Turns {
    /// Shared with the types that azfix serves.
    pub locks: Arc<Locks>,
    /// The parents that have refused a write in this run.
    refusing: Mutex<HashSet<String>>,
}

impl Turns {
    pub(super) async fn take(&self, type_name: &str, parents: &[String]) -> Guards {
        let mut wanted = Vec::new();
        for parent in parents {
            // While azfix writes the parent itself, this stands in for the lock that azurerm would have held.
            wanted.push(Lock::shared(LockKey::Object(parent.clone())));
            // Turns go by the key that private endpoints share, whether or not the parent is a network.
            let turn = LockKey::Network(parent.clone());
            wanted.push(if self.refusing.lock().contains(parent) { Lock::exclusive(turn) } else { Lock::shared(turn) });
        }
        self.acquire(type_name, wanted).await
    }

    /// Keeps out azurerm's writes of the children of `id`, some of which PUT the whole parent with the tags that they
    /// have read.
    pub(super) async fn take_alone(&self, type_name: &str, id: &str) -> Guards {
        self.acquire(type_name, vec![Lock::exclusive(LockKey::Object(id.to_owned()))]).await
    }

    pub(super) fn note_refusal(&self, parents: &[String]) {
        self.refusing.lock().extend(parents.iter().cloned());
    }

    async fn acquire(&self, type_name: &str, wanted: Vec<Lock>) -> Guards {
        let tell = |lock: &Lock| log::info!("A forwarded write of {type_name} waits for its turn at {lock}");
        self.locks.acquire(wanted, tell).await
    }
}

/// The outermost resource in an ID, in lower case. An association's ID goes on after a `|`.
pub(super) fn parent_of(id: &str) -> String {
    id.split(['/', '|']).take(9).collect::<Vec<_>>().join("/").to_lowercase()
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    const NETWORK: &str = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/hub";

    #[test]
    fn only_a_refusal_makes_an_endpoint_wait_and_a_tag_edit_keeps_out_only_azurerm() {
        let (turns, parents) = (Turns::default(), [parent_of(&format!("{NETWORK}|/another/id"))]);
        let forwarded = || turns.take("", &parents).now_or_never();
        let endpoint =
            || turns.locks.acquire(vec![Lock::shared(LockKey::Network(NETWORK.into()))], |_| ()).now_or_never();
        let may_start_beside = |_held: Option<Guards>| [forwarded().is_some(), endpoint().is_some()];

        assert_eq!(may_start_beside(forwarded()), [true, true]);
        assert_eq!(may_start_beside(turns.take_alone("", NETWORK).now_or_never()), [false, true]);
        turns.note_refusal(&parents);
        assert_eq!(may_start_beside(forwarded()), [false, false]);
    }
}
