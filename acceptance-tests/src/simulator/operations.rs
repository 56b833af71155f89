//! Long operations. In tests they end after a number of looks or when the test releases them, never by the clock.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::azure::Azure;
use super::id;
use super::json::{guid, text};
use super::reply::{Answer, Reply};
use crate::Request;

/// What an operation does when it ends. It is given the error body if the operation failed.
type Ending = Box<dyn FnOnce(&mut Azure, Option<&Value>) + Send>;

/// How an operation is to depart from plain success.
#[derive(Default)]
pub struct Interference {
    pub error: Option<Value>,
    /// The fault that keeps it running.
    pub held_by: Option<usize>,
}

/// The resource providers differ in their polling URLs and in their word for "running".
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Network,
    Namespace,
    Apim,
    Resources,
}

pub struct Operation {
    name: String,
    resource: String,
    style: Style,
    /// The query of its polling URLs, signature included.
    query: String,
    looks_left: u32,
    due: Instant,
    pub interference: Interference,
    ending: Option<Ending>,
}

/// The polling URLs of an operation, to be put on a reply.
pub struct Started {
    status_url: String,
    result_url: String,
    retry_after: Option<u32>,
}

impl Started {
    pub fn with_status_url(&self, reply: Reply) -> Reply {
        self.paced(reply).header("azure-asyncoperation", &self.status_url)
    }

    pub fn with_location(&self, reply: Reply) -> Reply {
        self.paced(reply).header("location", &self.result_url)
    }

    pub fn with_both(&self, reply: Reply) -> Reply {
        self.with_status_url(reply).header("location", &self.result_url)
    }

    fn paced(&self, reply: Reply) -> Reply {
        self.retry_after.into_iter().fold(reply, |reply, seconds| reply.header("retry-after", seconds))
    }
}

impl Azure {
    /// Starts an operation on the object that `request` names.
    pub fn begin(
        &mut self,
        request: &Request,
        style: Style,
        ending: impl FnOnce(&mut Azure, Option<&Value>) + Send + 'static,
    ) -> Started {
        let version = request.parameter("api-version").unwrap_or_default();
        // Recorded by Azure Service Operator: polling URLs are signed, and about 3 KB long.
        let query = format!("api-version={version}&t=639000000000000000&c={}&s={}&h=a_b-c", guid().repeat(70), guid());
        self.operations.push(Operation {
            name: guid(),
            resource: id::key(&request.path),
            style,
            query,
            looks_left: self.behaviour.polls,
            due: Instant::now() + self.behaviour.operation_time,
            interference: std::mem::take(&mut self.interference),
            ending: Some(Box::new(ending)),
        });
        self.urls(self.operations.len() - 1)
    }

    fn urls(&self, index: usize) -> Started {
        let Operation { name, resource, style, query, .. } = &self.operations[index];
        let (namespace, status, result) = match style {
            Style::Network => ("Microsoft.Network", "operations", "operationResults"),
            Style::Apim => ("Microsoft.ApiManagement", "operationsStatuses", "operationResults"),
            Style::Resources => ("Microsoft.Resources", "operations", "operationResults"),
            Style::Namespace => {
                let namespace =
                    if resource.contains("eventhub/") { "Microsoft.EventHub" } else { "Microsoft.ServiceBus" };
                (namespace, "namespaceOperationResults", "namespaceOperationResults")
            }
        };
        let url = |collection: &str, is_status: bool| {
            let flag = if *style == Style::Namespace { format!("isAsyncHeader={is_status}&") } else { String::new() };
            let scope = id::subscription(resource);
            format!("{}{scope}/providers/{namespace}/locations/westeurope/{collection}/{name}?{flag}{query}", self.url)
        };
        let retry_after = self.behaviour.retry_after.filter(|_| *style != Style::Namespace);
        Started { status_url: url(status, true), result_url: url(result, false), retry_after }
    }

    /// The key of the top-level resource that a request for `path` is made on behalf of.
    pub fn subject_of(&self, path: &str) -> String {
        let name = id::name(path);
        let polled = self.operations.iter().find(|operation| operation.name == name);
        let manager = self.find(path).and_then(|object| object["managedBy"].as_str());
        id::key(id::top(polled.map(|operation| operation.resource.as_str()).or(manager).unwrap_or(path)))
    }

