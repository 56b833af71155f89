//! How every write is sent: under the call's locks, and again after a transient error.

use super::{Admission, Context, Failure, Fallible, Sent};
use crate::arm::{Backoff, Completion, Request};
use crate::locks::{Guards, Lock};
use crate::sync::lock;

impl Context<'_> {
    /// Makes an attempt at a write, and again after each transient error. An attempt starts from a GET wherever
    /// repeating it blindly could do harm.
    ///
    /// The call's locks stay held afterwards, so that it finishes its steps before the next writer begins.
    pub(crate) async fn retry_write<T, F: Future<Output = Fallible<T>>>(&self, attempt: impl Fn() -> F) -> Fallible<T> {
        let mut backoff = Backoff::retrying();
        loop {
            self.lock().await;
            let error = match self.once_admitted(Box::pin(attempt())).await {
                Err(Failure::Azure(error)) => error,
                ended => {
                    self.progress().has_begun |= ended.is_ok();
                    return ended;
                }
            };
            self.extension.note_error(self, &error);
            let error = self.arm.check_retry(error)?;
            // A call with nothing half-made lets others go first, since they may not meet the same obstacle.
            if !self.progress().has_begun {
                self.unlock();
            }
            self.arm.back_off(&mut backoff, &error).await;
        }
    }

    /// Sends a write that is safe to repeat, until it has taken effect.
    pub(crate) async fn retry_request(&self, request: &Request) -> Fallible {
        self.retry_write(|| self.send(request)).await.map(drop)
    }

    /// Sends a write once, and follows its long-running operation. Call it within [`retry_write`](Self::retry_write).
    pub(crate) async fn send(&self, request: &Request) -> Fallible<Completion> {
        let note = |sent| self.note_sent(request.path(), sent);
        let earlier = self.sent_to(request.path());
        let is_first = !earlier.may_have_landed();
        // The record comes first, since the call can be cut off while the request is on its way.
        if is_first {
            note(Sent::Possibly);
        }
        let accepted = self.arm.send(request).await.inspect_err(|error| {
            if is_first && !error.leaves_doubt() {
                note(Sent::Refused);
            }
        })?;
        note(Sent::Accepted);
        let completion = self.arm.follow(request, &accepted).await.inspect_err(|error| {
            if !error.leaves_doubt() {
                note(Sent::Failed);
            }
        })?;
        if earlier == Sent::Failed {
            self.engine.recent_writes.note_second_try(request.path());
        }
        Ok(completion)
    }

    /// Takes the call's locks, unless it holds them.
    pub(crate) async fn lock(&self) {
        if lock(&self.held_locks).is_none() {
            let guards = self.acquire(self.extension.locks(&self.id.object, self.object_state())).await;
            *lock(&self.held_locks) = Some(guards);
        }
    }

    /// Keeps the locks even while a first write is retried, since what is sent was decided under them.
    pub(crate) fn keep_locks(&self) {
        self.progress().has_begun = true;
    }

    /// Lets other writers go. The next write takes the locks again.
    pub(crate) fn unlock(&self) {
        *lock(&self.held_locks) = None;
    }

    /// Takes locks that come after the call's own in the order of locks.
    pub(crate) async fn acquire(&self, wanted: Vec<Lock>) -> Guards {
        let note_wait = |held: &Lock| {
            // An error from Azure says more about a timeout than the queue does.
            if !self.arm.journal().has_waited() {
                self.arm.note_wait(format!("Other writes to {held} came first."));
            }
        };
        self.engine.locks.acquire_telling(wanted, note_wait).await
    }

    async fn once_admitted<T>(&self, mut attempt: impl Future<Output = Fallible<T>> + Unpin) -> Fallible<T> {
        let Admission { guards, ends_on_acceptance } = self.extension.admit(self).await?;
        let accepted = self.arm.next_acceptance();
        tokio::select! {
            biased;
            result = &mut attempt => result,
            () = accepted, if ends_on_acceptance => {
                drop(guards);
                attempt.await
            }
        }
    }
}
