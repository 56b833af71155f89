//! Opening stored state, whether azfix or azurerm 3, 4 or 5 wrote it.
//!
//! Schema versions equal azurerm's and cannot rise, so state only ever gains keys and is upgraded by its shape.

use crate::schema::{Field, Omitted, Resource, Role, replace_members};
use crate::value::{Json, Value};

/// State in today's shape, or `None` if the JSON is not state of this resource.
pub fn open(resource: &Resource, json: &Json) -> Option<Value> {
    let stored = Value::from_json(json, &resource.ty())?;
    resource.parse_id(stored["id"].as_str()?)?;
    Some(with_defaults(&resource.fields, &stored))
}

/// `stored` with the default for each argument that is null, or the value that it has under its other name.
pub fn with_defaults(fields: &[Field], stored: &Value) -> Value {
    replace_members(fields, stored, &|field, object| match (field.as_block(), field.role) {
        _ if !object[field.name].is_null() => None,
        (Some(_), _) => Some(Value::List(Vec::new())),
        (None, Role::Optional(Omitted::Default | Omitted::Kept)) => {
            Some(field.given(object).or(&field.default).clone())
        }
        (None, _) => None,
    })
}
