//! One read is not proof. ARM's replicas lag behind a write and can flip back, so an answer that contradicts what
//! azfix has seen or done is read again before it is believed.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{Context, Failure, Fallible};
use crate::arm::{Backoff, Completion, Error, ProvisioningState, Reason, Request, Response};
use crate::schema::Operation;
use crate::value::Json;

/// How long a replica may lag: about half a minute.
pub(crate) const LAG: Duration = Duration::from_secs(32);
/// For a doubt that no write of this process has raised, such as a 404 in a refresh.
pub(crate) const BRIEF_LAG: Duration = Duration::from_secs(3);

/// Why an answer is not believed yet, and for how long after the first such answer.
pub(crate) struct Doubt(pub Duration, pub String);

/// What this process has lately written over, by path. A read that shows it comes from a replica that lags.
#[derive(Default)]
pub(super) struct RecentWrites(Mutex<HashMap<String, Vec<(Instant, Outdated)>>>);

#[derive(PartialEq)]
enum Outdated {
    Body(Json),
    /// The object has been deleted.
    AnyBody,
    /// It has been deleted, and made anew. Of the old one's bodies, only a failure can still be told from the new one's.
    Predecessor,
    /// It has been written anew since it failed.
    AnyFailure,
}

impl Outdated {
    /// A `Failed` object may say so all through the write that heals it, in bodies that differ from this one.
    fn written_over(body: &Json) -> Self {
        if ProvisioningState::has_failed(body) { Self::AnyFailure } else { Self::Body(body.clone()) }
    }

    fn covers(&self, body: &Json) -> bool {
        match self {
            Self::Body(old) => old == body,
            Self::AnyBody => true,
            Self::Predecessor | Self::AnyFailure => ProvisioningState::has_failed(body),
        }
    }
}

impl RecentWrites {
    /// `before` is what the object was until now, or `None` if it did not exist.
    fn note_write(&self, path: &str, before: Option<&Json>) {
        self.edit(path, |entries| {
            for (_, outdated) in entries.iter_mut().filter(|(_, outdated)| *outdated == Outdated::AnyBody) {
                *outdated = Outdated::Predecessor;
            }
            entries.extend(before.map(|body| (Instant::now(), Outdated::written_over(body))));
        });
    }

    pub(super) fn note_deletion(&self, path: &str) {
        self.edit(path, |entries| entries.push((Instant::now(), Outdated::AnyBody)));
    }

    /// Azure has accepted a write in place of one whose operation failed.
    pub(super) fn note_second_try(&self, path: &str) {
        self.edit(path, |entries| entries.push((Instant::now(), Outdated::AnyFailure)));
    }

    fn is_outdated(&self, path: &str, body: &Json) -> bool {
        let is_it = |(since, outdated): &(Instant, Outdated)| since.elapsed() < LAG && outdated.covers(body);
        self.0.lock().get(&path.to_lowercase()).is_some_and(|entries| entries.iter().any(is_it))
    }

    /// How much longer a replica may show an object that has been deleted at this path.
    fn lag_of_deletion(&self, path: &str) -> Duration {
        let by_path = self.0.lock();
        let mut entries = by_path.get(&path.to_lowercase()).into_iter().flatten();
        let deletion = entries.rfind(|(_, outdated)| matches!(outdated, Outdated::AnyBody | Outdated::Predecessor));
        deletion.map_or(Duration::ZERO, |(since, _)| LAG.saturating_sub(since.elapsed()))
    }

    fn edit(&self, path: &str, change: impl FnOnce(&mut Vec<(Instant, Outdated)>)) {
        let mut by_path = self.0.lock();
        by_path.retain(|_, entries| entries.last().is_some_and(|(since, _)| since.elapsed() < LAG));
        change(by_path.entry(path.to_lowercase()).or_default());
    }
}

