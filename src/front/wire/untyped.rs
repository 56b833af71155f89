//! Reading a value without its schema, which for a forwarded type or the provider block the front never decodes.

use crate::server::proto::tfplugin6::DynamicValue;
use crate::value::{Diagnostic, Value, msgpack};

pub(crate) fn decode(value: Option<DynamicValue>) -> Result<Value, Diagnostic> {
    let Some(DynamicValue { msgpack, .. }) = value else { return Ok(Value::Null) };
    msgpack::decode_untyped(&msgpack)
        .ok_or_else(|| Diagnostic::error("Unreadable value", "Terraform sent a value that is not msgpack."))
}
