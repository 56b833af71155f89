//! An engine whose requests go straight to a function.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{IN_PROCESS_HOST, SUBSCRIPTION_ID, TENANT_ID};
use azfix::arm::auth::{Issuer, SignInError, Token, Tokens};
use azfix::arm::{Cause, Options, Registration, Transport, TransportError};
use azfix::provider::{self, Connection};
use azfix::schema::object_type;
use azfix::value::{Json, Value};
use http::{Request, Response};
use serde_json::json;
use tokio::time::Instant;
use tokio_util::bytes::Bytes;
use tokio_util::sync::CancellationToken;

/// Answers a request. `None` is a dropped connection.
pub trait Server: Fn(Request<Bytes>) -> Option<Response<String>> + Send + Sync + 'static {}

impl<F: Fn(Request<Bytes>) -> Option<Response<String>> + Send + Sync + 'static> Server for F {}

/// One provider process.
pub struct Provider {
    pub calls: provider::Provider,
    pub link: Link,
    /// What Ctrl-C and SIGTERM cancel.
    pub stop: CancellationToken,
}

/// The network between the provider and its server.
#[derive(Clone)]
pub struct Link(Arc<(Box<dyn Server>, Mutex<Conditions>)>);

#[derive(Default)]
struct Conditions {
    latency: Duration,
    /// How many more answers arrive. After them, the next request is performed and then nothing gets through.
    answers_left: Option<usize>,
    is_dead: bool,
    cut_off_until: Option<Instant>,
    sign_in_fails_until: Option<(Instant, SignInError)>,
    token_life: Option<Duration>,
    sent: Vec<Sent>,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub method: String,
    pub url: url::Url,
    pub at: Instant,
    /// Whether the answer named an operation to poll.
    pub is_followed: bool,
    pub has_body: bool,
}

impl Provider {
    pub fn of(azure: &Simulator) -> Arc<Self> {
        Self::configured(azure, &json!({}))
    }

    /// With this provider block, as in a `.tf.json` file.
    pub fn configured(azure: &Simulator, block: &Json) -> Arc<Self> {
        let server = azure.clone();
        Self::configured_through(azure, &provider_block(block), move |request| server.answer(request))
    }

    /// Signed in to `azure`, with `server` in the way of each request.
    pub fn through(azure: &Simulator, server: impl Server) -> Arc<Self> {
        Self::configured_through(azure, &provider_block(&json!({})), server)
    }

    pub fn configured_through(azure: &Simulator, block: &Value, server: impl Server) -> Arc<Self> {
        let issuer = azure.clone();
        Self::start(IN_PROCESS_HOST, block, server, move || issuer.issue_token(TENANT_ID))
    }

    pub fn new(
        host: &str,
        block: &Json,
        server: impl Server,
        token: impl Fn() -> String + Send + Sync + 'static,
    ) -> Arc<Self> {
        Self::start(host, &provider_block(block), server, token)
    }

    fn start(
        host: &str,
        block: &Value,
        server: impl Server,
        token: impl Fn() -> String + Send + Sync + 'static,
    ) -> Arc<Self> {
        let link = Link(Arc::new((Box::new(server), Mutex::default())));
        let options = Options {
            transport: Box::new(link.clone()),
            arm: format!("https://{host}").parse().unwrap(),
            tokens: Tokens::new(Mint(token, link.clone()), Vec::new()),
            correlation_id: None,
            registration: Registration::Any,
            busy_codes: Vec::new(),
            jitter_seed: Some(0),
        };
        let subscription = block["subscription_id"].as_str().unwrap_or(SUBSCRIPTION_ID).to_owned();
        let stop = CancellationToken::new();
        let calls = provider::Provider::new(stop.clone());
        calls.configure_with(block, Some(Connection { options, subscription }));
        Arc::new(Self { calls, link, stop })
    }
}

/// The provider block that this JSON stands for in a `.tf.json` file.
pub fn provider_block(json: &Json) -> Value {
    Value::from_json(json, &object_type(provider::fields())).expect("not a provider block")
}

impl Link {
    fn conditions(&self) -> std::sync::MutexGuard<'_, Conditions> {
        self.0.1.lock().unwrap()
    }

    /// With no latency, a job runs from one wait to the next without giving way to another.
    pub fn delay(&self, latency: Duration) {
        self.conditions().latency = latency;
    }

    pub fn die_after(&self, answers: usize) {
        self.conditions().answers_left = Some(answers);
    }

    /// For this long, no connection can be made.
    pub fn cut_off(&self, time: Duration) {
        self.conditions().cut_off_until = Some(Instant::now() + time);
    }

    /// For this long, no token is issued.
    pub fn fail_sign_in(&self, time: Duration, error: SignInError) {
        self.conditions().sign_in_fails_until = Some((Instant::now() + time, error));
    }

    /// In place of an hour.
    pub fn issue_tokens_for(&self, life: Duration) {
        self.conditions().token_life = Some(life);
    }

    /// The requests since the last call.
    pub fn take(&self) -> Vec<Sent> {
        std::mem::take(&mut self.conditions().sent)
    }
}

#[async_trait::async_trait]
impl Transport for Link {
    async fn carry(&self, request: reqwest::Request) -> Result<reqwest::Response, TransportError> {
        let Conditions { latency, is_dead, cut_off_until, .. } = *self.conditions();
        if cut_off_until.is_some_and(|until| Instant::now() < until) {
            return Err(TransportError { cause: Cause::Unreachable, reason: "connection refused".into() });
        }
        let (method, url, at) = (request.method().to_string(), request.url().clone(), Instant::now());
        let request = Request::<reqwest::Body>::try_from(request)?;
        let request = request.map(|body| Bytes::copy_from_slice(body.as_bytes().unwrap_or_default()));
        let response = if is_dead { None } else { self.0.0(request) };

        let has = |name| response.as_ref().is_some_and(|response| response.headers().contains_key(name));
        let is_followed = has("azure-asyncoperation") || has("location");
        let has_body = response.as_ref().is_some_and(|response| !response.body().is_empty());
        let is_dead = {
            let mut conditions = self.conditions();
            conditions.sent.push(Sent { method, url, at, is_followed, has_body });
            conditions.is_dead = conditions.answers_left == Some(0);
            conditions.answers_left = conditions.answers_left.map(|left| left.saturating_sub(1));
            conditions.is_dead
        };
        if is_dead {
            std::future::pending::<()>().await;
        } else if !latency.is_zero() {
            tokio::time::sleep(latency).await;
        }
        response.map(Into::into).ok_or(TransportError { cause: Cause::NoAnswer, reason: "connection closed".into() })
    }
}

struct Mint<F>(F, Link);

#[async_trait::async_trait]
impl<F: Fn() -> String + Send + Sync> Issuer for Mint<F> {
    fn way(&self) -> &'static str {
        "a test's token"
    }

    async fn issue(&self, _: Option<&str>) -> Result<Token, SignInError> {
        let conditions = self.1.conditions();
        if let Some((_, error)) = conditions.sign_in_fails_until.as_ref().filter(|(until, _)| Instant::now() < *until) {
            return Err(error.clone());
        }
        let life = conditions.token_life.unwrap_or(Duration::from_secs(3600));
        Ok(Token { secret: self.0(), expires: SystemTime::now() + life })
    }
}
