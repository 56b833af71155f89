//! Writers to a subnet go side by side until Azure says that its network is busy, and from then on one at a time.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use super::API_VERSION;
use crate::arm::{self, Backoff, Cause, Class, ProvisioningState, Request};
use crate::engine::locks::{Lock, LockKey};
use crate::engine::{Admission, Context, Failure};
use crate::sync::lock;

/// A subnet's state is only a hint, so a write is tried after this long whatever the subnet says.
const PATIENCE: Duration = Duration::from_secs(120);

/// Where Azure has told a writer that the subnet is busy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Objection {
    InTheAnswer,
    /// Only at the end of an operation that it had accepted.
    InTheOperation,
}

/// The subnets that have been busy, by their IDs in lower case.
#[derive(Default)]
pub struct BusySubnets(Mutex<HashMap<String, Objection>>);

impl BusySubnets {
    pub fn note_error(&self, subnet: &str, error: &arm::Error) {
        if error.class() == Class::NetworkBusy {
            let new = if error.cause == Cause::Operation { Objection::InTheOperation } else { Objection::InTheAnswer };
            lock(&self.0).entry(subnet.to_lowercase()).and_modify(|old| *old = new.max(*old)).or_insert(new);
        }
    }

    pub async fn admit(&self, cx: &Context<'_>, subnet: &str) -> Admission {
        if self.objection(subnet).is_none() {
            return Admission::default();
        }
        let guards = cx.acquire(vec![Lock::exclusive(LockKey::Subnet(subnet.to_owned()))]).await;
        // Running out of patience is no error.
        let _ = tokio::time::timeout(PATIENCE, wait_until_idle(cx, subnet)).await;

        // An operation takes much longer than it keeps the subnet busy, so the next writer need not wait for its end,
        // unless that is where this subnet objects.
        Admission { guards, ends_on_acceptance: self.objection(subnet) == Some(Objection::InTheAnswer) }
    }

    fn objection(&self, subnet: &str) -> Option<Objection> {
        lock(&self.0).get(&subnet.to_lowercase()).copied()
    }
}

/// Creating an endpoint takes no right to read its subnet, so an error here only leaves the backoff to do the job.
async fn wait_until_idle(cx: &Context<'_>, subnet: &str) {
    let (get, mut backoff) = (Request::get(subnet, API_VERSION), Backoff::polling());
    loop {
        match cx.peek(&get).await {
            Ok(body) if ProvisioningState::of(&body).is_in_progress() => {
                cx.pause_after_error(&mut backoff, None, format!("{subnet} is being written.")).await;
            }
            Err(Failure::Azure(error)) if error.retry_after.is_some() => {
                cx.pause_after_error(&mut backoff, error.retry_after, &error).await;
            }
            _ => return,
        }
    }
}
