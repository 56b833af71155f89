//! Signing in: the seven ways, behind one token cache.

mod assertion;
mod certificate;
mod cli;
mod entra;
mod managed;
mod tokens;

use std::path::PathBuf;
use std::time::SystemTime;

pub use assertion::Assertion;
pub use certificate::Certificate;
pub use cli::default_subscription;
pub use managed::ManagedIdentity;
pub use tokens::Tokens;
use url::Url;

use super::Cloud;

#[derive(Clone)]
pub enum Credential {
    /// An application in Microsoft Entra ID.
    Application {
        tenant: String,
        client_id: String,
        proof: Proof,
    },
    ManagedIdentity(ManagedIdentity),
    AzureCli {
        tenant: Option<String>,
        subscription: Option<String>,
    },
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

struct Token {
    secret: String,
    expires: SystemTime,
}

impl Credential {
    /// The way of signing in, as messages name it.
    pub fn way(&self) -> &'static str {
        match self {
            Self::Application { proof: Proof::Secret(_), .. } => "a client secret",
            Self::Application { proof: Proof::Assertion(assertion), .. } => assertion.way(),
            Self::ManagedIdentity(_) => "a managed identity",
            Self::AzureCli { .. } => "the Azure CLI",
        }
    }

    /// Gets a new token for the credential's own tenant, or for `other_tenant`.
    async fn fetch(&self, http: &reqwest::Client, cloud: &Cloud, other_tenant: Option<&str>) -> Result<Token, String> {
        match self {
            Self::Application { tenant, client_id, proof } => {
                entra::fetch(http, cloud, other_tenant.unwrap_or(tenant), client_id, proof).await
            }
            Self::ManagedIdentity(identity) => identity.fetch(cloud).await,
            Self::AzureCli { .. } if other_tenant.is_some() => cli::fetch(cloud, other_tenant, None).await,
            Self::AzureCli { tenant, subscription } => {
                cli::fetch(cloud, tenant.as_deref(), subscription.as_deref()).await
            }
        }
    }
}
