//! The path of one request, however it came: log, fault, answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hyper::body::Bytes;
use hyper::http;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::faults::Effect;
use super::json::guid;
use super::operations::Interference;
use super::reply::Reply;
use super::{Shared, Simulator, policy, router};
use crate::Request;

impl Simulator {
    /// Answers a request that comes by no socket, for a provider in the same process. `None` is a dropped connection.
    pub fn answer(&self, request: http::Request<Bytes>) -> Option<http::Response<String>> {
        answer(&self.shared, request)
    }
}

pub fn answer(shared: &Shared, request: http::Request<Bytes>) -> Option<http::Response<String>> {
    let request = decode(request);
    let (entry, fault) = shared.change(|azure| {
        azure.log.push(request.clone());
        let subject = azure.subject_of(&request.path);
        let mut faults = azure.faults.iter_mut().enumerate();
        (azure.log.len() - 1, faults.find_map(|(index, fault)| Some((index, fault.strike(&request, &subject)?))))
    });
    let struck_by = fault.as_ref().map(|(index, _)| *index);
    let response = match fault {
        None => encode(perform(shared, entry, Interference::default())),
        Some((index, effect)) => struck(shared, entry, index, effect),
    };
    shared.change(|azure| {
        azure.log[entry].status = response.as_ref().map_or(0, |response| response.status().as_u16());
        if let Some(index) = struck_by {
            azure.faults[index].landed = true;
        }
    });
    response
}

fn struck(shared: &Shared, entry: usize, fault: usize, effect: Effect) -> Option<http::Response<String>> {
    let plainly = || perform(shared, entry, Interference::default());
    encode(match effect {
        Effect::Answer(reply) => reply,
        Effect::Amend(headers) => {
            let mut reply = plainly();
            reply.headers.retain(|(own, _)| headers.iter().all(|(name, _)| name != own));
            reply.headers.extend(headers);
            reply
        }
        Effect::FailOperation(error) => perform(shared, entry, Interference { error: Some(error), held_by: None }),
        Effect::HoldOperation => perform(shared, entry, Interference { error: None, held_by: Some(fault) }),
        Effect::LoseReply => {
            plainly();
            Reply::error(504, "GatewayTimeout", "The gateway did not receive a response within the time allowed.")
        }
        Effect::CutBody => {
            return Some(encode(plainly())?.map(|body| body.chars().take(body.chars().count() / 2).collect()));
        }
        Effect::DropRequest => return None,
        Effect::DropConnection => {
            plainly();
            return None;
        }
        Effect::Stall => shared.wait(|azure| azure.faults[fault].released.then_some(())).map(|()| plainly())?,
        Effect::ExpireTokens => {
            shared.lock().expire_tokens();
            plainly()
        }
        Effect::Run(action) => {
            action();
            plainly()
        }
    })
}

/// Performs the request that is this `entry` of the log.
fn perform(shared: &Shared, entry: usize, interference: Interference) -> Reply {
    shared.change(|azure| {
        policy::deploy(azure);
        let (request, operations) = (&azure.log[entry].clone(), azure.operations.len());
        azure.url = format!("https://{}", request.header("host").unwrap_or_default());
        let held_by = interference.held_by.filter(|fault| !azure.faults[*fault].released);
        azure.interference = Interference { held_by, ..interference };
        // Handlers index freely into the body, so JSON of the wrong shape ends in a panic.
        let answer = catch_unwind(AssertUnwindSafe(|| router::serve(azure, request)));
        azure.interference = Interference::default();
        azure.log[entry].began_operation = azure.operations.len() > operations;
        match answer {
            Ok(Ok(reply) | Err(reply)) => reply,
            Err(_) => Reply::error(400, "InvalidRequestContent", "The simulator could not make sense of the body."),
        }
    })
}

fn decode(request: http::Request<Bytes>) -> Request {
    let (head, bytes) = request.into_parts();
    let path = percent_decode_str(head.uri.path()).decode_utf8_lossy();
    // Old azurerm versions double the slash after the host, and ARM does not mind.
    let path: String =
        path.split('/').filter(|segment| !segment.is_empty()).flat_map(|segment| ["/", segment]).collect();
    let headers =
        head.headers.iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap_or_default().into()));
    let mut request = Request::new(head.method.as_str(), &path, Value::Null);
    request.query = head.uri.query().unwrap_or_default().into();
    request.headers = headers.collect();
    if let Some(host) = head.uri.authority() {
        request.headers.insert("host".into(), host.to_string());
    }
    if request.header("content-type").is_some_and(|kind| kind.contains("x-www-form-urlencoded")) {
        request.body = url::form_urlencoded::parse(&bytes).collect();
    } else if !bytes.is_empty() {
        request.body = serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
    }
    request
}

fn encode(reply: Reply) -> Option<http::Response<String>> {
    let mut response = http::Response::builder().status(reply.status);
    if !reply.headers.iter().any(|(name, _)| name == "x-ms-request-id") {
        response = response.header("x-ms-request-id", guid());
    }
    if let Some(etag) = reply.body["etag"].as_str().filter(|etag| http::HeaderValue::from_str(etag).is_ok()) {
        response = response.header("etag", if etag.ends_with('"') { etag.into() } else { format!("\"{etag}\"") });
    }
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    let (response, body) = match reply.body {
        Value::Null => (response, String::new()),
        Value::String(html) => (response.header("content-type", "text/html"), html),
        json => (response.header("content-type", "application/json; charset=utf-8"), json.to_string()),
    };
    response.body(body).ok()
}
