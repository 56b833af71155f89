//! The engine's one way to write: lock, GET, build, send, poll, and all of that again after a transient error.
//!
//! A lost reply is settled here. The next try starts from a GET, and if there is then nothing left to send, the write
//! has landed. What "nothing left" means for a create, an update and a delete is in the `build` closures of `object.rs`.

use parking_lot::Mutex;

use super::log::{Attempt, Intent, Sent};
use super::{Context, Failure, Fallible};
use crate::arm::{Backoff, Completion, ProvisioningState, Request};
use crate::locks::{Guards, Lock};
use crate::value::Json;

pub(crate) struct Write {
    /// A GET of what is written.
    pub get: Request,
    pub intent: Intent,
    pub start: Start,
}

/// What a try builds its request from.
pub(crate) enum Start {
    /// The object, which has to exist, once it is at rest.
    Existing,
    /// The object, if there is one.
    Any,
    /// What the caller knows. Only a later try reads.
    Known(Option<Json>),
    /// What the caller knows, for a request that is safe to repeat. No try reads.
    Blind(Option<Json>),
}

impl Write {
    /// A change of the object at `get`, which has to exist.
    pub(crate) fn of(get: Request) -> Self {
        Self { get, intent: Intent::Change, start: Start::Existing }
    }
}

impl Context<'_> {
    /// Sends what `build` makes of the object's JSON, and follows its operation. `None` if there was nothing to send.
    ///
    /// The call's locks stay held afterwards, so that it finishes its steps before the next writer begins.
    pub(crate) async fn write<F: Future<Output = Fallible<Option<Request>>> + Send>(
        &self,
        write: Write,
        build: impl Fn(Option<Json>) -> F + Sync,
    ) -> Fallible<Option<Completion>> {
        let mut backoff = Backoff::retrying();
        loop {
            self.lock().await;
            let attempt = Box::pin(self.try_once(&write, backoff.waits() == 0, &build));
            let error = match self.writer.admit(self, attempt).await {
                Err(Failure::Azure(error)) => error,
                ended => return ended.inspect(|_| self.keep_locks()),
            };
            let error = self.arm.check_retry(error)?;
            // A call with nothing half-made lets others go first, since they may not meet the same obstacle.
            if !self.locks.lock().are_kept {
                self.unlock();
            }
            self.arm.back_off(&mut backoff, &error).await;
        }
    }

    /// Sends a request that is safe to repeat, until it has taken effect. `before` is the JSON that it writes over.
    pub(crate) async fn write_blindly(&self, request: &Request, before: Option<Json>) -> Fallible {
        let write = Write { start: Start::Blind(before), ..Write::of(request.to_get()) };
        self.write(write, |_| async { Ok(Some(request.clone())) }).await.map(drop)
    }

    async fn try_once<F: Future<Output = Fallible<Option<Request>>>>(
        &self,
        write: &Write,
        is_first: bool,
        build: &impl Fn(Option<Json>) -> F,
    ) -> Fallible<Option<Completion>> {
        let (path, sent) = (write.get.path(), self.sent_to(write.get.path()));
        let note = |path: &str, fate| self.log().push(Attempt { path: path.to_owned(), intent: write.intent, fate });
        let (before, etag) = self.start_from(write, is_first).await?;
        if write.intent == Intent::Create
            && sent == Sent::Refused
            && before.as_ref().is_some_and(ProvisioningState::has_failed)
        {
            note(path, Sent::Failed);
        }
        let Some(mut request) = build(before.clone()).await? else {
            // The reply to the last try was lost, and the GET shows that its write has landed.
            if sent == Sent::Possibly {
                note(path, Sent::Accepted);
                let first_seen = self.log().first_seen(path).filter(|body| Some(body) != before.as_ref());
                self.note_overwritten(path, first_seen.as_ref());
            }
            return Ok(None);
        };
        if write.intent == Intent::Change && request.path() == path {
            request = request.if_match(etag.as_deref());
        }

        let accepted = loop {
            // The record comes first, since the call can be cut off while the request is on its way.
            note(request.path(), Sent::Possibly);
            let error = match self.arm.send(&request).await {
                Ok(accepted) => break accepted,
                Err(error) => error,
            };
            if !error.leaves_doubt() {
                self.log().record_fate(Sent::Refused);
            }
            if request.path() != self.get().path() {
                return Err(error.into());
            }
            let amended = self.writer.amend(&request, before.as_ref().unwrap_or(&Json::Null), &error);
            let Some((how, amended)) = amended else { return Err(error.into()) };
            self.arm.log_retry(how, &error);
            request = amended;
        };
        self.log().record_fate(Sent::Accepted);
        let completion = self.arm.follow(&request, &accepted).await.inspect_err(|error| {
            if !error.leaves_doubt() {
                self.log().record_fate(Sent::Failed);
            }
        })?;
        if completion == Completion::Succeeded {
            self.log().record_fate(Sent::Succeeded);
        }
        if sent == Sent::Failed {
            self.engine.recent_writes.note_second_try(path);
        }
        self.note_overwritten(path, before.as_ref());
        Ok(Some(completion))
    }

    /// The JSON to build on, and its etag.
    async fn start_from(&self, write: &Write, is_first: bool) -> Fallible<(Option<Json>, Option<String>)> {
        let is_in_progress = |body: &Json| ProvisioningState::of(body).is_in_progress();
        let (get, mut header) = (&write.get, None);
        let mut before = match &write.start {
            Start::Blind(known) => return Ok((known.clone(), None)),
            Start::Known(known) if is_first => known.clone(),
            Start::Known(_) | Start::Any => self.find(get).await?,
            Start::Existing => {
                let answer = self.get_at_rest(get).await?;
                // A setting may have its etag in a header alone.
                header = answer.header("etag").filter(|_| get.path() != self.get().path()).map(str::to_owned);
                Some(answer.body)
            }
        };
        // A create does not wait for someone else's object.
        let is_anothers = write.intent == Intent::Create && self.sent_to(get.path()) == Sent::Nothing;
        if before.as_ref().is_some_and(is_in_progress) && !is_anothers {
            before = self.arm.settled(get).await?.map(|answer| answer.body);
        }
        before
            .iter()
            .filter(|_| write.intent == Intent::Change)
            .for_each(|body| self.log().note_seen(get.path(), body));
        let etag = before.as_ref().and_then(|body| body["etag"].as_str()).map(str::to_owned);
        Ok((before, etag.or(header)))
    }

    /// The object's JSON once it can take a write, for a step that writes something else or decides what to write.
    pub(super) async fn look_before_writing(&self) -> Fallible<Json> {
        Ok(self.start_from(&Write::of(self.get()), true).await?.0.unwrap_or_default())
    }

    /// Takes the call's locks, unless it holds them.
    pub(crate) async fn lock(&self) {
        if self.locks.lock().guards.is_none() {
            let guards = self.acquire(self.writer.locks(&self.id.object, self.object_state())).await;
            self.locks.lock().guards = Some(guards);
        }
    }

    /// Keeps the locks even while a write is retried, since what is sent was decided under them.
    pub(crate) fn keep_locks(&self) {
        self.locks.lock().are_kept = true;
    }

    /// Lets other writers go. The next write takes the locks again.
    pub(crate) fn unlock(&self) {
        self.locks.lock().guards = None;
    }

    /// Takes locks that come after the call's own in the order of locks.
    pub(crate) async fn acquire(&self, wanted: Vec<Lock>) -> Guards {
        let waiting = Mutex::new(None);
        let note_wait = |held: &Lock| {
            let reason = format!("Other writes to {held} came first.");
            *waiting.lock() = Some(self.arm.call.trace.waiting(&reason));
            // An error from Azure says more about a timeout than the queue does.
            if self.arm.journal.lock().last_wait.is_none() {
                self.arm.note_wait(reason);
            }
        };
        self.engine.locks.acquire(wanted, note_wait).await
    }
}

#[derive(Default)]
pub(super) struct HeldLocks {
    guards: Option<Guards>,
    are_kept: bool,
}
