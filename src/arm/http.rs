//! HTTP clients. They honour the proxy variables and `SSL_CERT_FILE`, and follow no redirect, which could carry a
//! token to another host.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use reqwest::{Certificate, ClientBuilder, RequestBuilder};
use serde_json::Value as Json;

use super::{files, limits};

pub fn client(user_agent: &str) -> Result<reqwest::Client, String> {
    builder()?.user_agent(user_agent).build().map_err(without_tls)
}

/// For an endpoint on the machine itself, which no proxy could reach.
pub fn direct_client() -> Result<reqwest::Client, String> {
    builder()?.no_proxy().connect_timeout(Duration::from_secs(5)).build().map_err(without_tls)
}

/// A client fails to build only over its roots, as in an image that has none.
fn without_tls(error: reqwest::Error) -> String {
    let advice = "Install the system's certificate authorities, or name a PEM file of them in SSL_CERT_FILE.";
    format!("TLS could not be set up: {}\n\n{advice}", explain(&error))
}

fn builder() -> Result<ClientBuilder, String> {
    // ARM itself gives up on a resource provider after 60 seconds, and its answer then is worth waiting for.
    let builder = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .read_timeout(Duration::from_secs(75));
    // The platform's verifier reads this variable on Linux only.
    match std::env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) {
        Some(path) => Ok(builder.tls_certs_merge(roots(Path::new(&path))?)),
        None => Ok(builder),
    }
}

fn roots(path: &Path) -> Result<Vec<Certificate>, String> {
    let unusable =
        |why: String| format!("SSL_CERT_FILE names {}, which must hold PEM certificates: {why}", path.display());
    let pem = files::read_text(path).map_err(|error| unusable(error.to_string()))?;
    let roots = Certificate::from_pem_bundle(pem.as_bytes()).map_err(|error| unusable(explain(&error)))?;
    if roots.is_empty() { Err(unusable("it has none".into())) } else { Ok(roots) }
}

/// Sends a request that is not for ARM, and returns the JSON of a successful answer.
pub async fn json(request: RequestBuilder) -> Result<Json, String> {
    let response = request.send().await.map_err(|error| explain(&error))?;
    let (status, origin) = (response.status(), response.url().origin().ascii_serialization());
    let body = limits::body(response).await.map_err(|lost| lost.reason)?;
    if !status.is_success() {
        return Err(format!("{origin} answered {status}: {}", body.trim()));
    }
    serde_json::from_str(&body).map_err(|_| format!("{origin} answered with something other than JSON"))
}

/// An error with its causes. The last of them is usually the one that says what is wrong.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let mut causes: Vec<String> =
        std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect();
    causes.dedup_by(|cause, effect| effect.contains(cause.as_str()));
    causes.join(": ")
}