impl Context<'_> {
    /// Records that a write has taken the place of `before`, so that no read which still shows it is believed.
    pub(super) fn note_overwritten(&self, path: &str, before: Option<&Json>) {
        self.engine.recent_writes.note_write(path, before);
    }

    /// Waits until no replica can show an object that this process has deleted at the call's ID, and says whether one
    /// still could. Nothing tells the old object or its children from the new, so a step calls this when what it has
    /// read could be theirs, and then reads again. A replacement that meets no such read never waits.
    pub(crate) async fn outlast_predecessor(&self) -> bool {
        let remaining = self.engine.recent_writes.lag_of_deletion(self.get().path());
        if !remaining.is_zero() {
            let reason = "Azure may still show the object that this one replaces.";
            let _waiting = self.arm.call.trace.waiting(reason);
            self.arm.note_wait(reason);
            tokio::time::sleep(remaining).await;
        }
        !remaining.is_zero()
    }

    /// The one way to read again. It gives the first answer that raises no doubt, or else the first that was asked for
    /// after the doubt's time had run out.
    pub(crate) async fn read_until<T, F: Future<Output = Fallible<T>>>(
        &self,
        read: impl Fn() -> F,
        doubt: impl Fn(&T) -> Option<Doubt>,
    ) -> Fallible<T> {
        let (mut backoff, mut first_doubt, mut waited) = (Backoff::rereading(), None, Duration::ZERO);
        loop {
            let answer = Box::pin(read()).await?;
            let Some(Doubt(_, reason)) = doubt(&answer).filter(|Doubt(patience, _)| waited < *patience) else {
                return Ok(answer);
            };
            let since = *first_doubt.get_or_insert_with(Instant::now);
            self.arm.pause(&mut backoff, None, reason).await;
            waited = since.elapsed();
        }
    }

    /// GETs an object that may or may not exist.
    pub(crate) async fn find(&self, get: &Request) -> Fallible<Option<Json>> {
        let doubt = |found: &Option<Json>| self.doubt_if_outdated(get, found.as_ref()?);
        let read = || async {
            let found = self.arm.find(get).await?;
            let is_predecessors = doubt(&found).is_some() && self.outlast_predecessor().await;
            Ok(if is_predecessors { self.arm.find(get).await? } else { found })
        };
        self.read_until(read, doubt).await
    }

    /// GETs an object that azfix has reason to expect. A 404, or a body that is not as expected, is doubted for as long
    /// as `patience`.
    pub(crate) async fn find_expected(
        &self,
        get: &Request,
        patience: Duration,
        is_as_expected: impl Fn(&Json) -> bool,
    ) -> Fallible<Option<Json>> {
        let doubt = |found: &Option<Json>| match found {
            Some(body) => (!is_as_expected(body)).then(|| Doubt(patience, "Azure does not show it yet.".into())),
            None => Some(Doubt(patience, format!("Azure answers 404 to {get}"))),
        };
        self.read_until(|| async { Ok(self.arm.find(get).await?) }, doubt).await
    }

    /// GETs an object that should exist, once no operation on it is in progress. Until then it may show values that are
    /// about to change.
    pub(crate) async fn get_at_rest(&self, get: &Request) -> Fallible<Response> {
        // Rights on a new object reach the replicas late, too.
        let is_new = self.operation == Operation::Create && get.path() == self.id.object.to_string();
        let doubt = |answer: &Result<Option<Response>, Error>| match answer {
            Ok(Some(answer)) => self.doubt_if_outdated(get, &answer.body),
            Ok(None) => Some(Doubt(LAG, format!("Azure answers 404 to {get}"))),
            Err(error) => (is_new && error.has_status(403)).then(|| Doubt(LAG, error.brief())),
        };
        let read = || async { Ok(self.arm.settled(get).await) };
        self.read_until(read, doubt).await??.ok_or_else(|| Failure::Gone(get.path().to_owned()))
    }

    /// Waits until the object at `get` is at rest after a write, and fails if the write has left it `Failed`.
    pub(crate) async fn await_end(&self, get: &Request, completion: Completion) -> Fallible {
        let doubt = |Response { body, .. }: &Response| {
            let reason = "The operation has succeeded, and Azure still shows the state Failed.";
            (completion == Completion::Succeeded && ProvisioningState::has_failed(body))
                .then(|| Doubt(LAG, reason.into()))
        };
        let body = self.read_until(|| self.get_at_rest(get), doubt).await?.body;
        if ProvisioningState::has_failed(&body) { Err(Failure::LeftFailed(get.path().to_owned())) } else { Ok(()) }
    }

    fn doubt_if_outdated(&self, get: &Request, body: &Json) -> Option<Doubt> {
        let reason = "Azure still shows what was there before the last write.";
        self.engine.recent_writes.is_outdated(get.path(), body).then(|| Doubt(LAG, reason.into()))
    }
}
