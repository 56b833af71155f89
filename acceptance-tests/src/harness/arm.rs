//! Plain ARM requests, by which a portable scenario checks what was stored and plays the portal.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::header::HeaderMap;
use serde_json::Value;

/// The `User-Agent` that tells these requests from the provider's.
pub(super) const USER_AGENT: &str = "azfix-acceptance-tests";

/// The API version for paths that hold the given text. The first match counts.
const VERSIONS: [(&str, &str); 9] = [
    ("/microsoft.resources/", "2021-04-01"),
    ("/trafficmanager", "2022-04-01"),
    ("/privatednszones", "2024-06-01"),
    ("/microsoft.network/", "2025-01-01"),
    ("/microsoft.apimanagement/", "2024-05-01"),
    ("/microsoft.cache/", "2024-11-01"),
    ("/microsoft.keyvault/", "2023-07-01"),
    ("/microsoft.managedidentity/", "2023-01-31"),
    ("/namespaces", "2024-01-01"),
];

/// API Management can take hours.
const PATIENCE: Duration = Duration::from_secs(3 * 3600);

/// A blocking client. A path may end in its own `?api-version=`; otherwise it gets the one that azfix uses.
pub struct Arm {
    endpoint: String,
    token: Box<dyn Fn() -> String + Send + Sync>,
    /// The pause between polls where Azure names none.
    pause: Duration,
    client: reqwest::Client,
    runtime: tokio::runtime::Runtime,
}

struct Response {
    status: u16,
    headers: HeaderMap,
    body: Value,
}

impl Arm {
    /// With `ca_file`, only that authority is trusted. `token` is called for each request.
    pub fn new(
        endpoint: &str,
        ca_file: Option<&Path>,
        token: impl Fn() -> String + Send + Sync + 'static,
    ) -> Result<Self> {
        let mut client = reqwest::Client::builder().user_agent(USER_AGENT).pool_max_idle_per_host(0);
        if let Some(file) = ca_file {
            client = client.tls_certs_only(reqwest::Certificate::from_pem_bundle(&std::fs::read(file)?)?);
        }
        let is_loopback = endpoint.starts_with("https://127.0.0.1:");
        Ok(Self {
            endpoint: endpoint.trim_end_matches('/').into(),
            token: Box::new(token),
            pause: Duration::from_secs(if is_loopback { 0 } else { 5 }),
            client: if is_loopback { client.no_proxy() } else { client }.build()?,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
        })
    }

    /// The object, or none if Azure says 404.
    #[track_caller]
    pub fn find(&self, id: &str) -> Option<Value> {
        match self.send("GET", id, Value::Null) {
            (200, body) => Some(body),
            (404, _) => None,
            (status, body) => panic!("GET {id} gave {status}: {body}"),
        }
    }

    #[track_caller]
    pub fn get(&self, id: &str) -> Value {
        self.find(id).unwrap_or_else(|| panic!("expected {id} to exist, but Azure says 404"))
    }

    /// Every item of a list, across pages.
    #[track_caller]
    pub fn list(&self, path: &str) -> Vec<Value> {
        let pages = std::iter::successors(Some(self.get(path)), |page| Some(self.get(page["nextLink"].as_str()?)));
        pages.flat_map(|page| page["value"].as_array().cloned().unwrap_or_default()).collect()
    }

    /// Writes, and waits until the object has settled. So do `patch` and `delete`.
    #[track_caller]
    pub fn put(&self, id: &str, body: Value) {
        self.expect("PUT", id, body);
    }

    #[track_caller]
    pub fn patch(&self, id: &str, body: Value) {
        self.expect("PATCH", id, body);
    }

    #[track_caller]
    pub fn delete(&self, id: &str) {
        self.expect("DELETE", id, Value::Null);
    }

    /// GET, `change`, PUT: what the portal does.
    #[track_caller]
    pub fn edit(&self, id: &str, change: impl FnOnce(&mut Value)) {
        let mut object = self.get(id);
        change(&mut object);
        self.put(id, object);
    }

