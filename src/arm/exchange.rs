//! One request and its answer.

use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::auth::{SignInError, login_command};
use super::{Cause, Class, Client, Error, Options, Request, Response, TransportError, limits};

impl Client {
    /// Sends a request once, or again with a new token if ARM turns the first away.
    pub(super) async fn send_signed_in(&self, request: &Request) -> Result<Response, Error> {
        let tokens = &self.shared.options.tokens;
        let sign_in = async |rejected| {
            tokens.headers(rejected).await.map_err(|problem| match problem {
                SignInError::Refused(reason) => Error::plain(request, Cause::SignInRefused, reason),
                SignInError::Unavailable(reason) => Error::plain(request, Cause::SignIn, reason),
            })
        };
        let first = sign_in(None).await?;
        match self.exchange(request, &first).await {
            // A new token from the same sign-in would be denied too.
            Err(error) if error.has_status(401) && error.class() != Class::Denied => {
                self.log_retry("with a new token", &error);
                self.exchange(request, &sign_in(Some(first)).await?).await
            }
            answer => answer,
        }
    }

    async fn exchange(&self, request: &Request, credentials: &HeaderMap) -> Result<Response, Error> {
        let prepared = self.prepare(request, credentials)?;
        let ticket = if request.method == Method::GET { Some(self.shared.read_limiter.admit().await) } else { None };
        let traced = (request.method != Method::GET).then(|| self.call.trace.sending(request));
        let response = self.receive(prepared).await.map_err(|TransportError { cause, reason }| {
            log::debug!("{}: ARM {request} -> no answer", self.call.subject);
            Error::plain(request, cause, reason)
        })?;
        log::debug!("{}: ARM {request} -> {}", self.call.subject, response.status);
        traced.into_iter().for_each(|note_answer| note_answer(&response));
        self.budget.lock().note_answer();
        self.journal.lock().hear(request, &response);
        if let Some(ticket) = ticket {
            self.shared.read_limiter.report(ticket, &response);
        }
        if (200..300).contains(&response.status) {
            return Ok(response);
        }
        let bearers = credentials.values().filter_map(|header| header.to_str().ok()).flat_map(|it| it.split(", "));
        let sent = bearers.map(|token| token.trim_start_matches("Bearer ").to_owned()).chain(request.signature());
        let error = Error::reported(request, Cause::Status(response.status), &response, &self.call, sent.collect());
        Err(error.answered_by(login_command(&response.headers, credentials)))
    }

    fn prepare(&self, request: &Request, credentials: &HeaderMap) -> Result<reqwest::Request, Error> {
        let Options { arm, correlation_id, .. } = &self.shared.options;
        let elsewhere =
            || Error::plain(request, Cause::Unsendable, format!("It is on another host, and tokens go only to {arm}."));
        let mut prepared = reqwest::Request::new(request.method.clone(), request.url(arm).ok_or_else(elsewhere)?);
        *prepared.headers_mut() = credentials.clone();
        *prepared.body_mut() = request.body.as_ref().map(|body| body.to_string().into());

        let framing = match request.body {
            Some(_) => Some(("content-type", "application/json")),
            // ARM answers 411 to a POST that does not state its length.
            None => (request.method == Method::POST).then_some(("content-length", "0")),
        };
        let correlation = correlation_id.as_deref().map(|id| ("x-ms-correlation-request-id", id));
        let own = request.headers.iter().map(|(name, value)| (*name, value.as_str()));
        for (name, value) in own.chain(framing).chain(correlation) {
            let unfit = |_| Error::plain(request, Cause::Unsendable, format!("{value:?} cannot be sent as `{name}`."));
            prepared.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_str(value).map_err(unfit)?);
        }
        Ok(prepared)
    }

    async fn receive(&self, request: reqwest::Request) -> Result<Response, TransportError> {
        let answer = self.shared.options.transport.carry(request).await?;
        let (status, headers) = (answer.status().as_u16(), answer.headers().clone());
        let text = limits::body(answer).await?;
        Ok(Response { status, headers, body: limits::parse(&text)?, size: text.len() })
    }
}
