//! Sending requests to ARM, and sending them again.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value as Json;
use tokio::sync::Notify;
use tokio::time::Instant;
use url::Url;

use super::auth::Tokens;
use super::budget::RetryBudget;
use super::read_limiter::ReadRateLimiter;
use super::{
    Backoff, Cause, Class, Error, Journal, Page, Reason, Registration, Request, Response, Rule, Secrets, Trace,
    Transport, limits,
};

pub struct Options {
    pub transport: Box<dyn Transport>,
    pub arm: Url,
    pub tokens: Tokens,
    /// Sent with every request, so that Azure's activity log groups one run's writes.
    pub correlation_id: Option<String>,
    pub registration: Registration,
    /// Error codes to treat as [`Class::Busy`].
    pub busy_codes: Vec<String>,
    /// Makes the waits the same from run to run, so that a simulation can be replayed.
    pub jitter_seed: Option<u64>,
}

/// What a client is told about the call that it serves.
#[derive(Clone, Default)]
pub struct Call {
    /// What each log line is about: the resource's ID, as a rule.
    pub subject: String,
    /// What its errors may never show. A key that the call reads is added.
    pub secrets: Arc<Mutex<Secrets>>,
    /// Other configured text. Any of it may be sensitive, and an error from Azure may quote it.
    pub configured: Secrets,
    pub rules: &'static [Rule],
    pub trace: Trace,
}

/// Nothing here gives up on a busy Azure. The caller bounds each call by dropping its future.
pub struct Client {
    pub(super) shared: Arc<Shared>,
    pub call: Call,
    pub journal: Mutex<Journal>,
    pub(super) budget: Mutex<RetryBudget>,
    /// Told whenever Azure accepts a write from this client.
    pub accepted: Notify,
}

pub(super) struct Shared {
    pub options: Options,
    pub read_limiter: ReadRateLimiter,
    jitter: Mutex<fastrand::Rng>,
}

impl Client {
    pub fn new(options: Options) -> Self {
        let jitter = options.jitter_seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed).into();
        Self::serving(Arc::new(Shared { options, read_limiter: ReadRateLimiter::default(), jitter }), Call::default())
    }

    /// A client with the same connections and tokens, and with a journal and a retry budget of its own.
    pub fn for_call(&self, call: Call) -> Self {
        Self::serving(self.shared.clone(), call)
    }

    /// A client for a read on the side, which leaves this one's journal and budget alone.
    pub fn aside(&self) -> Self {
        self.for_call(self.call.clone())
    }

    fn serving(shared: Arc<Shared>, call: Call) -> Self {
        Self { shared, call, journal: Mutex::default(), budget: Mutex::default(), accepted: Notify::new() }
    }

    /// Records why the caller waits, for the error if time runs out.
    pub fn note_wait(&self, reason: impl ToString) {
        self.journal.lock().last_wait = Some(reason.to_string());
    }

    /// Waits as long as Azure has `asked`, or else for the next step of `backoff`, and logs the reason.
    pub async fn pause(&self, backoff: &mut Backoff, asked: Option<Duration>, reason: impl Reason) {
        let (_waiting, reason) = (self.call.trace.waiting(reason.brief()), reason.to_string());
        self.note_wait(&reason);
        let random = self.shared.jitter.lock().f64();
        backoff.wait(asked, random, &self.call.subject, &reason).await;
    }

    /// Logs a retry that needs no wait, because it is sent `how`: "with a new token", say.
    pub fn log_retry(&self, how: &str, reason: &Error) {
        self.call.trace.note(format!("Trying again {how}"));
        log::info!("{}: Retrying in 0s, {how}: {reason}", self.call.subject);
    }

    /// The error's class, given the codes that the provider block adds.
    fn classify(&self, error: &Error) -> Class {
        match error.class() {
            Class::NetworkBusy => Class::NetworkBusy,
            _ if self.shared.options.busy_codes.iter().any(|code| error.has_code(code)) => Class::Busy,
            class => class,
        }
    }

    /// Gives the error back unless it deserves another try, which is then taken from the call's budget.
    pub fn check_retry(&self, error: Error) -> Result<Error, Error> {
        let class = self.classify(&error);
        if self.budget.lock().allows_retry(&error, class) { Ok(error) } else { Err(error) }
    }

    /// Waits before another try after `error`.
    pub async fn back_off(&self, backoff: &mut Backoff, error: &Error) {
        let started = Instant::now();
        self.pause(backoff, error.retry_after, error).await;
        self.journal.lock().note_delay(started.elapsed(), error);
    }

    /// Sends a request that changes nothing, and repeats it after a transient error.
    pub async fn fetch(&self, request: &Request) -> Result<Response, Error> {
        let mut backoff = Backoff::retrying();
        loop {
            let error = match Box::pin(self.send(request)).await {
                Ok(response) if response.body.is_object() => {
                    self.budget.lock().note_read(request);
                    return Ok(response);
                }
                // A body that says nothing must not be read as "every field is at its default".
                Ok(_) => Error::plain(request, Cause::Unusable, "The body is not a JSON object."),
                Err(error) => error,
            };
            self.back_off(&mut backoff, &self.check_retry(error)?).await;
        }
    }

    /// The body of a [`fetch`](Self::fetch).
    pub async fn read(&self, request: &Request) -> Result<Json, Error> {
        Ok(self.fetch(request).await?.body)
    }

    /// Like [`read`](Self::read), with `None` if Azure says that it does not exist.
    pub async fn find(&self, request: &Request) -> Result<Option<Json>, Error> {
        match self.read(request).await {
            Err(error) if error.is_not_found() => Ok(None),
            other => other.map(Some),
        }
    }

    /// The items of a collection, across its pages.
    pub async fn list(&self, request: &Request) -> Result<Vec<Json>, Error> {
        let refused = |cause, reason: String| Err(Error::plain(request, cause, reason));
        let (mut items, mut links, mut size) = (Vec::new(), HashSet::new(), 0);
        let mut answer = self.fetch(request).await?;
        loop {
            size += answer.size;
            let Some(page) = Page::of(answer.body) else {
                return refused(Cause::Unusable, "`nextLink` is not a URL.".into());
            };
            items.extend(page.items);
            let Some(next) = page.next else { return Ok(items) };
            if !links.insert(next.target.clone()) {
                return refused(Cause::Excessive, "The list's pages lead in a circle.".into());
            } else if links.len() == limits::PAGES || size > limits::LIST_BYTES {
                let (pages, size) = (limits::PAGES, limits::LIST_BYTES >> 20);
                return refused(Cause::Excessive, format!("The list has more than {pages} pages or {size} MiB."));
            }
            answer = self.fetch(&next).await?;
        }
    }

    /// Sends a request once, or again if it was turned away for an expired token or an unregistered resource provider.
    pub async fn send(&self, request: &Request) -> Result<Response, Error> {
        match self.send_signed_in(request).await {
            Err(error) if error.class() == Class::Unregistered => {
                Box::pin(self.register_for(request, error.clone())).await?;
                self.log_retry("now that the resource provider is registered", &error);
                self.send_signed_in(request).await
            }
            answer => answer,
        }
    }
}