    /// Waits for an object that a write to something else has set changing.
    #[track_caller]
    pub fn await_rest(&self, id: &str) {
        if let Err(error) = self.poll(id, |response| is_changing(&response.body["properties"])) {
            panic!("GET {id}: {error:#}");
        }
    }

    /// One request with no waiting, and its status and body whatever they are.
    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let response = self.request(method, path, &body).unwrap_or_else(|error| panic!("{method} {path}: {error:#}"));
        (response.status, response.body)
    }

    #[track_caller]
    fn expect(&self, method: &str, id: &str, body: Value) {
        if let Err(error) = self.write(method, id, &body) {
            panic!("{method} {id}: {error:#}");
        }
    }

    /// A write and its long operation, for callers that want the failure as a value.
    pub fn write(&self, method: &str, id: &str, body: &Value) -> Result<()> {
        let response = self.request(method, id, body)?;
        ensure!(response.status < 300, "{} {}", response.status, response.body);
        let link = response.headers.get("azure-asyncoperation").or(response.headers.get("location"));
        if let Some(link) = link {
            let running = |it: &Response| {
                it.status == 202 || ["InProgress", "Running"].iter().any(|word| it.body["status"] == *word)
            };
            let end = self.poll(link.to_str()?, running)?;
            ensure!(end.status < 300 && end.body["error"].is_null(), "the operation failed: {}", end.body);
        }
        if method == "PUT" || method == "PATCH" {
            let end = self.poll(id, |response| is_changing(&response.body["properties"]))?;
            ensure!(end.body["properties"]["provisioningState"] != "Failed", "the object is in state Failed");
        }
        Ok(())
    }

    fn poll(&self, url: &str, running: impl Fn(&Response) -> bool) -> Result<Response> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let response = self.request("GET", url, &Value::Null)?;
            if !running(&response) {
                return Ok(response);
            }
            ensure!(Instant::now() < deadline, "it was still running after {PATIENCE:?}");
            let asked = response.headers.get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
            std::thread::sleep(asked.map_or(self.pause, Duration::from_secs));
        }
    }

    fn request(&self, method: &str, path: &str, body: &Value) -> Result<Response> {
        let mut request = self.client.request(method.parse()?, self.url(path)?).bearer_auth((self.token)());
        if !body.is_null() {
            request = request.json(body);
        } else if method == "POST" {
            request = request.header("content-length", 0);
        }
        // The specification demands it of API Management's children, and it holds for any that exists.
        if matches!(method, "PATCH" | "DELETE") && path.to_lowercase().contains("/microsoft.apimanagement/service/") {
            request = request.header("if-match", "*");
        }
        self.runtime.block_on(async {
            let response = request.send().await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Ok(Response { status, headers, body: serde_json::from_slice(&response.bytes().await?).unwrap_or_default() })
        })
    }

    /// A token goes to the endpoint and nowhere else.
    fn url(&self, path: &str) -> Result<String> {
        let path = path.strip_prefix(&self.endpoint).unwrap_or(path);
        path.strip_prefix('/').with_context(|| format!("{path} is not on {}", self.endpoint))?;
        if path.contains("api-version=") {
            return Ok(format!("{}{path}", self.endpoint));
        }
        let known = VERSIONS.iter().find(|(text, _)| path.to_lowercase().contains(text));
        let separator = if path.contains('?') { '&' } else { '?' };
        Ok(format!(
            "{}{path}{separator}api-version={}",
            self.endpoint,
            known.map_or("2022-12-01", |(_, version)| version)
        ))
    }
}

fn is_changing(properties: &Value) -> bool {
    let is_other_than =
        |name: &str, ends: &[&str]| properties[name].as_str().is_some_and(|state| !ends.contains(&state));
    is_other_than("provisioningState", &["Succeeded", "Failed", "Canceled"])
        || is_other_than("targetProvisioningState", &[""])
}
