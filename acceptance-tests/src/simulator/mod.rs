//! A stateful stand-in for Azure Resource Manager, on loopback. It shares no code with the provider.
//!
//! Each quirk cites its public evidence or says that it is assumed, and [`Behaviour`] offers both outcomes of the
//! assumptions that matter. Requests pass from `server` through `exchange` and `router` to one module for each
//! resource provider.

mod apim;
mod assigned;
mod azure;
mod behaviour;
mod entra;
mod exchange;
mod faults;
mod generic;
mod id;
mod identity;
mod json;
mod lag;
mod namespaces;
mod network;
mod operations;
mod policy;
mod regions;
mod reply;
mod router;
mod seed;
mod server;
mod subscription;
mod tags;
mod throttle;
mod traffic_manager;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;

use self::azure::Azure;
pub use self::behaviour::{Behaviour, IdentityPatch, NamespaceReply, TagsApiReply};
pub use self::faults::{Injected, On};
pub use self::lag::Lag;
pub use self::network::subnets::{Busy, Refusal};
pub use self::policy::{Assignment, POLICY_ZONE_GROUP, Policy};
pub use self::reply::{arm_error, nested_error};
pub use self::throttle::ReadLimit;
use crate::{Prerequisites, Request, Requests};

pub const SUBSCRIPTION_ID: &str = "5ab5c000-0000-4000-8000-000000000001";
/// A second, empty subscription in the same tenant.
pub const OTHER_SUBSCRIPTION_ID: &str = "5ab5c000-0000-4000-8000-000000000002";
pub const TENANT_ID: &str = "7e4a4700-0000-4000-8000-000000000001";
/// A tenant that issues tokens, which ARM takes only as auxiliary ones.
pub const OTHER_TENANT_ID: &str = "7e4a4700-0000-4000-8000-000000000002";
pub const CLIENT_ID: &str = "c11e4700-0000-4000-8000-000000000001";
pub const CLIENT_SECRET: &str = "simulated-client-secret";
/// The name in the cloud's metadata. azurerm 2 and 3 need it as `ARM_ENVIRONMENT`.
pub const CLOUD_NAME: &str = "AzfixSimulator";
/// A host for requests that go to [`Simulator::answer`]. Unlike [`Simulator::host`], it starts no server.
pub const IN_PROCESS_HOST: &str = "simulator.invalid";

/// How long a wait may last before it counts as a hang.
const PATIENCE: Duration = Duration::from_secs(180);

/// A running simulator. Clones are handles to the same one, which stops with the last of them.
///
/// It listens only once someone has asked for its [`host`](Self::host) or [`ca_file`](Self::ca_file).
#[derive(Clone)]
pub struct Simulator {
    shared: Arc<Shared>,
    server: Arc<OnceLock<server::Server>>,
    prerequisites: Arc<Prerequisites>,
}

/// Starting and reaching it.
impl Simulator {
    /// Starts one that holds the [`Prerequisites`].
    pub fn start() -> Self {
        let simulator = Self::start_empty();
        seed::plant(&simulator);
        simulator
    }

    /// Starts one that departs from the default [`Behaviour`].
    pub fn start_with(change: impl FnOnce(&mut Behaviour)) -> Self {
        let simulator = Self::start();
        simulator.behave(change);
        simulator
    }

    /// Starts one with nothing in its subscription.
    pub fn start_empty() -> Self {
        Self { shared: Arc::default(), server: Arc::default(), prerequisites: seed::prerequisites().into() }
    }

    fn server(&self) -> &server::Server {
        let start = || server::start(self.shared.clone()).expect("the simulator could not listen on loopback");
        self.server.get_or_init(start)
    }

    /// `127.0.0.1:PORT`
    pub fn host(&self) -> &str {
        &self.server().host
    }

    pub fn ca_file(&self) -> &Path {
        self.server().ca_file.path()
    }

    /// The ordinary provider settings that lead here and sign in by client secret.
    pub fn environment(&self) -> Vec<(String, String)> {
        let variables = [
            ("ARM_METADATA_HOSTNAME", self.host()),
            ("SSL_CERT_FILE", &self.ca_file().to_string_lossy()),
            ("ARM_SUBSCRIPTION_ID", SUBSCRIPTION_ID),
            ("ARM_TENANT_ID", TENANT_ID),
            ("ARM_CLIENT_ID", CLIENT_ID),
            ("ARM_CLIENT_SECRET", CLIENT_SECRET),
        ];
        variables.map(|(name, value)| (name.into(), value.into())).into()
    }

    /// What [`start`](Self::start) has put in the subscription.
    pub fn prerequisites(&self) -> &Prerequisites {
        &self.prerequisites
    }

    /// The ID of `path`, such as `Microsoft.Network/privateEndpoints/db`, in the prerequisites' resource group.
    pub fn id(&self, path: &str) -> String {
        self.prerequisites.id(path)
    }
}

/// Playing the portal or Azure Policy. None of this is logged, lags, is struck by a fault or counts as a poll.
impl Simulator {
    /// What a GET would answer, if that is 200.
    pub fn find(&self, id: &str) -> Option<Value> {
        router::route(&mut self.shared.up_to_date(), &Request::new("GET", id, Value::Null)).ok().map(|reply| reply.body)
    }

    #[track_caller]
    pub fn get(&self, id: &str) -> Value {
        self.send("GET", id, Value::Null)
    }

    /// Every stored object by its ID in lower case, with what it keeps out of its GET under `hidden`.
    pub fn objects(&self) -> BTreeMap<String, Value> {
        let azure = self.shared.up_to_date();
        let mut objects = azure.objects.clone();
        for (id, hidden) in &azure.hidden {
            objects.entry(id.clone()).or_default()["hidden"] = hidden.clone();
        }
        objects
    }

