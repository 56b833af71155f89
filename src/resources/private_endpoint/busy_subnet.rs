//! Writers to a subnet go side by side until Azure says that its network is busy, and from then on one at a time.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::API_VERSION;
use crate::arm::{self, Backoff, Cause, Class, Completion, ProvisioningState, Request};
use crate::engine::{Context, Failure, Fallible, Try};
use crate::locks::{Guards, Lock, LockKey};

/// A subnet's state is only a hint, so a write is tried after this long whatever the subnet says.
const PATIENCE: Duration = Duration::from_secs(120);
/// How long a subnet may be `Failed`, as it can be between the tries of its own writer, before a write gives up.
const FAILED_PATIENCE: Duration = Duration::from_secs(150);

/// Where Azure has told a writer that the subnet is busy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Objection {
    InTheAnswer,
    /// Only at the end of an operation that it had accepted.
    InTheOperation,
}

#[derive(Clone, Copy)]
struct Subnet {
    objection: Objection,
    /// Since when every read has shown it as `Failed`.
    failed_since: Option<Instant>,
}

/// The subnets that have been busy, by their IDs in lower case.
#[derive(Default)]
pub(super) struct BusySubnets(Mutex<HashMap<String, Subnet>>);

impl BusySubnets {
    /// Makes one try at a write to the subnet with this ID, in its turn if the subnet has been busy.
    pub(super) async fn admit(&self, cx: &Context<'_>, id: &str, mut attempt: Try<'_>) -> Fallible<Option<Completion>> {
        let is_busy = self.0.lock().contains_key(&id.to_lowercase());
        let (turn, objection) = if is_busy { self.take_turn(cx, id).await? } else { Default::default() };
        let accepted = cx.next_acceptance();
        let ended = tokio::select! {
            biased;
            ended = &mut attempt => ended,
            // An operation takes much longer than it keeps the subnet busy, so the next writer need not wait for its
            // end, unless that is where this subnet objects.
            () = accepted, if objection == Some(Objection::InTheAnswer) => {
                drop(turn);
                attempt.await
            }
        };
        if let Err(Failure::Azure(error)) = &ended {
            self.note_error(id, error);
        }
        ended
    }

    fn note_error(&self, id: &str, error: &arm::Error) {
        if error.class() == Class::NetworkBusy {
            let objection =
                if error.cause == Cause::Operation { Objection::InTheOperation } else { Objection::InTheAnswer };
            let mut subnets = self.0.lock();
            let subnet = subnets.entry(id.to_lowercase()).or_insert(Subnet { objection, failed_since: None });
            subnet.objection = subnet.objection.max(objection);
        }
    }

    async fn take_turn(&self, cx: &Context<'_>, id: &str) -> Fallible<(Guards, Option<Objection>)> {
        let guards = cx.acquire(vec![Lock::exclusive(LockKey::Subnet(id.to_owned()))]).await;
        // Running out of patience is no error.
        let has_failed = tokio::time::timeout(PATIENCE, wait_until_idle(cx, id)).await == Ok(ProvisioningState::Failed);

        let mut subnets = self.0.lock();
        let Some(subnet) = subnets.get_mut(&id.to_lowercase()) else { return Ok(Default::default()) };
        subnet.failed_since = has_failed.then(|| subnet.failed_since.unwrap_or_else(Instant::now));
        // A write that Azure has not refused yet is still tried.
        if subnet.failed_since.is_some_and(|since| since.elapsed() > FAILED_PATIENCE) && cx.log().has_sent_below("") {
            let problem = format!("The subnet {id} is Failed, and waiting will not mend it. Write it again first.");
            return Err(Failure::Message(problem));
        }
        Ok((guards, Some(subnet.objection)))
    }
}

/// Creating an endpoint takes no right to read its subnet, so an error here only leaves the backoff to do the job.
async fn wait_until_idle(cx: &Context<'_>, subnet: &str) -> ProvisioningState {
    let (get, mut backoff) = (Request::get(subnet, API_VERSION), Backoff::polling());
    loop {
        match cx.peek(&get).await.map(|body| ProvisioningState::of(&body)) {
            Ok(ProvisioningState::InProgress(_)) => {
                cx.pause_after_error(&mut backoff, None, format!("{subnet} is being written.")).await;
            }
            Err(Failure::Azure(error)) if error.retry_after.is_some() => {
                cx.pause_after_error(&mut backoff, error.retry_after, &error).await;
            }
            state => return state.unwrap_or(ProvisioningState::Settled),
        }
    }
}
