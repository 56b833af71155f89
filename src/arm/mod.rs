//! Azure Resource Manager, with no knowledge of Terraform: clouds, sign-in, requests, long-running operations, error
//! classes and backoff.

pub mod auth;
mod backoff;
mod budget;
mod class;
mod client;
mod cloud;
mod error;
mod exchange;
pub mod files;
pub mod http;
mod journal;
pub mod limits;
mod long_running;
mod page;
mod read_limiter;
mod registration;
mod request;
mod secrets;
mod trace;
mod transport;

pub use backoff::Backoff;
pub use class::{Class, Rule};
pub use client::{Call, Client, Options};
pub use cloud::{Cloud, ENVIRONMENTS};
pub use error::{Cause, Error, Fault};
pub use journal::Journal;
pub use long_running::{Completion, ProvisioningState};
pub use page::Page;
pub use registration::Registration;
pub use request::{Request, Response};
pub use secrets::Secrets;
pub use trace::{Reason, Trace};
pub use transport::{Transport, TransportError};
