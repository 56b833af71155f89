//! Sending requests to ARM.

use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value as Json;
use url::Url;

use super::auth::Tokens;
use super::{Cause, Class, Error, Pace, Registration, Request, Response, http};

pub struct Options {
    pub http: reqwest::Client,
    pub arm: Url,
    pub tokens: Tokens,
    /// Sent with every request, so that Azure's activity log groups one run's writes.
    pub correlation_id: Option<String>,
    pub registration: Registration,
    /// Error codes to treat as [`Class::Busy`].
    pub busy_codes: Vec<String>,
}

/// Nothing here gives up on a busy Azure. The caller bounds each operation by dropping its future.
#[derive(Clone)]
pub struct Client {
    pub(super) options: Arc<Options>,
    last_wait: Arc<Mutex<Option<String>>>,
}

impl Client {
    pub fn new(options: Options) -> Self {
        Self { options: Arc::new(options), last_wait: Arc::default() }
    }

    /// A client with the same connections and tokens, and its own record of what it waits for.
    pub fn fork(&self) -> Self {
        Self { options: self.options.clone(), last_wait: Arc::default() }
    }

    /// Records why the caller waits, for the log and for the error if time runs out.
    pub fn note_wait(&self, reason: impl ToString) {
        let reason = reason.to_string();
        log::debug!("Waiting: {reason}");
        *self.last_wait.lock().unwrap_or_else(PoisonError::into_inner) = Some(reason);
    }

    pub fn last_wait(&self) -> Option<String> {
        self.last_wait.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The error's class, given the codes that the provider block adds.
    pub fn classify(&self, error: &Error) -> Class {
        match error.class() {
            Class::NetworkBusy => Class::NetworkBusy,
            _ if self.options.busy_codes.iter().any(|code| error.has_code(code)) => Class::Busy,
            class => class,
        }
    }

    /// Waits before another try, or returns the error if it does not deserve one.
    pub async fn back_off(&self, pace: &mut Pace, error: Error) -> Result<(), Error> {
        if !pace.may_retry(self.classify(&error)) {
            return Err(error);
        }
        self.note_wait(&error);
        pace.wait(error.retry_after).await;
        Ok(())
    }

    /// Sends a request that changes nothing, and repeats it after a transient error.
    pub async fn read(&self, request: &Request) -> Result<Json, Error> {
        let mut pace = Pace::retrying();
        loop {
            let error = match Box::pin(self.send(request)).await {
                Ok(Response { body, .. }) if body.is_object() => return Ok(body),
                // A body that says nothing must not be read as "every field is at its default".
                Ok(_) => Error::plain(request, Cause::NoAnswer, "The body is not a JSON object."),
                Err(error) => error,
            };
            self.back_off(&mut pace, error).await?;
        }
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
        let mut items = Vec::new();
        let mut page = self.read(request).await?;
        loop {
            items.extend(page["value"].as_array().into_iter().flatten().cloned());
            let Some(link) = page["nextLink"].as_str().filter(|link| !link.is_empty()) else { return Ok(items) };
            let link =
                Url::parse(link).map_err(|_| Error::plain(request, Cause::NoAnswer, "`nextLink` is not a URL."))?;
            page = self.read(&Request::follow(link)).await?;
        }
    }

    /// Sends a request once, or again if it was turned away for an expired token or an unregistered resource provider.
    pub async fn send(&self, request: &Request) -> Result<Response, Error> {
        match self.send_signed_in(request).await {
            Err(error) if error.class() == Class::Unregistered => {
                Box::pin(self.register_for(request, error)).await?;
                self.send_signed_in(request).await
            }
            answer => answer,
        }
    }

    pub(super) async fn send_signed_in(&self, request: &Request) -> Result<Response, Error> {
        let tokens = &self.options.tokens;
        let sign_in = async |rejected| {
            tokens.headers(rejected).await.map_err(|problem| Error::plain(request, Cause::SignIn, problem))
        };
        let first = sign_in(None).await?;
        match self.exchange(request, first.clone()).await {
            Err(error) if error.has_status(401) => self.exchange(request, sign_in(Some(first)).await?).await,
            answer => answer,
        }
    }

    async fn exchange(&self, request: &Request, credentials: reqwest::header::HeaderMap) -> Result<Response, Error> {
        let Options { http, arm, correlation_id, .. } = &*self.options;
        let elsewhere = || Error::plain(request, Cause::Elsewhere, format!("Tokens go only to {arm}."));
        let mut builder =
            http.request(request.method.clone(), request.url(arm).ok_or_else(elsewhere)?).headers(credentials);
        let correlation = correlation_id.iter().map(|id| ("x-ms-correlation-request-id", id.clone()));
        for (name, value) in request.headers.iter().cloned().chain(correlation) {
            builder = builder.header(name, value);
        }
        builder = match &request.body {
            Some(body) => builder.json(body),
            // ARM answers 411 to a POST that does not state its length.
            None if request.method == reqwest::Method::POST => builder.header("content-length", "0"),
            None => builder,
        };

        let lost = |error: reqwest::Error| {
            let cause = if error.is_connect() || error.is_builder() { Cause::Unreachable } else { Cause::NoAnswer };
            log::debug!("ARM {request} -> no answer");
            Error::plain(request, cause, http::explain(&error.without_url()))
        };
        let answer = builder.send().await.map_err(lost)?;
        let (status, headers) = (answer.status(), answer.headers().clone());
        let text = answer.text().await.map_err(lost)?;
        log::debug!("ARM {request} -> {}", status.as_u16());

        let body = match text.trim_start_matches('\u{feff}').trim() {
            "" => Json::Null,
            text => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        };
        let response = Response { status: status.as_u16(), headers, body };
        if status.is_success() {
            Ok(response)
        } else {
            Err(Error::reported(request, Cause::Status(response.status), &response))
        }
    }
}
