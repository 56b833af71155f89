//! A number that siblings may not share, such as a Traffic Manager priority.
//!
//! Terraform applies the two halves of a swap separately, and Azure would refuse whichever came first. So on a clash
//! a job moves its own resource out of the way, leaves the queue and waits for the other to move. It never writes a
//! sibling.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::failure::{Failure, Fallible};
use super::job::Job;
use super::recover::Undo;
use crate::arm::{Backoff, Request};
use crate::mapping::Edit;
use crate::schema::{Address, Exclusive, lens};
use crate::value::Json;

/// How long a sibling gets to move.
const PATIENCE: Duration = Duration::from_secs(60);

impl Job<'_> {
    /// Fails with a clash if the edit wants a value that a sibling holds. Call it while holding the queue.
    pub async fn check_exclusive(&self, edit: &Edit<'_>) -> Fallible {
        let Some(exclusive) = &self.resource.exclusive else { return Ok(()) };
        let wanted = edit.planned[exclusive.argument].as_int().filter(|_| edit.change().touches(&[exclusive.argument]));
        let Some(wanted) = wanted else { return Ok(()) };
        let is_holder = |child: &&Json| lens::get(child, exclusive.path) == wanted && !self.is_self(child);
        match self.family().await?.iter().find(is_holder) {
            Some(holder) => Err(Failure::Clash(lens::text(holder, "name").to_owned())),
            None => Ok(()),
        }
    }

    /// Makes a write, and again for a bounded time while it meets a clash.
    pub async fn in_spite_of_clashes<T, F: Future<Output = Fallible<T>>>(
        &self,
        edit: &Edit<'_>,
        write: impl Fn() -> F,
    ) -> Fallible<T> {
        let Some(exclusive) = &self.resource.exclusive else { return Box::pin(write()).await };
        let patience = PATIENCE.min(self.timeout / 2);
        let started = Instant::now();
        let mut backoff = Backoff::polling();
        loop {
            let holder = match Box::pin(write()).await {
                Err(Failure::Clash(holder)) => holder,
                // Another apply may have taken the value between our look and our write.
                Err(Failure::Azure(error)) if error.has_status(400) => match self.check_exclusive(edit).await {
                    Err(Failure::Clash(holder)) => holder,
                    _ => return Err(error.into()),
                },
                done => return done.inspect(|_| self.progress().undo = None),
            };
            if backoff.waits() == 0 {
                while !self.retry_write(|| self.park(exclusive)).await? {}
            }
            let (argument, own, wanted) = (exclusive.argument, self.id.name(), &self.subject[exclusive.argument]);
            let clash = format!("{own:?} cannot take `{argument}` {wanted} while {holder:?} has it");
            let Some(left) = patience.checked_sub(started.elapsed()) else {
                return Err(Failure::Message(format!(
                    "{clash}, and {holder:?} did not move within {patience:?}. Give each its own {argument}. To swap \
                     two, change both in one apply, with a -parallelism above 1 and neither depending on the other."
                )));
            };

            // The last try comes when patience ends, not a whole wait later.
            let _ = tokio::time::timeout(left, self.arm.pause(&mut backoff, None, clash)).await;
        }
    }

    /// Moves the resource, if it exists yet, to the last free value. False if another apply took that one first.
    async fn park(&self, exclusive: &Exclusive) -> Fallible<bool> {
        let family = self.family().await?;
        let value_of = |child: &Json| lens::get(child, exclusive.path).as_i64();
        let own = family.iter().find(|child| self.is_self(child)).and_then(value_of);
        let free =
            exclusive.range.clone().rev().find(|&value| !family.iter().any(|child| value_of(child) == Some(value)));
        let (Some(own), Some(free)) = (own, free) else { return Ok(true) };

        let move_to = |value: i64| {
            let mut body = json!({});
            lens::put(&mut body, exclusive.path, json!(value));
            Request::patch(&self.id, self.resource.api_version, body)
        };
        // After a lost reply the resource may be parked already, and `own` is then not the value to go back to.
        (self.progress().undo).get_or_insert_with(|| Undo {
            what: format!("{} {own}", exclusive.argument),
            requests: vec![move_to(own)],
        });
        let Err(error) = self.arm.write(&move_to(free)).await else { return Ok(true) };
        if error.has_status(400) && self.family().await?.iter().any(|child| value_of(child) == Some(free)) {
            log::info!("Retrying in 0s, at another {}: {error}", exclusive.argument);
            return Ok(false);
        }
        Err(error.into())
    }

    /// The parent's children. Without the right to read the parent there are none, and Azure reports any clash itself.
    async fn family(&self) -> Fallible<Vec<Json>> {
        let Address::InParent { children, .. } = self.resource.address else { return Ok(Vec::new()) };
        match self.arm.read(&Request::get(self.id.outermost(), self.resource.api_version)).await {
            Err(error) if error.has_status(403) || error.has_status(404) => Ok(Vec::new()),
            parent => Ok(lens::items(lens::get(&parent?, children)).to_vec()),
        }
    }

    fn is_self(&self, child: &Json) -> bool {
        lens::text(child, "id").eq_ignore_ascii_case(&self.id.to_string())
    }
}
