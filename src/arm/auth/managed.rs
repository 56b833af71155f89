//! Managed identity. `azure_identity` cannot be given an endpoint, so the request is made here.

use url::Url;

use super::endpoint::Endpoint;
use super::{SignInError, Token};
use crate::arm::{Cloud, http};

const INSTANCE_METADATA: &str = "http://169.254.169.254/metadata/identity/oauth2/token";
/// The instance metadata service answers 404 and 410 while it is being updated.
const HOST: Endpoint = Endpoint { name: "the identity endpoint", passing: &[404, 410] };

pub struct ManagedIdentity {
    /// The instance metadata service, if `None`.
    pub endpoint: Option<Url>,
    pub api_version: String,
    /// Picks a user-assigned identity.
    pub client_id: Option<String>,
}

impl ManagedIdentity {
    pub(super) async fn fetch(&self, cloud: &Cloud) -> Result<Token, SignInError> {
        let audience = cloud.audience();
        let mut query = vec![("api-version", &self.api_version), ("resource", &audience)];
        query.extend(self.client_id.iter().map(|id| ("client_id", id)));
        let endpoint = self.endpoint.as_ref().map_or(INSTANCE_METADATA, Url::as_str);
        let client = http::direct_client().map_err(SignInError::Refused)?;
        let answer = HOST.ask(|| client.get(endpoint).query(&query).header("metadata", "true")).await?;
        Ok(Token::from_answer(&answer, "access_token"))
    }
}
