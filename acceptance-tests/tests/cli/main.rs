//! The tests that start a real CLI or the provider's executable. One module for each topic.
//!
//! They are one test binary, so that the harness is linked once and a test that waits runs beside one that computes.

mod api_management;
mod arm_client;
mod cli_versions;
mod concurrent_applies;
mod create_endings;
#[cfg(unix)]
mod exec;
mod explain;
mod generated_configuration;
mod harness;
mod namespaces;
mod plugin_process;
mod private_endpoint;
mod recovery;
#[cfg(unix)]
mod sandbox;
mod secrets;
#[cfg(unix)]
mod shipping;
#[cfg(unix)]
mod sign_in;
#[cfg(unix)]
mod signals;
mod stored_state;
mod subscriptions;
mod support;
mod traffic_manager;
mod unknown_values;
