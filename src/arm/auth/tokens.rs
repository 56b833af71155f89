//! The token cache.

use std::time::{Duration, SystemTime};

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use tokio::sync::Mutex;

/// How long before its expiry a token is renewed.
const MARGIN: Duration = Duration::from_secs(5 * 60);
/// The Azure CLI alone can take ten seconds to start.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Token {
    pub secret: String,
    pub expires: SystemTime,
}

/// Where tokens come from.
#[async_trait::async_trait]
pub trait Issuer: Send + Sync {
    /// The way of signing in, as messages name it.
    fn way(&self) -> &'static str;

    /// Gets a new token for the issuer's own tenant, or for `other_tenant`.
    async fn issue(&self, other_tenant: Option<&str>) -> Result<Token, String>;
}

pub struct Tokens {
    issuer: Box<dyn Issuer>,
    auxiliary_tenants: Vec<String>,
    /// Held during a renewal, so that parallel requests share one.
    cache: Mutex<Option<Cached>>,
}

struct Cached {
    headers: HeaderMap,
    /// Wall-clock time, which goes on while a laptop sleeps.
    renew_at: SystemTime,
}

impl Tokens {
    pub fn new(issuer: impl Issuer + 'static, auxiliary_tenants: Vec<String>) -> Self {
        Self { issuer: Box::new(issuer), auxiliary_tenants, cache: Mutex::default() }
    }

    /// The headers that authorise a request. `rejected` are headers that ARM has just turned away.
    pub async fn headers(&self, rejected: Option<HeaderMap>) -> Result<HeaderMap, String> {
        let mut cache = self.cache.lock().await;
        let is_good =
            |cached: &&Cached| SystemTime::now() < cached.renew_at && Some(&cached.headers) != rejected.as_ref();
        if let Some(cached) = cache.as_ref().filter(is_good) {
            return Ok(cached.headers.clone());
        }
        let renewed = tokio::time::timeout(PATIENCE, Box::pin(self.renew())).await;
        let renewed = renewed.unwrap_or_else(|_| Err(format!("no answer came in {} seconds", PATIENCE.as_secs())));
        let renewed = renewed.map_err(|why| format!("Signing in with {} failed: {why}", self.issuer.way()))?;
        Ok(cache.insert(renewed).headers.clone())
    }

    async fn renew(&self) -> Result<Cached, String> {
        let own = self.issuer.issue(None).await?;
        let mut others = Vec::new();
        for tenant in &self.auxiliary_tenants {
            let token = self.issuer.issue(Some(tenant)).await;
            others.push(token.map_err(|why| format!("in the auxiliary tenant {tenant}: {why}"))?);
        }

        let now = SystemTime::now();
        let expires = others.iter().map(|token| token.expires).fold(own.expires, SystemTime::min);
        let life = expires.duration_since(now).unwrap_or_default();
        let mut headers = HeaderMap::from_iter([(AUTHORIZATION, bearer(&[own])?)]);
        if !others.is_empty() {
            headers.insert("x-ms-authorization-auxiliary", bearer(&others)?);
        }
        Ok(Cached { headers, renew_at: now + (life - MARGIN.min(life / 2)) })
    }
}

fn bearer(tokens: &[Token]) -> Result<HeaderValue, String> {
    let listed: Vec<String> = tokens.iter().map(|token| format!("Bearer {}", token.secret)).collect();
    let value =
        HeaderValue::from_str(&listed.join(", ")).ok().filter(|_| tokens.iter().all(|token| !token.secret.is_empty()));
    let mut value = value.ok_or("the answer holds no usable token")?;
    value.set_sensitive(true);
    Ok(value)
}