    /// Adds objects, given as [`objects`](Self::objects) gives them.
    pub fn load(&self, objects: BTreeMap<String, Value>) {
        let mut azure = self.shared.lock();
        for (id, mut object) in objects {
            let hidden = json::remove(&mut object, "hidden");
            if !hidden.is_null() {
                azure.hidden.insert(id.clone(), hidden);
            }
            azure.objects.insert(id, object);
        }
    }

    /// Writes by Azure's rules and finishes the operation at once.
    #[track_caller]
    pub fn put(&self, id: &str, body: Value) {
        self.send("PUT", id, body);
    }

    #[track_caller]
    pub fn patch(&self, id: &str, body: Value) {
        self.send("PATCH", id, body);
    }

    #[track_caller]
    pub fn delete(&self, id: &str) {
        self.send("DELETE", id, Value::Null);
    }

    /// Changes a stored object with no rules applied, except that it gets a new etag if it has one.
    ///
    /// Traffic Manager endpoints are stored in their profile, under `properties.endpoints`.
    #[track_caller]
    pub fn edit(&self, id: &str, change: impl FnOnce(&mut Value)) {
        let stored = self.shared.lock().find(id).cloned();
        let mut object = stored.unwrap_or_else(|| panic!("there is no stored object {id} to edit"));
        change(&mut object);
        if let Some(etag) = object.get_mut("etag") {
            *etag = if json::text(etag).starts_with("W/") { json::weak_etag() } else { apim::etag() }.into();
        }
        self.shared.change(|azure| azure.objects.insert(id::key(id), object));
    }

    /// Any request, such as a POST of `listKeys`. It gives the body, and panics on a refusal.
    #[track_caller]
    pub fn send(&self, method: &str, id: &str, body: Value) -> Value {
        let answer = self.shared.change(|azure| {
            policy::deploy(azure);
            router::route_and_finish(azure, &Request::new(method, id, body))
        });
        match answer {
            Ok(reply) => reply.body,
            Err(refusal) => panic!("the simulator refused {method} {id}: {} {}", refusal.status, refusal.body),
        }
    }
}

/// Changing the conditions. See also [`on`](Self::on) for faults and [`occupy_subnet`](Self::occupy_subnet).
impl Simulator {
    pub fn behave(&self, change: impl FnOnce(&mut Behaviour)) {
        change(&mut self.shared.lock().behaviour);
    }

    /// With only the Reader role, writes, `listKeys` and `listSecrets` are 403.
    pub fn reader_only(&self, on: bool) {
        self.shared.lock().reader_only = on;
    }

    /// Makes a PUT in the namespace 409 `MissingSubscriptionRegistration` until someone registers it.
    pub fn unregister(&self, namespace: &str) {
        self.shared.lock().unregistered.insert(id::key(namespace));
    }

    /// Lets the time pass in which the read limit's bucket fills.
    pub fn refill_reads(&self) {
        self.shared.lock().reads = throttle::Bucket::default();
    }

    /// A valid token, for a stub `az` or a managed identity endpoint to hand out.
    pub fn issue_token(&self, tenant: &str) -> String {
        entra::issue(&mut self.shared.lock(), tenant)
    }

    /// Makes every token issued so far 401 `ExpiredAuthenticationToken`.
    pub fn expire_tokens(&self) {
        self.shared.lock().expire_tokens();
    }

    /// Lets time pass: ends every running operation that no fault holds.
    pub fn finish_operations(&self) {
        self.shared.change(|azure| {
            for index in 0..azure.operations.len() {
                if azure.operations[index].interference.held_by.is_none() {
                    azure.finish(index);
                }
            }
        });
    }
}

/// The request log.
impl Simulator {
    /// Every request so far, sign-in included.
    pub fn requests(&self) -> Requests {
        Requests(self.shared.lock().log.clone())
    }

    /// The requests after the first `count`.
    pub fn requests_after(&self, count: usize) -> Requests {
        Requests(self.shared.lock().log[count..].into())
    }

    pub fn request_count(&self) -> usize {
        self.shared.lock().log.len()
    }

    /// Waits until `count` requests for which [`Request::is`] holds have been answered, and gives the last of them.
    #[track_caller]
    pub fn wait_for(&self, count: usize, methods: &str, pattern: &str) -> Request {
        self.wait(&format!("{count} of {methods} {pattern}"), |azure| {
            azure
                .log
                .iter()
                .filter(|request| request.status != 0 && request.is(methods, pattern))
                .nth(count - 1)
                .cloned()
        })
    }

    #[track_caller]
    fn wait<T>(&self, what: &str, condition: impl Fn(&Azure) -> Option<T>) -> T {
        match self.shared.wait(condition) {
            Some(found) => found,
            None => panic!("waited in vain for {what}; the requests were:\n{}", self.requests()),
        }
    }
}

#[derive(Default)]
struct Shared {
    azure: Mutex<Azure>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Azure> {
        self.azure.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With what the policies have deployed by now.
    fn up_to_date(&self) -> MutexGuard<'_, Azure> {
        let mut azure = self.lock();
        policy::deploy(&mut azure);
        azure
    }

    fn change<T>(&self, change: impl FnOnce(&mut Azure) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    fn wait<T>(&self, condition: impl Fn(&Azure) -> Option<T>) -> Option<T> {
        let deadline = Instant::now() + PATIENCE;
        let mut azure = self.lock();
        loop {
            if let Some(found) = condition(&azure) {
                return Some(found);
            }
            let left = deadline.checked_duration_since(Instant::now())?;
            azure = self.changed.wait_timeout(azure, left).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}
