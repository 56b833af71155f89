//! Azure Resource Manager, with no knowledge of Terraform: clouds, sign-in, requests, long operations, error classes
//! and backoff.

pub mod auth;
mod class;
mod client;
mod cloud;
mod error;
pub mod files;
pub mod http;
mod operation;
mod pace;
mod registration;
mod request;

pub use class::Class;
pub use client::{Client, Options};
pub use cloud::{Cloud, ENVIRONMENTS};
pub use error::{Cause, Error, Fault};
pub use operation::{Ending, Provisioning};
pub use pace::Pace;
pub use registration::Registration;
pub use request::{Request, Response};
