//! Where ARM and its sign-in service are.

use std::time::Duration;

use serde_json::Value as Json;
use url::Url;

use super::{Secrets, http};

/// The values that `environment` takes.
pub const ENVIRONMENTS: &[&str] =
    &["public", "global", "usgovernment", "usgovernmentl4", "usgovernmentl5", "dod", "china", "canary"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cloud {
    pub arm: Url,
    pub login: Url,
}

impl Cloud {
    /// One of [`ENVIRONMENTS`].
    pub fn named(environment: &str) -> Option<Self> {
        let (arm, login) = match environment.to_lowercase().as_str() {
            "public" | "global" => ("management.azure.com", "login.microsoftonline.com"),
            "usgovernment" | "usgovernmentl4" | "usgovernmentl5" | "dod" => {
                ("management.usgovcloudapi.net", "login.microsoftonline.us")
            }
            "china" => ("management.chinacloudapi.cn", "login.chinacloudapi.cn"),
            "canary" => ("eastus2euap.management.azure.com", "login.microsoftonline.com"),
            _ => return None,
        };
        Some(Self { arm: https_host(arm)?, login: https_host(login)? })
    }

    /// Asks a custom cloud's metadata service, which needs no token.
    pub async fn discover(client: &reqwest::Client, host: &str) -> Result<Self, String> {
        let mut url = https_host(host).ok_or(format!("{host:?} is not a host name with an optional port"))?;
        url.set_path("metadata/endpoints");
        url.set_query(Some("api-version=2022-09-01"));
        let metadata = http::json(client.get(url.clone()).timeout(Duration::from_secs(20))).await;
        let metadata = metadata.map_err(|why| Secrets::default().mask(&why, 600))?;
        let endpoint = |pointer: &str| {
            let found = metadata.pointer(pointer).and_then(Json::as_str).and_then(|text| Url::parse(text).ok());
            found
                .filter(|url| url.scheme() == "https")
                .ok_or(format!("the answer of {url} has no https URL at {pointer}"))
        };
        Ok(Self { arm: endpoint("/resourceManager")?, login: endpoint("/authentication/loginEndpoint")? })
    }

    /// What a token for ARM is issued for. Azure's canary host takes the tokens of the public one.
    pub fn audience(&self) -> String {
        self.arm.origin().ascii_serialization().replace("://eastus2euap.", "://")
    }
}

fn https_host(host: &str) -> Option<Url> {
    let url = Url::parse(&format!("https://{host}")).ok()?;
    (url.path() == "/" && url.username().is_empty() && url.query().is_none()).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cloud_has_its_own_audience_and_login() {
        let of = |name| Cloud::named(name).map(|cloud| (cloud.audience(), cloud.login.to_string())).unwrap();
        let pair = |arm: &str, login: &str| (format!("https://{arm}"), format!("https://{login}/"));
        assert_eq!(of("Public"), pair("management.azure.com", "login.microsoftonline.com"));
        assert_eq!(of("canary"), of("public"));
        assert_eq!(of("usgovernment"), pair("management.usgovcloudapi.net", "login.microsoftonline.us"));
        assert_eq!(of("china"), pair("management.chinacloudapi.cn", "login.chinacloudapi.cn"));
        assert!(ENVIRONMENTS.iter().all(|name| Cloud::named(name).is_some()));
    }

    #[test]
    fn a_metadata_host_is_only_a_host() {
        assert!(https_host("localhost:8443").is_some());
        for bad in ["https://example.test", "example.test/path", "user@example.test", ""] {
            assert_eq!(https_host(bad), None, "{bad}");
        }
    }
}
