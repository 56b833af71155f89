//! The subscription, and the sign-in for the suite's own requests. The providers sign in from the same variables.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;
use uuid::Uuid;

use super::signals;
use crate::Simulator;
use crate::harness::{Arm, isolation};
use crate::simulator::{CLIENT_ID, CLIENT_SECRET, SUBSCRIPTION_ID};

/// The Azure CLI may hand out a token that has only five minutes left.
const TOKEN_REUSE: Duration = Duration::from_mins(4);

/// A second application, with the Network Contributor role alone: its ID and its secret.
pub const NARROW_VARIABLES: [&str; 2] = ["AZFIX_NARROW_CLIENT_ID", "AZFIX_NARROW_CLIENT_SECRET"];

#[derive(Clone)]
pub struct Account {
    subscription: String,
    pub environment: BTreeMap<String, String>,
    pub endpoint: String,
    login: String,
    http: reqwest::Client,
    runtime: Arc<tokio::runtime::Runtime>,
    token: Arc<Mutex<Option<(String, Instant)>>>,
    /// What must live as long as a simulated account: the simulator, and the home of its CLI runs.
    _simulation: Option<Arc<(Simulator, TempDir)>>,
}

impl Account {
    /// Takes the user's variables, less those that would steer Terraform.
    pub fn named(subscription: Uuid) -> Result<Self> {
        let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::sign_in(subscription.to_string(), all.filter(|(name, _)| !name.starts_with("TF_")).collect())
    }

    /// Takes none of the user's variables.
    pub fn simulated(simulator: Simulator) -> Result<Self> {
        // azurerm waits long between looks at an operation.
        simulator.behave(|behaviour| behaviour.polls = 0);
        let home = tempfile::tempdir()?;
        let mut environment = BTreeMap::from_iter([isolation(home.path()), simulator.environment()].concat());
        environment
            .extend(NARROW_VARIABLES.map(String::from).into_iter().zip([CLIENT_ID, CLIENT_SECRET].map(String::from)));
        let account = Self::sign_in(SUBSCRIPTION_ID.into(), environment)?;
        Ok(Self { _simulation: Some(Arc::new((simulator, home))), ..account })
    }

    fn sign_in(subscription: String, mut environment: BTreeMap<String, String>) -> Result<Self> {
        environment.retain(|name, value| !(name.starts_with("ARM_") && value.is_empty()));
        environment.insert("ARM_SUBSCRIPTION_ID".into(), subscription.clone());
        let mut account = Self {
            subscription,
            endpoint: "https://management.azure.com".into(),
            login: "https://login.microsoftonline.com".into(),
            http: client(&environment)?,
            environment,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?.into(),
            token: Arc::default(),
            _simulation: None,
        };
        account.find_cloud()?;
        account.token()?;
        Ok(account)
    }

    fn find_cloud(&mut self) -> Result<()> {
        let Some(host) = self.variable("ARM_METADATA_HOSTNAME") else {
            let is_public = self.variable("ARM_ENVIRONMENT").is_none_or(|name| name.eq_ignore_ascii_case("public"));
            ensure!(is_public, "for a cloud other than the public one, set ARM_METADATA_HOSTNAME to its ARM host");
            return Ok(());
        };
        let (_, cloud) =
            self.send(self.http.get(format!("https://{host}/metadata/endpoints?api-version=2022-09-01")))?;
        let url = |pointer| cloud.pointer(pointer)?.as_str().map(|url| url.trim_end_matches('/').to_owned());
        let urls = url("/resourceManager").zip(url("/authentication/loginEndpoint"));
        (self.endpoint, self.login) = urls.with_context(|| format!("{host} did not describe a cloud"))?;
        Ok(())
    }

    /// `/subscriptions/{id}`
    pub fn scope(&self) -> String {
        format!("/subscriptions/{}", self.subscription)
    }

    /// The subscription's name, by which the user can tell that it is the right one.
    pub fn describe(&self) -> Result<String> {
        let (status, body) = self.arm()?.send("GET", &self.scope(), Value::Null);
        ensure!(status == 200, "the subscription {} cannot be read: {status} {}", self.subscription, body["error"]);
        Ok(format!("{} ({}) at {}", body["displayName"], self.subscription, self.endpoint))
    }

    /// A client for scenarios and probes, which Ctrl-C stops at its next request.
    pub fn arm(&self) -> Result<Arm> {
        self.client_with(signals::unwind_if_interrupted)
    }

    /// A client that Ctrl-C does not stop.
    pub fn arm_for_clean_up(&self) -> Result<Arm> {
        self.client_with(|| {})
    }

