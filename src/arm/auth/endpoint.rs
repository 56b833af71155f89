//! Asking an HTTP endpoint for a token: Microsoft Entra ID, a CI service or a managed identity's host.

use std::time::Duration;

use reqwest::RequestBuilder;
use serde_json::Value as Json;
use tokio::time::{Instant, timeout_at};

use super::SignInError;
use crate::arm::request::parse_retry_after;
use crate::arm::{Backoff, Cause, TransportError, limits};

/// How long a throttled or failing endpoint is tried. A call that is under way sits out a longer outage itself.
const PERSISTENCE: Duration = Duration::from_secs(15);

pub(super) struct Endpoint {
    /// As messages name it.
    pub name: &'static str,
    /// The statuses that may pass here, beside 408, 429 and 5xx.
    pub passing: &'static [u16],
}

struct Failure {
    error: SignInError,
    /// What to call it in the log, if it is worth another try at once.
    retry: Option<String>,
    retry_after: Option<Duration>,
}

impl Endpoint {
    /// The JSON of a successful answer.
    pub(super) async fn ask(&self, request: impl Fn() -> RequestBuilder) -> Result<Json, SignInError> {
        let (mut backoff, deadline) = (Backoff::retrying(), Instant::now() + PERSISTENCE);
        loop {
            let Failure { error, retry, retry_after } = match self.ask_once(request()).await {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let Some(what) = retry else { return Err(error) };
            let reason = format!("Signing in met {what}.");
            timeout_at(deadline, backoff.wait(retry_after, fastrand::f64(), "provider", &reason))
                .await
                .map_err(|_| error)?;
        }
    }

    async fn ask_once(&self, request: RequestBuilder) -> Result<Json, Failure> {
        let response = request.send().await.map_err(TransportError::from)?;
        let status = response.status();
        let retry_after = response.headers().get("retry-after").and_then(|it| parse_retry_after(it.to_str().ok()?));
        let body = limits::body(response).await?;
        let json = limits::parse(&body)?;
        if status.is_success() && json.is_object() {
            return Ok(json);
        } else if status.is_success() {
            let error = SignInError::Unavailable(format!("{} answered with something other than JSON", self.name));
            return Err(Failure { error, retry: None, retry_after });
        }

        let status = status.as_u16();
        let said = json["error_description"].as_str().unwrap_or(body.trim()).replace('\r', "");
        let reason = format!("{} answered {status}: {said}", self.name);
        Err(if matches!(status, 408 | 429 | 500..) || self.passing.contains(&status) {
            let retry = Some(format!("the status {status}"));
            Failure { error: SignInError::Unavailable(reason), retry, retry_after }
        } else {
            Failure { error: SignInError::Refused(reason), retry: None, retry_after }
        })
    }
}

impl From<TransportError> for Failure {
    fn from(TransportError { cause, reason }: TransportError) -> Self {
        let retry = (cause == Cause::NoAnswer).then(|| "a broken connection".to_owned());
        Self { error: SignInError::Unavailable(reason), retry, retry_after: None }
    }
}
