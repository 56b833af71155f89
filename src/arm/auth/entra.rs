//! Tokens from Microsoft Entra ID, through `azure_identity`.

use std::fmt;
use std::sync::Arc;

use azure_core::cloud::CustomConfiguration;
use azure_core::credentials::TokenCredential;
use azure_core::error::ErrorKind;
use azure_core::http::{
    AsyncRawResponse, ClientMethodOptions, ClientOptions, HttpClient, Request, RetryOptions, Transport,
};
use azure_identity::{
    ClientAssertion, ClientAssertionCredential, ClientAssertionCredentialOptions, ClientSecretCredential,
    ClientSecretCredentialOptions,
};

use super::{Proof, Token};
use crate::arm::{Cloud, Pace, http};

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
        transport: Some(Transport::new(Arc::new(Refusals(http.clone())))),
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
    let mut pace = Pace::retrying();
    loop {
        match credential.get_token(&[&scope], None).await {
            Ok(token) => {
                return Ok(Token { secret: token.token.secret().to_owned(), expires: token.expires_on.into() });
            }
            Err(error) if pace.waits() < 3 && is_transient(&error) => pace.wait(None).await,
            Err(error) => return Err(explain(error)),
        }
    }
}

fn is_transient(error: &azure_core::Error) -> bool {
    let error = error.downcast_ref::<azure_core::Error>().unwrap_or(error);
    error.http_status().is_some_and(|status| matches!(u16::from(status), 429 | 500..))
        || matches!(error.kind(), ErrorKind::Io)
}

/// The error without the crate's outer layer, which names its own types.
pub fn explain(error: azure_core::Error) -> String {
    http::explain(std::error::Error::source(&error).unwrap_or(&error))
}

/// Turns a refusal into an error before the crate sees it. The crate cannot parse one that has a line break in it,
/// which all of Entra's have, and then loses its status.
#[derive(Debug)]
struct Refusals(reqwest::Client);

#[async_trait::async_trait]
impl HttpClient for Refusals {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        let response = self.0.execute_request(request).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = response.into_body().collect_string().await.unwrap_or_default();
        let refusal: serde_json::Value = serde_json::from_str(&body).unwrap_or_default();
        let reason =
            refusal["error_description"].as_str().map_or_else(|| http::excerpt(&body), |text| text.replace('\r', ""));
        let kind = ErrorKind::HttpResponse { status, error_code: None, raw_response: None };
        Err(azure_core::Error::with_message(kind, format!("Microsoft Entra ID answered {status}: {reason}")))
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
