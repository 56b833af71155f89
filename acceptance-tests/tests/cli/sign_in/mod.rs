//! Signing in, against the simulator, small loopback servers and a stub `az`.
//!
//! Every test keeps the simulator as `metadata_host`, and sets `use_msi` only together with `msi_endpoint`. Otherwise
//! the provider would try a real cloud or the instance metadata service.

mod azure_cli;
mod failures;
mod provider_block;
pub mod stubs;
mod tokens;
mod ways;

use acceptance_tests::harness::Run;
use acceptance_tests::{Request, Simulator, Workspace};

/// The cheapest configuration that sends a token to ARM.
const ONE_READ: &str = r#"data "azfix_traffic_manager_geographical_location" "it" { name = "World" }"#;

/// A workspace that knows the cloud, the tenant and the client, and has nothing to sign in with.
fn without_credentials(azure: &Simulator) -> Workspace {
    let mut tf = azure.workspace();
    tf.unset_env("ARM_CLIENT_SECRET").config(ONE_READ);
    tf
}

/// Plans, and asserts that ARM took the token.
#[track_caller]
fn signed_in(tf: &Workspace) -> Run {
    let run = tf.try_plan().assert_success();
    assert_eq!(read(&run).status, 200);
    run
}

#[track_caller]
fn read(run: &Run) -> Request {
    run.requests.only("GET", "trafficManagerGeographicHierarchies/default")
}

#[track_caller]
fn token_request(run: &Run) -> Request {
    run.requests.only("POST", "oauth2/v2.0/token")
}
