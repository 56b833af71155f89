//! Scenarios that need the simulator itself, to inject faults or choose its behaviour. One module for each topic.
//!
//! They are one test binary, so that the provider is built and the harness linked only once.

mod private_endpoint;
mod simulator;
