//! Answers, and errors in ARM's shape.

use serde_json::{Value, json};

/// `Err` is a refusal, so that handlers can use `?`.
pub type Answer<T = Reply> = Result<T, Reply>;

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// Null is no body, and a string is sent as HTML.
    pub body: Value,
}

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    pub fn empty(status: u16) -> Self {
        Self::new(status, Value::Null)
    }

    pub fn error(status: u16, code: &str, message: impl AsRef<str>) -> Self {
        Self::new(status, arm_error(code, message.as_ref()))
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }
}

/// Refuses with 400 when `condition` holds.
pub fn refuse_if(condition: bool, code: &str, message: impl AsRef<str>) -> Answer<()> {
    if condition { Err(Reply::error(400, code, message)) } else { Ok(()) }
}

/// An error body: `{"error": {"code", "message"}}`.
pub fn arm_error(code: &str, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}

/// An error body whose cause is in `details`, such as `RetryableError` over `ReferencedResourceNotProvisioned`.
pub fn nested_error(code: &str, cause: &str, message: &str) -> Value {
    let summary = if code == "RetryableError" { "A retryable error occurred." } else { message };
    json!({"error": {"code": code, "message": summary, "details": [{"code": cause, "message": message}]}})
}
