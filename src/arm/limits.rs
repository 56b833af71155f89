//! How much azfix takes from a server. Azure's own replies stay far below each limit: ARM caps a body at 8 MB.

use serde_json::Value as Json;

use super::{Cause, TransportError};

pub const BYTES: usize = 16 << 20;
pub const PAGES: usize = 1000;
/// For all the pages of one list.
pub const LIST_BYTES: usize = 256 << 20;

/// The body, which is not read past the limit.
pub async fn body(mut response: reqwest::Response) -> Result<String, TransportError> {
    let too_large = || excessive(format!("The reply is larger than {} MiB.", BYTES >> 20));
    if response.content_length().is_some_and(|stated| stated > BYTES as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > BYTES {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A body as JSON: null if there is none, and a string if it is something else, such as a proxy's HTML.
pub fn parse(body: &str) -> Result<Json, TransportError> {
    let text = body.trim_start_matches('\u{feff}').trim();
    match serde_json::from_str(text) {
        Ok(json) => Ok(json),
        Err(_) if text.is_empty() => Ok(Json::Null),
        // serde_json has no error category for its limit on nesting.
        Err(error) if error.to_string().starts_with("recursion limit") => {
            Err(excessive("The reply is nested more than 127 levels deep.".into()))
        }
        // Not even its status can be judged without the error code that is missing.
        Err(error) if error.is_eof() => {
            Err(TransportError { cause: Cause::NoAnswer, reason: "The body is cut off.".into() })
        }
        Err(_) => Ok(text.into()),
    }
}

fn excessive(reason: String) -> TransportError {
    TransportError { cause: Cause::Excessive, reason }
}
