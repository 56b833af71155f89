//! Signing in: the seven ways, behind one token cache.

mod assertion;
mod certificate;
mod challenge;
mod cli;
mod endpoint;
mod entra;
mod error;
mod managed;
mod tokens;

use std::path::PathBuf;

pub use assertion::Assertion;
pub use certificate::Certificate;
pub use challenge::login_command;
pub use cli::CliAccount;
pub use error::SignInError;
pub use managed::ManagedIdentity;
pub use tokens::{Issuer, Token, Tokens};
use url::Url;

use super::{Cloud, Secrets};

/// In characters. A refusal may be a whole HTML page.
const LONGEST_REASON: usize = 1500;

#[derive(Clone)]
pub enum Credential {
    /// An application in Microsoft Entra ID.
    Application {
        tenant: String,
        client_id: String,
        proof: Proof,
    },
    ManagedIdentity(ManagedIdentity),
    AzureCli(CliAccount),
}

/// How an application shows who it is.
#[derive(Clone)]
pub enum Proof {
    Secret(String),
    Assertion(Assertion),
}

/// An OIDC token, or the file that holds the latest one.
#[derive(Clone)]
pub enum OidcToken {
    Given(String),
    File(PathBuf),
}

/// Where a CI job asks for an OIDC token.
#[derive(Clone)]
pub struct OidcRequest {
    pub url: Url,
    pub token: String,
}

/// A credential, and where it is shown.
pub struct SignIn {
    pub http: reqwest::Client,
    pub cloud: Cloud,
    pub credential: Credential,
}

#[async_trait::async_trait]
impl Issuer for SignIn {
    fn way(&self) -> &'static str {
        match &self.credential {
            Credential::Application { proof: Proof::Secret(_), .. } => "a client secret",
            Credential::Application { proof: Proof::Assertion(assertion), .. } => assertion.way(),
            Credential::ManagedIdentity(_) => "a managed identity",
            Credential::AzureCli(_) => "the Azure CLI",
        }
    }

    async fn issue(&self, other_tenant: Option<&str>) -> Result<Token, SignInError> {
        let Self { http, cloud, credential } = self;
        let issued = match credential {
            Credential::Application { tenant, client_id, proof } => {
                entra::fetch(http, cloud, other_tenant.unwrap_or(tenant), client_id, proof).await
            }
            Credential::ManagedIdentity(identity) => identity.fetch(cloud).await,
            Credential::AzureCli(own) => match other_tenant {
                Some(tenant) => CliAccount::Tenant(tenant.into()).fetch(cloud).await,
                None => own.fetch(cloud).await,
            },
        };
        issued.map_err(|error| error.reword(|why| credential.secrets().mask(&why, LONGEST_REASON)))
    }
}

/// What a token for ARM is asked for by.
fn scope(cloud: &Cloud) -> String {
    format!("{}/.default", cloud.audience())
}

impl Credential {
    /// What a refusal may quote, as it was typed and as a form carries it.
    fn secrets(&self) -> Secrets {
        let Self::Application { proof, .. } = self else { return Secrets::default() };
        let secret = match proof {
            Proof::Secret(secret) | Proof::Assertion(Assertion::Oidc(OidcToken::Given(secret))) => secret,
            Proof::Assertion(Assertion::AzurePipelines { request, .. } | Assertion::GitHubActions(request)) => {
                &request.token
            }
            // These make a JWT, which is known by its form.
            Proof::Assertion(Assertion::Certificate(_) | Assertion::Oidc(OidcToken::File(_))) => {
                return Secrets::default();
            }
        };
        Secrets::from_iter([secret.clone(), url::form_urlencoded::byte_serialize(secret.as_bytes()).collect()])
    }
}
