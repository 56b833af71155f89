//! Tokens from Microsoft Entra ID, through `azure_identity`.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use azure_core::Bytes;
use azure_core::cloud::CustomConfiguration;
use azure_core::credentials::TokenCredential;
use azure_core::error::ErrorKind;
use azure_core::http::headers::Headers;
use azure_core::http::{
    AsyncRawResponse, ClientMethodOptions, ClientOptions, HttpClient, Request, RetryOptions, StatusCode, Transport,
};
use azure_identity::{
    ClientAssertion, ClientAssertionCredential, ClientAssertionCredentialOptions, ClientSecretCredential,
    ClientSecretCredentialOptions,
};

use super::{Proof, Token};
use crate::arm::request::parse_retry_after;
use crate::arm::{Backoff, Cause, Cloud, TransportError, http, limits};

/// Gets a token with a credential made for this one call, so that the crate's own cache never answers.
pub async fn fetch(
    http: &reqwest::Client,
    cloud: &Cloud,
    tenant: &str,
    client_id: &str,
    proof: &Proof,
) -> Result<Token, String> {
    let mut authority = CustomConfiguration::default();
    authority.authority_host = cloud.login.to_string();
    let client_options = ClientOptions {
        cloud: Some(Arc::new(authority.into())),
        transport: Some(Transport::new(Arc::new(Sender(http.clone())))),
        // The crate's own retries would hide an untrusted certificate for more than a minute.
        retry: RetryOptions::none(),
        ..ClientOptions::default()
    };
    let credential: Arc<dyn TokenCredential> = match proof {
        Proof::Secret(secret) => {
            let options = ClientSecretCredentialOptions { client_options };
            ClientSecretCredential::new(tenant, client_id.into(), secret.clone().into(), Some(options))
                .map_err(explain)?
        }
        Proof::Assertion(assertion) => {
            let token_url = format!("{}/{tenant}/oauth2/v2.0/token", cloud.login.origin().ascii_serialization());
            let jwt = Jwt(assertion.fresh(http, &token_url, client_id).await?);
            let options = ClientAssertionCredentialOptions { client_options };
            ClientAssertionCredential::new(tenant.into(), client_id.into(), jwt, Some(options)).map_err(explain)?
        }
    };
    token_from(&*credential, cloud).await
}

pub async fn token_from(credential: &dyn TokenCredential, cloud: &Cloud) -> Result<Token, String> {
    let scope = format!("{}/.default", cloud.audience());
    let token = credential.get_token(&[&scope], None).await.map_err(explain)?;
    Ok(Token { secret: token.token.secret().to_owned(), expires: token.expires_on.into() })
}

/// The error without the crate's outer layer, which names its own types.
pub fn explain(error: azure_core::Error) -> String {
    http::explain(std::error::Error::source(&error).unwrap_or(&error))
}

/// Sends the crate's requests: within our limits, again after a passing outage, and with a refusal as an error. The
/// crate cannot parse a refusal that has a line break in it, which all of Entra's have, and then loses its status.
#[derive(Debug)]
struct Sender(reqwest::Client);

#[async_trait::async_trait]
impl HttpClient for Sender {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        let mut backoff = Backoff::retrying();
        loop {
            match self.send(request).await {
                Ok(body) => return Ok(AsyncRawResponse::from_bytes(StatusCode::Ok, Headers::new(), body)),
                Err(Refusal { passing: Some((what, asked)), .. }) if backoff.waits() < 3 => {
                    backoff.wait(asked, &format!("Signing in met {what}.")).await;
                }
                Err(Refusal { reason, .. }) => return Err(azure_core::Error::with_message(ErrorKind::Other, reason)),
            }
        }
    }
}

struct Refusal {
    reason: String,
    /// If it may pass: what to call it in the log, and how long Entra asks us to wait.
    passing: Option<(String, Option<Duration>)>,
}

impl From<TransportError> for Refusal {
    fn from(TransportError { cause, reason }: TransportError) -> Self {
        Self { reason, passing: (cause == Cause::NoAnswer).then(|| ("a broken connection".into(), None)) }
    }
}

impl Sender {
    /// The body of a successful answer. Every request for a token is a POST of a form.
    async fn send(&self, request: &Request) -> Result<String, Refusal> {
        let post = self.0.post(request.url().clone()).body(Bytes::from(request.body()));
        let post =
            request.headers().iter().fold(post, |post, (name, value)| post.header(name.as_str(), value.as_str()));
        let response = post.send().await.map_err(TransportError::from)?;
        let status = response.status().as_u16();
        let asked = response.headers().get("retry-after").and_then(|value| parse_retry_after(value.to_str().ok()?));
        let body = limits::body(response).await?;
        let json = limits::parse(&body)?;
        if status == 200 {
            return Ok(body);
        }
        let said = json["error_description"].as_str().unwrap_or(body.trim()).replace('\r', "");
        Err(Refusal {
            reason: format!("Microsoft Entra ID answered {status}: {said}"),
            passing: matches!(status, 429 | 500..).then(|| (format!("the status {status}"), asked)),
        })
    }
}

struct Jwt(String);

#[async_trait::async_trait]
impl ClientAssertion for Jwt {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        Ok(self.0.clone())
    }
}

impl fmt::Debug for Jwt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Jwt")
    }
}
