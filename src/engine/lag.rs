//! One read is not proof. ARM's replicas lag behind a write and can flip back, so an answer that contradicts what
//! azfix has seen or done is read again before it is believed.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::{Context, Failure, Fallible};
use crate::arm::{Backoff, Completion, ProvisioningState, Request, Response};
use crate::schema::Operation;
use crate::sync::lock;
use crate::value::Json;

/// How long a replica may lag: about half a minute.
pub(crate) const LAG: Duration = Duration::from_secs(32);
/// For a doubt that no write of this process has raised, such as a 404 in a refresh.
pub(super) const BRIEF_LAG: Duration = Duration::from_secs(3);

/// The waits between reads of one thing in doubt.
pub(super) struct Rereads {
    backoff: Backoff,
    first_doubt: Option<Instant>,
    /// How long after that the latest read began. One that is slow to end still shows what was there then.
    waited: Duration,
}

impl Rereads {
    pub(super) fn new() -> Self {
        Self { backoff: Backoff::rereading(), first_doubt: None, waited: Duration::ZERO }
    }

    /// Waits before the next read. False, with no wait, once a read that began after `patience` has not helped.
    pub(super) async fn wait(&mut self, cx: &Context<'_>, patience: Duration, reason: impl ToString) -> bool {
        let first_doubt = *self.first_doubt.get_or_insert_with(Instant::now);
        let is_patient = self.waited < patience;
        if is_patient {
            cx.pause(&mut self.backoff, None, reason).await;
            self.waited = first_doubt.elapsed();
        }
        is_patient
    }
}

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
        lock(&self.0).get(&path.to_lowercase()).is_some_and(|entries| entries.iter().any(is_it))
    }

    /// How much longer a replica may show an object that has been deleted at this path.
    fn lag_of_deletion(&self, path: &str) -> Duration {
        let by_path = lock(&self.0);
        let mut entries = by_path.get(&path.to_lowercase()).into_iter().flatten();
        let deletion = entries.rfind(|(_, outdated)| matches!(outdated, Outdated::AnyBody | Outdated::Predecessor));
        deletion.map_or(Duration::ZERO, |(since, _)| LAG.saturating_sub(since.elapsed()))
    }

    fn edit(&self, path: &str, change: impl FnOnce(&mut Vec<(Instant, Outdated)>)) {
        let mut by_path = lock(&self.0);
        by_path.retain(|_, entries| entries.last().is_some_and(|(since, _)| since.elapsed() < LAG));
        change(by_path.entry(path.to_lowercase()).or_default());
    }
}

const OUTDATED: &str = "Azure still shows what was there before the last write.";

impl Context<'_> {
    /// Records that a write has taken the place of `before`, so that no read which still shows it is believed.
    pub(crate) fn note_overwritten(&self, path: &str, before: Option<&Json>) {
        self.engine.recent_writes.note_write(path, before);
    }

    /// Records that the object is no longer as this call first saw it, though no answer to a write has said so.
    pub(super) fn note_changed(&self) {
        let first_seen = self.progress().first_seen.as_ref().map(|live| live.body.clone());
        self.note_overwritten(self.get().path(), first_seen.as_ref());
    }

    /// Waits until no replica can show an object that this process has deleted at the call's ID, and says whether one
    /// still could. Nothing tells the old object or its children from the new, so a step calls this when what it has
    /// read could be theirs, and then reads again. A replacement that meets no such read never waits.
    pub(crate) async fn outlast_predecessor(&self) -> bool {
        let remaining = self.engine.recent_writes.lag_of_deletion(self.get().path());
        if !remaining.is_zero() {
            self.arm.note_wait("Azure may still show the object that this one replaces.");
            tokio::time::sleep(remaining).await;
        }
        !remaining.is_zero()
    }

    /// GETs an object that may or may not exist.
    pub(crate) async fn find(&self, get: &Request) -> Fallible<Option<Json>> {
        let mut rereads = Rereads::new();
        loop {
            let found = self.arm.find(get).await?;
            if !found.as_ref().is_some_and(|body| self.is_outdated(get, body)) {
                return Ok(found);
            }
            if !self.outlast_predecessor().await && !rereads.wait(self, LAG, OUTDATED).await {
                return Ok(found);
            }
        }
    }

    /// GETs an object that azfix has reason to expect.
    pub(crate) async fn find_expected(&self, get: &Request) -> Fallible<Option<Json>> {
        self.find_expected_with(get, LAG, |_| true).await
    }

    /// The same, and both a 404 and a body that is not as expected are doubted for as long as `patience`.
    pub(super) async fn find_expected_with(
        &self,
        get: &Request,
        patience: Duration,
        is_as_expected: impl Fn(&Json) -> bool,
    ) -> Fallible<Option<Json>> {
        let mut rereads = Rereads::new();
        loop {
            let found = self.arm.find(get).await?;
            let reason = match &found {
                Some(body) if is_as_expected(body) => return Ok(found),
                Some(_) => "Azure does not show it yet.".to_owned(),
                None => format!("Azure answers 404 to {get}"),
            };
            if !rereads.wait(self, patience, reason).await {
                return Ok(found);
            }
        }
    }

    /// GETs an object that should exist, once no operation on it is in progress. Until then it may show values that are
    /// about to change.
    pub(crate) async fn get_at_rest(&self, get: &Request) -> Fallible<Response> {
        let mut rereads = Rereads::new();
        loop {
            let result = match self.arm.settled(get).await {
                Ok(Some(answer)) if !self.is_outdated(get, &answer.body) => return Ok(answer),
                Ok(answer) => answer.ok_or_else(|| Failure::Gone(get.path().to_owned())),
                Err(error) if error.has_status(403) && self.is_new(get) => Err(error.into()),
                Err(error) => return Err(error.into()),
            };
            let reason = result.as_ref().map_or_else(ToString::to_string, |_| OUTDATED.to_owned());
            if !rereads.wait(self, LAG, reason).await {
                return result;
            }
        }
    }

    /// Waits until the object at `get` is at rest after a write, and fails if the write has left it `Failed`.
    pub(crate) async fn await_end(&self, get: &Request, completion: Completion) -> Fallible {
        let mut rereads = Rereads::new();
        while ProvisioningState::has_failed(&self.get_at_rest(get).await?.body) {
            let reason = "The operation has succeeded, and Azure still shows the state Failed.";
            if completion == Completion::Unknown || !rereads.wait(self, LAG, reason).await {
                return Err(Failure::LeftFailed(get.path().to_owned()));
            }
        }
        Ok(())
    }

    pub(super) fn is_outdated(&self, get: &Request, body: &Json) -> bool {
        self.engine.recent_writes.is_outdated(get.path(), body)
    }

    /// Rights on a new object reach the replicas late, too.
    fn is_new(&self, get: &Request) -> bool {
        self.operation == Operation::Create && get.path() == self.id.object.to_string()
    }
}
