//! Traffic Manager. Everything is synchronous, with no etag, and endpoints live inside their profile's document.

pub mod endpoint;
pub mod geography;
pub mod profile;

use serde_json::json;

use super::reply::{Answer, Reply};

/// Recorded by Azure PowerShell: this provider's errors have no `error` around them.
fn bare_error(status: u16, code: &str, message: impl AsRef<str>) -> Reply {
    Reply::new(status, json!({"code": code, "message": message.as_ref()}))
}

fn bad_request_if(condition: bool, message: impl AsRef<str>) -> Answer<()> {
    if condition { Err(bare_error(400, "BadRequest", message)) } else { Ok(()) }
}

/// Recorded by Azure Service Operator.
fn deleted() -> Reply {
    Reply::ok(json!({"properties": {"boolean": true}}))
}
