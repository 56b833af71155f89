//! Retrying a write, in turn with the other writers to its target and its subnet.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::failure::{Failure, Fallible};
use super::job::Job;
use super::queues::Guard;
use crate::arm::{Backoff, Cause, Class, ProvisioningState, Request, Secrets};

/// A subnet's state is only a hint, so a write is tried after this long whatever the subnet says.
const SUBNET_PATIENCE: Duration = Duration::from_secs(120);

impl Job<'_> {
    /// Makes an attempt at a write, and again after each transient error. An attempt starts from a GET wherever
    /// repeating it blindly could do harm.
    pub async fn retry_write<T, F: Future<Output = Fallible<T>>>(&self, attempt: impl Fn() -> F) -> Fallible<T> {
        let mut backoff = Backoff::retrying();
        loop {
            let error = match self.in_turn(Box::pin(attempt())).await {
                Err(Failure::Azure(error)) => error,
                done => return done,
            };
            self.arm.back_off(&mut backoff, error).await?;
        }
    }

    /// Sends a write that is safe to repeat, until it has taken effect.
    pub async fn retry_request(&self, request: &Request) -> Fallible {
        self.retry_write(|| async { Ok(self.arm.write(request).await.map(drop)?) }).await
    }

    /// Every writer queues for its target before its subnet, so two can never wait for each other.
    async fn in_turn<T>(&self, mut attempt: impl Future<Output = Fallible<T>> + Unpin) -> Fallible<T> {
        let _target = match self.resource.queue {
            Some(queue) => Some(self.take_turn(&queue(&self.id, self.subject)).await),
            None => None,
        };
        let Some(subnet) = self.resource.subnet.and_then(|name| self.subject[name].as_str()) else {
            return attempt.await;
        };
        let queues = &self.engine.queues;
        let mut turn = None;
        if queues.is_open(subnet) {
            turn = Some(self.take_turn(subnet).await);
            // Running out of patience is no error.
            let _ = tokio::time::timeout(SUBNET_PATIENCE, Box::pin(self.wait_for_subnet(subnet))).await;
        }

        // An operation takes much longer than it keeps the subnet busy. So the next writer goes as soon as Azure has
        // accepted this one, unless this subnet's objections come only at the end of an operation.
        let ends_early = turn.is_some() && !queues.open(subnet).objects_late.load(Ordering::Relaxed);
        let accepted = self.arm.next_acceptance();
        let result = tokio::select! {
            result = &mut attempt => result,
            () = accepted, if ends_early => {
                drop(turn);
                attempt.await
            }
        };
        if let Err(Failure::Azure(error)) = &result
            && error.class() == Class::NetworkBusy
        {
            queues.open(subnet).objects_late.fetch_or(error.cause == Cause::Operation, Ordering::Relaxed);
        }
        result
    }

    async fn take_turn(&self, shared: &str) -> Guard {
        let line = self.engine.queues.open(shared).line.clone();
        // An error from Azure says more about a timeout than the queue does.
        if line.try_lock().is_err() && !self.arm.journal().has_waited() {
            self.arm.note_wait(format!("Other writes to {shared} came first."));
        }
        line.lock_owned().await
    }

    /// Creating an endpoint takes no right to read its subnet, so an error here only leaves the backoff to do the job.
    async fn wait_for_subnet(&self, subnet: &str) {
        // With a journal of its own, so that a timeout still names Azure's answer to the write.
        let arm = self.arm.fork(Secrets::default());
        let (get, mut backoff) = (Request::get(subnet, self.resource.api_version), Backoff::polling());
        loop {
            match arm.send(&get).await {
                Ok(answer) if ProvisioningState::of(&answer.body).is_in_progress() => {
                    arm.pause(&mut backoff, answer.retry_after(), format!("{subnet} is being written.")).await;
                }
                Err(error) if error.retry_after.is_some() => arm.pause(&mut backoff, error.retry_after, &error).await,
                _ => return,
            }
        }
    }
}
