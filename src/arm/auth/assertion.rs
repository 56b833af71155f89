//! The JWTs that stand in for a client secret. They last minutes, so each renewal gets a new one.

use std::sync::Arc;

use reqwest::RequestBuilder;

use super::endpoint::Endpoint;
use super::{Certificate, OidcRequest, OidcToken, SignInError};
use crate::arm::files;

const CI_SERVICE: Endpoint = Endpoint { name: "the CI service", passing: &[] };

#[derive(Clone)]
pub enum Assertion {
    Certificate(Arc<Certificate>),
    Oidc(OidcToken),
    AzurePipelines { request: OidcRequest, service_connection: String },
    GitHubActions(OidcRequest),
}

impl Assertion {
    pub(super) fn way(&self) -> &'static str {
        match self {
            Self::Certificate(_) => "a client certificate",
            Self::Oidc(_) => "an OIDC token",
            Self::AzurePipelines { .. } => "Azure Pipelines OIDC",
            Self::GitHubActions(_) => "GitHub Actions OIDC",
        }
    }

    pub(super) async fn fresh(
        &self,
        http: &reqwest::Client,
        token_url: &str,
        client_id: &str,
    ) -> Result<String, SignInError> {
        match self {
            Self::Certificate(certificate) => certificate.sign(token_url, client_id).map_err(SignInError::Refused),
            Self::Oidc(OidcToken::Given(token)) => Ok(token.clone()),
            // Whatever rotates the token may be in the middle of writing it.
            Self::Oidc(OidcToken::File(path)) => files::read_value(path).map_err(SignInError::Unavailable),
            Self::AzurePipelines { request, service_connection } => {
                let url = request.url_with(&[("api-version", "7.1"), ("serviceConnectionId", service_connection)]);
                let post = || {
                    let post = http.post(url.clone()).header("content-type", "application/json");
                    // Without the second header, a bad token is answered with a redirect to a sign-in page.
                    post.header("content-length", "0").header("x-tfs-fedauthredirect", "Suppress")
                };
                request.ask(post, "oidcToken").await
            }
            Self::GitHubActions(request) => {
                let url = request.url_with(&[("audience", "api://AzureADTokenExchange")]);
                request.ask(|| http.get(url.clone()), "value").await
            }
        }
    }
}

impl OidcRequest {
    /// The URL with each of these parameters that it does not have yet.
    fn url_with(&self, parameters: &[(&str, &str)]) -> url::Url {
        let missing = parameters.iter().filter(|(name, _)| !self.url.query_pairs().any(|(given, _)| given == *name));
        let mut url = self.url.clone();
        url.query_pairs_mut().extend_pairs(missing);
        url
    }

    async fn ask(&self, request: impl Fn() -> RequestBuilder, member: &str) -> Result<String, SignInError> {
        let answer = CI_SERVICE.ask(|| request().bearer_auth(&self.token)).await;
        let answer =
            answer.map_err(|error| error.reword(|why| format!("the request for an OIDC token failed: {why}")))?;
        let token = answer[member].as_str().filter(|token| !token.is_empty());
        let missing = || SignInError::Refused(format!("the answer to the request for an OIDC token has no `{member}`"));
        token.map(str::to_owned).ok_or_else(missing)
    }
}
