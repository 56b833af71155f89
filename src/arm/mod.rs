//! Azure Resource Manager, with no knowledge of Terraform: clouds, sign-in, requests, long operations, error classes
//! and backoff.

mod allowance;
pub mod auth;
mod class;
mod client;
mod cloud;
mod error;
mod exchange;
pub mod files;
pub mod http;
mod journal;
pub mod limits;
mod operation;
mod pace;
mod registration;
mod request;
mod secrets;
mod transport;

pub use class::Class;
pub use client::{Client, Options};
pub use cloud::{Cloud, ENVIRONMENTS};
pub use error::{Cause, Error, Fault};
pub use journal::Journal;
pub use operation::{Ending, Provisioning};
pub use pace::Pace;
pub use registration::Registration;
pub use request::{Request, Response};
pub use secrets::Secrets;
pub use transport::{Lost, Transport};
