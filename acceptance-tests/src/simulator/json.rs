//! Small helpers for ARM's loosely typed JSON.

use base64::prelude::*;
use serde_json::Value;

/// Recordings replace every timestamp with one constant, and so does the simulator.
pub const TIMESTAMP: &str = "2026-01-02T03:04:05.678Z";

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Whether two strings are equal as ARM compares names and IDs.
pub fn same(a: &Value, b: &Value) -> bool {
    text(a).eq_ignore_ascii_case(text(b))
}

pub fn or(value: &Value, default: impl Into<Value>) -> Value {
    if value.is_null() { default.into() } else { value.clone() }
}

/// Copies the members of `from` that are not null: most resource providers read a null as "left out".
pub fn overlay(onto: &mut Value, from: &Value) {
    for (name, value) in members(from).filter(|(_, value)| !value.is_null()) {
        onto[name] = value.clone();
    }
}

pub fn remove(object: &mut Value, name: &str) -> Value {
    object.as_object_mut().and_then(|members| members.remove(name)).unwrap_or_default()
}

pub fn guid() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// A value in the form of an access key.
pub fn secret() -> String {
    BASE64_STANDARD.encode(&guid()[..32])
}

pub fn weak_etag() -> String {
    format!("W/\"{}\"", guid())
}
