//! The token cache.

use std::time::{Duration, SystemTime};

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use serde_json::Value as Json;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::SignInError;

/// How long before its expiry a token is renewed.
const MARGIN: Duration = Duration::from_secs(5 * 60);
/// The Azure CLI alone can take ten seconds to start.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long the old token serves after a failed renewal, before the next try.
const RESPITE: Duration = Duration::from_secs(60);

pub struct Token {
    pub secret: String,
    pub expires: SystemTime,
}

impl Token {
    /// Reads the answer of `az` or of a managed identity's endpoint, which has the token under `member`.
    pub(super) fn from_answer(answer: &Json, member: &str) -> Self {
        // Some hosts give these as numbers and some as strings.
        let seconds =
            |name: &str| answer[name].as_u64().or_else(|| answer[name].as_str()?.parse().ok()).map(Duration::from_secs);
        let stated = seconds("expires_on").and_then(|time| SystemTime::UNIX_EPOCH.checked_add(time));
        // `az` before 2.54 states neither, and hands out no token that has less than the margin left.
        let counted = || SystemTime::now().checked_add(seconds("expires_in").unwrap_or(MARGIN));
        let secret = answer[member].as_str().unwrap_or_default().to_owned();
        Self { secret, expires: stated.or_else(counted).unwrap_or_else(SystemTime::now) }
    }
}

/// Where tokens come from.
#[async_trait::async_trait]
pub trait Issuer: Send + Sync {
    /// The way of signing in, as messages name it.
    fn way(&self) -> &'static str;

    /// Gets a new token for the issuer's own tenant, or for `other_tenant`.
    async fn issue(&self, other_tenant: Option<&str>) -> Result<Token, SignInError>;
}

pub struct Tokens {
    issuer: Box<dyn Issuer>,
    auxiliary_tenants: Vec<String>,
    /// Held during a renewal, so that parallel requests share one.
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    held: Option<Held>,
    /// The last renewal that failed, and when it ended.
    failure: Option<(Instant, SignInError)>,
}

struct Held {
    headers: HeaderMap,
    /// By both clocks: the wall clock goes on while a laptop sleeps, and the other cannot be set back.
    issued: (SystemTime, Instant),
    life: Duration,
    renew_after: Duration,
}

impl Held {
    fn age(&self) -> Duration {
        self.issued.0.elapsed().unwrap_or_default().max(self.issued.1.elapsed())
    }
}

impl Tokens {
    pub fn new(issuer: impl Issuer + 'static, auxiliary_tenants: Vec<String>) -> Self {
        Self { issuer: Box::new(issuer), auxiliary_tenants, cache: Mutex::default() }
    }

    /// The headers that authorise a request. `rejected` are headers that ARM has just turned away.
    pub async fn headers(&self, rejected: Option<HeaderMap>) -> Result<HeaderMap, SignInError> {
        let asked = Instant::now();
        let mut cache = self.cache.lock().await;
        let is_usable = |held: &&mut Held| held.age() < held.life && Some(&held.headers) != rejected.as_ref();
        if let Some(held) = cache.held.as_mut().filter(is_usable).filter(|held| held.age() < held.renew_after) {
            return Ok(held.headers.clone());
        }
        // Those who waited for a renewal share its failure too, or each would take as long again.
        if let Some((_, error)) = cache.failure.as_ref().filter(|(ended, _)| *ended > asked) {
            return Err(error.clone());
        }

        let error = match self.renew_in_time().await {
            Ok(renewed) => return Ok(cache.held.insert(renewed).headers.clone()),
            Err(error) => error,
        };
        cache.failure = Some((Instant::now(), error.clone()));
        let Some(held) = cache.held.as_mut().filter(is_usable) else { return Err(error) };
        log::info!("Using the old token while it lasts. {error}");
        held.renew_after = held.age() + RESPITE;
        Ok(held.headers.clone())
    }

