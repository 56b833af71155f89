//! How a request travels. The provider always uses HTTPS; the fault sweep puts the simulator here, and so needs neither
//! a socket nor a real clock.

use super::{Cause, http};

#[async_trait::async_trait]
pub trait Transport: Send + Sync {
    async fn carry(&self, request: reqwest::Request) -> Result<reqwest::Response, TransportError>;
}

/// Why there is no usable answer.
pub struct TransportError {
    pub cause: Cause,
    pub reason: String,
}

#[async_trait::async_trait]
impl Transport for reqwest::Client {
    async fn carry(&self, request: reqwest::Request) -> Result<reqwest::Response, TransportError> {
        Ok(self.execute(request).await?)
    }
}

impl From<reqwest::Error> for TransportError {
    fn from(error: reqwest::Error) -> Self {
        let cause = if error.is_connect() || error.is_builder() { Cause::Unreachable } else { Cause::NoAnswer };
        Self { cause, reason: http::explain(&error.without_url()) }
    }
}
