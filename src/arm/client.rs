//! Sending requests to ARM, and sending them again.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value as Json;
use tokio::sync::Notify;
use tokio::sync::futures::Notified;
use url::Url;

use super::auth::Tokens;
use super::read_limiter::ReadRateLimiter;
use super::{Backoff, Cause, Class, Error, Journal, Registration, Request, Response, Secrets, Transport, limits};

pub struct Options {
    pub transport: Box<dyn Transport>,
    pub arm: Url,
    pub tokens: Tokens,
    /// Sent with every request, so that Azure's activity log groups one run's writes.
    pub correlation_id: Option<String>,
    pub registration: Registration,
    /// Error codes to treat as [`Class::Busy`].
    pub busy_codes: Vec<String>,
}

/// Nothing here gives up on a busy Azure. The caller bounds each operation by dropping its future.
pub struct Client {
    shared: Arc<(Options, ReadRateLimiter)>,
    secrets: Mutex<Secrets>,
    journal: Mutex<Journal>,
    pub(super) accepted: Notify,
}

impl Client {
    pub fn new(options: Options) -> Self {
        Self::sharing(Arc::new((options, ReadRateLimiter::default())), Secrets::default())
    }

    /// A client with the same connections and tokens and a journal of its own. Its errors never show `secrets`.
    pub fn fork(&self, secrets: Secrets) -> Self {
        Self::sharing(self.shared.clone(), secrets)
    }

    fn sharing(shared: Arc<(Options, ReadRateLimiter)>, secrets: Secrets) -> Self {
        Self { shared, secrets: secrets.into(), journal: Mutex::default(), accepted: Notify::new() }
    }

    pub(super) fn options(&self) -> &Options {
        &self.shared.0
    }

    pub(super) fn read_limiter(&self) -> &ReadRateLimiter {
        &self.shared.1
    }

    pub fn secrets(&self) -> MutexGuard<'_, Secrets> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends when Azure next accepts a write from this client, which may be long before that write's operation ends.
    pub fn next_acceptance(&self) -> Notified<'_> {
        self.accepted.notified()
    }

    /// Records why the caller waits, for the error if time runs out.
    pub fn note_wait(&self, reason: impl ToString) {
        self.journal().last_wait = Some(reason.to_string());
    }

    /// Waits as long as Azure has `asked`, or else for the next step of `backoff`. Every wait is logged with its reason.
    pub async fn pause(&self, backoff: &mut Backoff, asked: Option<Duration>, reason: impl ToString) {
        let reason = reason.to_string();
        self.note_wait(&reason);
        backoff.wait(asked, &reason).await;
    }

    /// The error's class, given the codes that the provider block adds.
    pub fn classify(&self, error: &Error) -> Class {
        match error.class() {
            Class::NetworkBusy => Class::NetworkBusy,
            _ if self.options().busy_codes.iter().any(|code| error.has_code(code)) => Class::Busy,
            class => class,
        }
    }

    /// Waits before another try, or returns the error if it does not deserve one.
    pub async fn back_off(&self, backoff: &mut Backoff, error: Error) -> Result<(), Error> {
        if !backoff.may_retry(self.classify(&error)) {
            return Err(error);
        }
        self.pause(backoff, error.retry_after, &error).await;
        Ok(())
    }

    /// Sends a request that changes nothing, and repeats it after a transient error.
    pub async fn fetch(&self, request: &Request) -> Result<Response, Error> {
        let mut backoff = Backoff::retrying();
        loop {
            let error = match Box::pin(self.send(request)).await {
                Ok(response) if response.body.is_object() => return Ok(response),
                // A body that says nothing must not be read as "every field is at its default".
                Ok(_) => Error::plain(request, Cause::NoAnswer, "The body is not a JSON object."),
                Err(error) => error,
            };
            self.back_off(&mut backoff, error).await?;
        }
    }

    /// The body of a [`fetch`](Self::fetch).
    pub async fn read(&self, request: &Request) -> Result<Json, Error> {
        Ok(self.fetch(request).await?.body)
    }

    /// Like [`read`](Self::read), with `None` for 404.
    pub async fn find(&self, request: &Request) -> Result<Option<Json>, Error> {
        match self.read(request).await {
            Err(error) if error.has_status(404) => Ok(None),
            other => other.map(Some),
        }
    }

    /// The items of a collection, across its pages.
    pub async fn list(&self, request: &Request) -> Result<Vec<Json>, Error> {
        let refused = |cause, reason: String| Err(Error::plain(request, cause, reason));
        let (mut items, mut links, mut size) = (Vec::new(), HashSet::new(), 0);
        let mut page = self.fetch(request).await?;
        loop {
            if let Json::Array(more) = page.body["value"].take() {
                items.extend(more);
            }
            let Some(link) = page.body["nextLink"].as_str().filter(|link| !link.is_empty()) else { return Ok(items) };
            let Ok(link) = Url::parse(link) else { return refused(Cause::NoAnswer, "`nextLink` is not a URL.".into()) };
            size += page.size;
            if !links.insert(link.clone()) {
                return refused(Cause::Excessive, "The list's pages lead in a circle.".into());
            } else if links.len() == limits::PAGES || size > limits::LIST_BYTES {
                let (pages, size) = (limits::PAGES, limits::LIST_BYTES >> 20);
                return refused(Cause::Excessive, format!("The list has more than {pages} pages or {size} MiB."));
            }
            page = self.fetch(&Request::follow(link)).await?;
        }
    }

    /// Sends a request once, or again if it was turned away for an expired token or an unregistered resource provider.
    pub async fn send(&self, request: &Request) -> Result<Response, Error> {
        match self.send_signed_in(request).await {
            Err(error) if error.class() == Class::Unregistered => {
                Box::pin(self.register_for(request, error)).await?;
                log::info!("Retrying in 0s, now that the resource provider is registered: {request}");
                self.send_signed_in(request).await
            }
            answer => answer,
        }
    }
}