    pub fn has_running_operations(&self) -> bool {
        self.operations.iter().any(|operation| operation.ending.is_some())
    }

    /// The keys of the objects that have a running operation.
    pub fn being_written(&self) -> Vec<String> {
        let running = self.operations.iter().filter(|operation| operation.ending.is_some());
        running.map(|operation| operation.resource.clone()).collect()
    }

    pub fn is_busy(&self, id: &str) -> bool {
        let key = id::key(id);
        self.operations.iter().any(|operation| operation.ending.is_some() && operation.resource == key)
    }

    /// Counts a request as a look at the operations on its object, and on that object's parents and children.
    pub fn look_at(&mut self, path: &str) {
        let path = id::key(path);
        for index in 0..self.operations.len() {
            let Operation { resource, ending, .. } = &self.operations[index];
            if ending.is_some() && (*resource == path || id::top(resource) == id::top(&path)) {
                self.look(index);
            }
        }
    }

    /// Counts a request as a look at the operations on one object that it depends on.
    pub fn look_at_exactly(&mut self, id: &str) {
        let key = id::key(id);
        for index in 0..self.operations.len() {
            if self.operations[index].resource == key {
                self.look(index);
            }
        }
    }

    fn look(&mut self, index: usize) {
        let operation = &mut self.operations[index];
        match operation.looks_left {
            _ if operation.interference.held_by.is_some() || Instant::now() < operation.due => {}
            0 => self.finish(index),
            _ => operation.looks_left -= 1,
        }
    }

    pub fn finish(&mut self, index: usize) {
        let operation = &mut self.operations[index];
        let error = operation.interference.error.clone();
        if let Some(ending) = operation.ending.take() {
            ending(self, error.as_ref());
        }
    }

    /// Answers a polling URL.
    pub fn poll(&mut self, request: &Request) -> Answer {
        let name = id::name(&request.path);
        let unknown = || Reply::error(404, "NotFound", format!("The operation '{name}' was never started."));
        let index = self.operations.iter().position(|operation| operation.name == name).ok_or_else(unknown)?;
        let signature = self.operations[index].query.split_once('&').unwrap_or_default().1;
        // Go's clients sort the query, so each parameter is looked for by itself.
        let is_intact = signature.split('&').all(|wanted| request.query.split('&').any(|sent| sent == wanted));
        // azurerm polls the deletion of an API Management service with no signature at all, so that must pass.
        let is_excused = self.operations[index].style == Style::Apim && request.parameter("s").is_none();
        if !is_intact && !is_excused {
            return Err(Reply::error(400, "InvalidSignature", "A polling URL is signed and must be used unchanged."));
        }
        self.look(index);
        let by_location =
            request.is("GET", "operationResults/*") || request.parameter("isAsyncHeader").as_deref() == Some("false");
        Ok(if by_location { self.result_of(index) } else { self.status_of(index) })
    }

    fn status_of(&self, index: usize) -> Reply {
        let Operation { name, style, interference, ending, .. } = &self.operations[index];
        match &interference.error {
            _ if ending.is_some() && *style == Style::Namespace => {
                Reply::ok(json!({"name": name, "status": "Running"}))
            }
            _ if ending.is_some() => self.urls(index).paced(Reply::ok(json!({"status": "InProgress"}))),
            None => Reply::ok(json!({"status": "Succeeded"})),
            Some(body) => {
                let status = if text(&body["error"]["code"]) == "Canceled" { "Canceled" } else { "Failed" };
                Reply::ok(json!({"status": status, "error": body["error"]}))
            }
        }
    }

    fn result_of(&self, index: usize) -> Reply {
        let operation = &self.operations[index];
        match (&operation.interference.error, self.find(&operation.resource)) {
            _ if operation.ending.is_some() => self.urls(index).with_location(Reply::empty(202)),
            (Some(body), _) => Reply::new(400, body.clone()),
            (None, Some(object)) => Reply::ok(object.clone()),
            // azurerm allows for API Management ending a delete with an empty 200.
            (None, None) => {
                Reply::empty(if matches!(operation.style, Style::Apim | Style::Resources) { 200 } else { 204 })
            }
        }
    }
}
