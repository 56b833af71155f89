//! Tokens from Microsoft Entra ID, through `azure_identity`.

use std::sync::Arc;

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

use super::endpoint::Endpoint;
use super::{Proof, SignInError, Token, scope};
use crate::arm::{Cloud, http};

const ENTRA: Endpoint = Endpoint { name: "Microsoft Entra ID", passing: &[] };

/// Gets a token with a credential made for this one call, so that the crate's own cache never answers.
pub(super) async fn fetch(
    http: &reqwest::Client,
    cloud: &Cloud,
    tenant: &str,
    client_id: &str,
    proof: &Proof,
) -> Result<Token, SignInError> {
    let mut authority = CustomConfiguration::default();
    authority.authority_host = cloud.login.to_string();
    let client_options = ClientOptions {
        cloud: Some(Arc::new(authority.into())),
        transport: Some(Transport::new(Arc::new(Sender(http.clone())))),
        // The crate's own retries would hide an untrusted certificate for more than a minute.
        retry: RetryOptions::none(),
        ..ClientOptions::default()
    };
    let token_url = format!("{}/{tenant}/oauth2/v2.0/token", cloud.login.origin().ascii_serialization());
    let shown = proof.fresh(http, &token_url, client_id).await?;
    let credential: Arc<dyn TokenCredential> = if matches!(proof, Proof::Secret(_)) {
        let options = ClientSecretCredentialOptions { client_options };
        ClientSecretCredential::new(tenant, client_id.into(), shown.into(), Some(options)).map_err(explain)?
    } else {
        let options = ClientAssertionCredentialOptions { client_options };
        ClientAssertionCredential::new(tenant.into(), client_id.into(), Jwt(shown), Some(options)).map_err(explain)?
    };
    let token = credential.get_token(&[&scope(cloud)], None).await.map_err(explain)?;
    Ok(Token { secret: token.token.secret().to_owned(), expires: token.expires_on.into() })
}

/// What [`Sender`] found, or else the crate's own complaint without its outer layer, which names its own types.
fn explain(error: azure_core::Error) -> SignInError {
    let inner = std::error::Error::source(&error).unwrap_or(&error);
    let mut causes = std::iter::successors(Some(inner), |&cause| cause.source());
    let ours = causes.find_map(|cause| cause.downcast_ref::<SignInError>());
    ours.cloned().unwrap_or_else(|| SignInError::Refused(http::explain(inner)))
}

/// Sends the crate's requests: within our limits, again after a passing outage, and with a refusal as an error. The
/// crate cannot parse a refusal that has a line break in it, which all of Entra's have, and then loses its status.
#[derive(Debug)]
struct Sender(reqwest::Client);

#[async_trait::async_trait]
impl HttpClient for Sender {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        // Every request for a token is a POST of a form.
        let post = || {
            let post = self.0.post(request.url().clone()).body(Bytes::from(request.body()));
            request.headers().iter().fold(post, |post, (name, value)| post.header(name.as_str(), value.as_str()))
        };
        let answer = ENTRA.ask(post).await.map_err(|error| azure_core::Error::new(ErrorKind::Other, error))?;
        Ok(AsyncRawResponse::from_bytes(StatusCode::Ok, Headers::new(), answer.to_string()))
    }
}

#[derive(derive_more::Debug)]
struct Jwt(#[debug(skip)] String);

#[async_trait::async_trait]
impl ClientAssertion for Jwt {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        Ok(self.0.clone())
    }
}
