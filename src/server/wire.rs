//! Values, paths and diagnostics in their protocol form.

use super::proto::tfplugin6::{self as pb, attribute_path, diagnostic};
use crate::value::{Diagnostic, Diagnostics, Json, Path, Severity, Step, Type, Value, msgpack};

pub(crate) fn decode(value: Option<pb::DynamicValue>, ty: &Type) -> Result<Value, Diagnostic> {
    let pb::DynamicValue { msgpack, json } = value.unwrap_or_default();
    let decoded = match (msgpack.is_empty(), json.is_empty()) {
        (true, true) => Some(Value::Null),
        (true, false) => serde_json::from_slice(&json).ok().and_then(|json| Value::from_json(&json, ty)),
        (false, _) => msgpack::decode(&msgpack, ty),
    };
    decoded.ok_or_else(|| {
        Diagnostic::error("Unreadable value", "Terraform sent a value that does not match azfix's schema.")
    })
}

/// For a value under azurerm's schema, which the front decodes only in part.
pub(crate) fn decode_untyped(value: Option<pb::DynamicValue>) -> Result<Value, Diagnostic> {
    let decoded = value.map_or(Some(Value::Null), |value| msgpack::decode_untyped(&value.msgpack));
    decoded.ok_or_else(|| Diagnostic::error("Unreadable value", "Terraform sent a value that is not msgpack."))
}

pub(crate) fn encode(value: &Value, ty: &Type) -> Option<pb::DynamicValue> {
    Some(pb::DynamicValue { msgpack: msgpack::encode(value, ty), json: Vec::new() })
}

/// The JSON of stored state, or null if it is in the form from before Terraform 0.12.
pub(crate) fn stored(raw: Option<pb::RawState>) -> Json {
    serde_json::from_slice(&raw.unwrap_or_default().json).unwrap_or_default()
}

pub(crate) fn path(path: &Path) -> pb::AttributePath {
    use attribute_path::step::Selector;
    let selectors = path.steps().iter().map(|step| match step {
        Step::Attribute(name) => Selector::AttributeName((*name).to_owned()),
        Step::Index(position) => Selector::ElementKeyInt(i64::try_from(*position).unwrap_or(i64::MAX)),
    });
    pb::AttributePath { steps: selectors.map(|selector| attribute_path::Step { selector: Some(selector) }).collect() }
}

pub(crate) fn diagnostics(found: Diagnostics) -> Vec<pb::Diagnostic> {
    let convert = |found: Diagnostic| pb::Diagnostic {
        severity: match found.severity {
            Severity::Error => diagnostic::Severity::Error,
            Severity::Warning => diagnostic::Severity::Warning,
        }
        .into(),
        attribute: (!found.path.steps().is_empty()).then(|| path(&found.path)),
        summary: found.summary,
        detail: found.detail,
    };
    found.into_iter().map(convert).collect()
}
