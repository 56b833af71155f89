//! How an application shows who it is: by a client secret, or by a JWT that stands in for the secret.

use std::path::PathBuf;

use reqwest::RequestBuilder;
use url::Url;

use super::endpoint::Endpoint;
use super::{Certificate, SignInError};
use crate::arm::{Secrets, files};

const CI_SERVICE: Endpoint = Endpoint { name: "the CI service", passing: &[] };

pub enum Proof {
    Secret(String),
    Certificate(Box<Certificate>),
    OidcToken(String),
    /// The file that holds the latest OIDC token.
    OidcFile(PathBuf),
    AzurePipelines {
        request: OidcRequest,
        service_connection: String,
    },
    GitHubActions(OidcRequest),
}

/// Where a CI job asks for an OIDC token.
pub struct OidcRequest {
    pub url: Url,
    pub token: String,
}

impl Proof {
    pub(super) fn way(&self) -> &'static str {
        match self {
            Self::Secret(_) => "a client secret",
            Self::Certificate(_) => "a client certificate",
            Self::OidcToken(_) | Self::OidcFile(_) => "an OIDC token",
            Self::AzurePipelines { .. } => "Azure Pipelines OIDC",
            Self::GitHubActions(_) => "GitHub Actions OIDC",
        }
    }

    /// What a refusal may quote, as it was typed and as a form carries it.
    pub(super) fn secrets(&self) -> Secrets {
        let secret = match self {
            Self::Secret(secret) | Self::OidcToken(secret) => secret,
            Self::AzurePipelines { request, .. } | Self::GitHubActions(request) => &request.token,
            // These make a JWT, which is known by its form.
            Self::Certificate(_) | Self::OidcFile(_) => return Secrets::default(),
        };
        Secrets::from_iter([secret.clone(), url::form_urlencoded::byte_serialize(secret.as_bytes()).collect()])
    }

    /// The secret or the JWT. A JWT lasts minutes, so each renewal gets a new JWT.
    pub(super) async fn fresh(
        &self,
        http: &reqwest::Client,
        token_url: &str,
        client_id: &str,
    ) -> Result<String, SignInError> {
        match self {
            Self::Certificate(certificate) => certificate.sign(token_url, client_id).map_err(SignInError::Refused),
            Self::Secret(given) | Self::OidcToken(given) => Ok(given.clone()),
            // Whatever rotates the token may be in the middle of writing it.
            Self::OidcFile(path) => files::read_value(path).map_err(SignInError::Unavailable),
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
    fn url_with(&self, parameters: &[(&str, &str)]) -> Url {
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
