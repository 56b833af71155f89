//! Terraform's part in `-generate-config-out`.

use azfix::schema::Field;
use azfix::value::Value;

/// The configuration that `-generate-config-out` would write for `state`.
pub fn generated(fields: &[Field], state: &Value) -> Value {
    Value::object(fields.iter().map(|field| {
        let value = match field.as_block() {
            Some(nested) => state[field.name].items().iter().map(|item| generated(&nested.fields, item)).collect(),
            None if field.is_computed() || field.deprecated => Value::Null,
            None => state[field.name].clone(),
        };
        (field.name, value)
    }))
}
