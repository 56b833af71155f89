//! Signing in: the seven ways, behind one token cache.

mod certificate;
mod challenge;
mod cli;
mod endpoint;
mod entra;
mod error;
mod managed;
mod proof;
mod tokens;

pub use certificate::Certificate;
pub use challenge::login_command;
pub use cli::CliAccount;
pub use error::SignInError;
pub use managed::ManagedIdentity;
pub use proof::{OidcRequest, Proof};
pub use tokens::{Issuer, Token, Tokens};

use super::{Cloud, Secrets};

/// In characters. A refusal may be a whole HTML page.
const LONGEST_REASON: usize = 1500;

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
            Credential::Application { proof, .. } => proof.way(),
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
        let secrets =
            if let Credential::Application { proof, .. } = credential { proof.secrets() } else { Secrets::default() };
        issued.map_err(|error| error.reword(|why| secrets.mask(&why, LONGEST_REASON)))
    }
}

/// What a token for ARM is asked for by.
fn scope(cloud: &Cloud) -> String {
    format!("{}/.default", cloud.audience())
}
