//! Priorities, which no two endpoints of a profile may share.
//!
//! Terraform applies the halves of a swap separately, and Azure would refuse whichever came first. Moving one endpoint
//! out of the way "for now" is a real failover, so nothing moves until every move can follow at once: when each holder
//! in a ring is itself waiting here for the next one's priority, or when the provider block allows an exchange.

mod claims;
mod moves;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use self::claims::Claims;
use self::moves::{Rank, Ranking};
use crate::arm::Backoff;
use crate::engine::{Context, Failure, Fallible};
use crate::mapping::Edit;

pub(super) const ARGUMENT: &str = "priority";
pub(super) const PATH: &str = "properties/priority";
pub(super) const RANGE: RangeInclusive<i64> = 1..=1000;

/// How long a holder gets to move.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Priorities {
    allows_exchange: bool,
    pub(super) claims: Claims,
    ranking: Ranking,
    /// The priority that each running write wants, by its endpoint's [`key`].
    wanted: Mutex<HashMap<String, i64>>,
    /// Wakes the writes that wait, whenever a priority may have become free.
    freed: Notify,
}

impl Priorities {
    pub(crate) fn new(allows_exchange: bool) -> Self {
        let (claims, ranking, wanted) = Default::default();
        Self { allows_exchange, claims, ranking, wanted, freed: Notify::new() }
    }

    pub(super) fn note_deletion(&self, cx: &Context<'_>) {
        self.ranking.note(&key(cx), None);
        self.freed.notify_waiters();
    }

    /// Makes a write of the endpoint, once the priority that it is to get is free.
    pub(super) async fn write<F>(&self, cx: &Context<'_>, edit: &Edit<'_>, write: impl Fn() -> F) -> Fallible
    where
        F: Future<Output = Fallible>,
    {
        let Some(wanted) = edit.planned[ARGUMENT].as_int().filter(|_| edit.change().touches(&[ARGUMENT])) else {
            return write().await;
        };
        // Under `create_before_destroy`, an endpoint that exists has a create's ID, and is not about to move.
        let _wish = (!cx.prior.is_null()).then(|| Wish::register(self, key(cx), wanted));
        let patience = PATIENCE.min(cx.timeout / 2);
        let (deadline, mut backoff) = (Instant::now() + patience, Backoff::polling());
        loop {
            let freed = self.freed.notified();
            let obstacle = match self.make_way(cx, wanted).await? {
                Some(holder) => held_by(cx, wanted, &holder, patience),
                None => match write().await {
                    // Another apply has taken it since our look, or the look lagged.
                    Err(Failure::Azure(error)) if error.has_status(400) && error.mentions("priorit") => error.into(),
                    Err(failure) => return Err(failure),
                    Ok(()) => {
                        self.ranking.note(&key(cx), Some(wanted));
                        cx.cancel_undo();
                        return Ok(());
                    }
                },
            };
            cx.unlock();
            if Instant::now() >= deadline {
                return Err(obstacle);
            }
            tokio::select! {
                biased;
                () = freed => {}
                () = tokio::time::sleep_until(deadline) => {}
                () = cx.pause(&mut backoff, None, "Another endpoint has the priority.") => {}
            }
        }
    }

    /// Frees `wanted` if that can be done now, and else gives the endpoint that holds it. It leaves the profile locked.
    async fn make_way(&self, cx: &Context<'_>, wanted: i64) -> Fallible<Option<Rank>> {
        cx.lock().await;
        let (ranks, own_key) = (self.ranking.read(cx).await?, key(cx));
        let Some(holder) = ranks.iter().find(|rank| rank.priority == wanted && rank.key != own_key) else {
            return Ok(None);
        };
        let own = ranks.iter().find(|rank| rank.key == own_key);
        let ring = match own {
            Some(own) if self.allows_exchange => Some(vec![own, holder]),
            Some(own) => self.ring_from(own, &ranks),
            None => None,
        };
        match ring {
            // An endpoint that exists is not this create's to move. The write reports it.
            Some(_) if cx.prior.is_null() => {}
            Some(ring) => {
                self.ranking.make(cx, moves::rotation(&ring, &ranks)?).await?;
                cx.cancel_undo();
            }
            // A new endpoint has no place to trade. The holder is put back unless the create follows.
            None if self.allows_exchange => self.ranking.make(cx, moves::step_aside(holder, &ranks)?).await?,
            None => return Ok(Some(holder.clone())),
        }
        Ok(None)
    }

    /// The endpoints, from `first` on, of which each is waiting for the next one's priority and the last for the
    /// first one's.
    fn ring_from<'a>(&self, first: &'a Rank, ranks: &'a [Rank]) -> Option<Vec<&'a Rank>> {
        let wanted = self.wanted.lock();
        let mut ring = vec![first];
        while ring.len() <= ranks.len() {
            let priority = *wanted.get(&ring.last()?.key)?;
            let holder = ranks.iter().find(|rank| rank.priority == priority)?;
            if holder.key == first.key {
                return Some(ring);
            }
            ring.push(holder);
        }
        None
    }
}

/// A running write's entry in [`Priorities::wanted`]. It goes however the write ends.
struct Wish<'a>(&'a Priorities, String);

impl<'a> Wish<'a> {
    fn register(priorities: &'a Priorities, key: String, wanted: i64) -> Self {
        priorities.wanted.lock().insert(key.clone(), wanted);
        Self(priorities, key)
    }
}

impl Drop for Wish<'_> {
    fn drop(&mut self) {
        self.0.wanted.lock().remove(&self.1);
        self.0.freed.notify_waiters();
    }
}

/// The endpoint's ID in lower case, since Traffic Manager returns it in another case than it takes.
fn key(cx: &Context<'_>) -> String {
    cx.id.to_string().to_lowercase()
}

fn held_by(cx: &Context<'_>, wanted: i64, holder: &Rank, patience: Duration) -> Failure {
    let (own, holder) = (cx.id.object.name(), &holder.name);
    Failure::Message(format!(
        "{own:?} cannot take `{ARGUMENT}` {wanted} while {holder:?} has it, and {holder:?} did not move within \
         {patience:?}. Nothing was changed.\n\nIf {holder:?} is to stay, give each its own {ARGUMENT}. If it is to \
         move in this apply, Terraform did not run its change beside this one: one depends on the other, or waiting \
         endpoints filled -parallelism. With `allow_traffic_manager_exchange = true` \
         (AZFIX_ALLOW_TRAFFIC_MANAGER_EXCHANGE), they trade places at once, in any order."
    ))
}
