//! The simulator and the harness themselves, without the provider: a scenario is only as good as the refusals it meets.

mod api_management;
mod arm;
mod harness;
mod namespaces;
mod network;
mod traffic_manager;

use acceptance_tests::Simulator;
use serde_json::Value;

/// The status of one request over HTTPS, and its error code if it has one: `400 BadRequest`, `201`.
fn outcome(azure: &Simulator, method: &str, path: &str, body: Value) -> String {
    let (status, body) = azure.arm().send(method, path, body);
    let code = body["error"]["code"].as_str().or(body["code"].as_str());
    format!("{status} {}", code.unwrap_or_default()).trim_end().into()
}
