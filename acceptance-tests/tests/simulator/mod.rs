//! The simulator itself, without the provider: a scenario is only as good as the refusals it meets.

mod api_management;
mod arm;
mod lag;
mod namespaces;
mod network;
mod policy;
mod traffic_manager;

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{IN_PROCESS_HOST, TENANT_ID};
use serde_json::Value;

/// The status and body of one request that comes by no socket, so that the simulator sees the caller's clock.
fn in_process(azure: &Simulator, method: &str, path: &str, body: Value) -> (u16, Value) {
    let request = hyper::Request::builder()
        .method(method)
        .uri(format!("https://{IN_PROCESS_HOST}{path}?api-version=2024-01-01"))
        .header("authorization", format!("Bearer {}", azure.issue_token(TENANT_ID)));
    let response = azure.answer(request.body(body.to_string().into()).unwrap()).unwrap();
    (response.status().as_u16(), serde_json::from_str(response.body()).unwrap_or_default())
}

/// The status of one request over HTTPS, and its error code if it has one: `400 BadRequest`, `201`.
fn outcome(azure: &Simulator, method: &str, path: &str, body: Value) -> String {
    let (status, body) = azure.arm().send(method, path, body);
    let code = body["error"]["code"].as_str().or(body["code"].as_str());
    format!("{status} {}", code.unwrap_or_default()).trim_end().into()
}
