//! Scenarios that need the simulator itself, to inject faults or choose its behaviour. One module for each topic.
//!
//! They are one test binary, so that the provider is built and the harness linked only once.

mod api_management;
mod arm_client;
mod cli_versions;
mod concurrent_applies;
mod generated_configuration;
mod harm;
mod harness;
mod namespaces;
mod plugin_process;
mod private_endpoint;
mod recovery;
#[cfg(unix)]
mod sandbox;
mod secrets;
#[cfg(unix)]
mod sign_in;
#[cfg(unix)]
mod signals;
mod simulator;
mod stored_state;
mod support;
mod traffic_manager;
mod unknown_values;