    async fn renew_in_time(&self) -> Result<Held, SignInError> {
        let late = |_| Err(SignInError::Unavailable(format!("no answer came in {} seconds", PATIENCE.as_secs())));
        let renewed = tokio::time::timeout(PATIENCE, Box::pin(self.renew())).await.unwrap_or_else(late);
        renewed.map_err(|error| error.reword(|why| format!("Signing in with {} failed: {why}", self.issuer.way())))
    }

    async fn renew(&self) -> Result<Held, SignInError> {
        let own = self.issuer.issue(None).await?;
        let mut others = Vec::new();
        for tenant in &self.auxiliary_tenants {
            let token = self.issuer.issue(Some(tenant)).await;
            others.push(token.map_err(|error| error.reword(|why| format!("in the auxiliary tenant {tenant}: {why}")))?);
        }

        let now = SystemTime::now();
        let expires = others.iter().map(|token| token.expires).fold(own.expires, SystemTime::min);
        let life = expires.duration_since(now).unwrap_or_default();
        let mut headers = HeaderMap::from_iter([(AUTHORIZATION, bearer(&[own])?)]);
        if !others.is_empty() {
            headers.insert("x-ms-authorization-auxiliary", bearer(&others)?);
        }
        Ok(Held { headers, issued: (now, Instant::now()), life, renew_after: life - MARGIN.min(life / 2) })
    }
}

fn bearer(tokens: &[Token]) -> Result<HeaderValue, SignInError> {
    let listed: Vec<String> = tokens.iter().map(|token| format!("Bearer {}", token.secret)).collect();
    let value =
        HeaderValue::from_str(&listed.join(", ")).ok().filter(|_| tokens.iter().all(|token| !token.secret.is_empty()));
    let mut value = value.ok_or_else(|| SignInError::Unavailable("the answer holds no usable token".into()))?;
    value.set_sensitive(true);
    Ok(value)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering};

    use tokio::time::sleep;

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    /// Takes a second to give a token that lasts an hour, and fails once it has given `good` of them.
    struct Failing {
        good: u32,
        calls: Arc<AtomicU32>,
    }

    #[async_trait::async_trait]
    impl Issuer for Failing {
        fn way(&self) -> &'static str {
            "a stub"
        }

        async fn issue(&self, _: Option<&str>) -> Result<Token, SignInError> {
            let call = self.calls.fetch_add(1, Ordering::SeqCst);
            sleep(Duration::from_secs(1)).await;
            if call >= self.good {
                return Err(SignInError::Unavailable("it is down".into()));
            }
            Ok(Token { secret: call.to_string(), expires: SystemTime::now() + 60 * MINUTE })
        }
    }

    fn failing_after(good: u32) -> (Tokens, impl Fn() -> u32) {
        let calls = Arc::<AtomicU32>::default();
        (Tokens::new(Failing { good, calls: calls.clone() }, Vec::new()), move || calls.load(Ordering::SeqCst))
    }

    fn down() -> Result<HeaderMap, SignInError> {
        Err(SignInError::Unavailable("Signing in with a stub failed: it is down".into()))
    }

    #[tokio::test(start_paused = true)]
    async fn a_failed_renewal_leaves_the_old_token_until_it_expires() {
        let (tokens, calls) = failing_after(1);
        let old = tokens.headers(None).await;
        sleep(56 * MINUTE).await;
        for _ in 0..10 {
            assert_eq!(tokens.headers(None).await, old);
        }
        assert_eq!(calls(), 2, "one try serves many requests");
        sleep(2 * MINUTE).await;
        assert_eq!((tokens.headers(None).await, calls()), (old, 3));
        sleep(2 * MINUTE).await;
        assert_eq!(tokens.headers(None).await, down());
    }

    #[tokio::test(start_paused = true)]
    async fn a_rejected_token_is_not_offered_again() {
        let (tokens, _) = failing_after(1);
        let old = tokens.headers(None).await.unwrap();
        assert_eq!(tokens.headers(Some(old)).await, down());
    }

    #[tokio::test(start_paused = true)]
    async fn parallel_requests_share_one_failure() {
        let (tokens, calls) = failing_after(0);
        assert_eq!(tokio::join!(tokens.headers(None), tokens.headers(None)), (down(), down()));
        assert_eq!(calls(), 1);
    }
}