    fn client_with(&self, before_each_request: fn()) -> Result<Arm> {
        let account = self.clone();
        Arm::new(&self.endpoint, self.variable("SSL_CERT_FILE").map(Path::new), move || {
            before_each_request();
            account.token().unwrap_or_else(|error| panic!("{error:#}"))
        })
    }

    /// The same subscription as the application in [`NARROW_VARIABLES`], if the user has given one.
    pub fn narrow(&self) -> Result<Option<Self>> {
        let [Some(client), Some(secret)] = NARROW_VARIABLES.map(|name| self.variable(name)) else { return Ok(None) };
        let mut environment = self.environment.clone();
        environment.extend([("ARM_CLIENT_ID".into(), client.into()), ("ARM_CLIENT_SECRET".into(), secret.into())]);
        Self::sign_in(self.subscription.clone(), environment).map(Some)
    }

    /// A PUT with `If-None-Match: *`. `path` has its own API version.
    pub fn put_if_absent(&self, path: &str, body: &Value) -> Result<(u16, Value)> {
        let request = self.http.put(format!("{}{path}", self.endpoint)).bearer_auth(self.token()?);
        self.send(request.header("if-none-match", "*").json(body))
    }

    /// A write with an `If-Match` that no object has, and its status and body.
    pub fn write_if_stale(&self, method: &str, path: &str, body: &Value) -> Result<(u16, Value)> {
        let request = self.http.request(method.parse()?, format!("{}{path}", self.endpoint));
        self.send(request.bearer_auth(self.token()?).header("if-match", "\"AAAAAAAAAAA=\"").json(body))
    }

    fn token(&self) -> Result<String> {
        let mut cache = self.token.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((token, _)) = cache.as_ref().filter(|(_, fetched)| fetched.elapsed() < TOKEN_REUSE) {
            return Ok(token.clone());
        }
        let token = match ["ARM_TENANT_ID", "ARM_CLIENT_ID", "ARM_CLIENT_SECRET"].map(|name| self.variable(name)) {
            [Some(tenant), Some(client), Some(secret)] => {
                self.token_by_secret(tenant, client, secret).context("signing in with ARM_CLIENT_SECRET failed")?
            }
            _ => {
                self.token_from_az().context("there is no ARM_CLIENT_SECRET with its IDs, and the Azure CLI failed")?
            }
        };
        Ok(cache.insert((token, Instant::now())).0.clone())
    }

    fn token_by_secret(&self, tenant: &str, client: &str, secret: &str) -> Result<String> {
        let scope = format!("{}/.default", self.endpoint);
        let form =
            [("grant_type", "client_credentials"), ("client_id", client), ("client_secret", secret), ("scope", &scope)];
        let (status, answer) =
            self.send(self.http.post(format!("{}/{tenant}/oauth2/v2.0/token", self.login)).form(&form))?;
        match answer["access_token"].as_str() {
            Some(token) => Ok(token.into()),
            None => bail!("{status} {}", answer["error_description"]),
        }
    }

    fn token_from_az(&self) -> Result<String> {
        let mut az = Command::new(if cfg!(windows) { "az.cmd" } else { "az" });
        az.args(["account", "get-access-token", "--output", "json", "--subscription", &self.subscription]);
        let output = az.args(["--resource", &self.endpoint]).env_clear().envs(&self.environment).output()?;
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        answer["accessToken"].as_str().map(String::from).context(String::from_utf8_lossy(&output.stderr).into_owned())
    }

    fn send(&self, request: reqwest::RequestBuilder) -> Result<(u16, Value)> {
        self.runtime.block_on(async {
            let response = request.send().await?;
            Ok((response.status().as_u16(), response.json().await.unwrap_or_default()))
        })
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}

fn client(environment: &BTreeMap<String, String>) -> Result<reqwest::Client> {
    let mut client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).pool_max_idle_per_host(0);
    if let Some(file) = environment.get("SSL_CERT_FILE").filter(|file| !file.is_empty()) {
        let pem = std::fs::read(file).with_context(|| format!("SSL_CERT_FILE names {file}"))?;
        client = client.tls_certs_only(reqwest::Certificate::from_pem_bundle(&pem)?);
    }
    // The user's proxy could not reach a simulator.
    if environment.get("ARM_METADATA_HOSTNAME").is_some_and(|host| host.starts_with("127.0.0.1:")) {
        client = client.no_proxy();
    }
    Ok(client.timeout(Duration::from_secs(90)).build()?)
}
