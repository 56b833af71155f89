//! What Terraform demands of a plan and of its result. The tests under a real CLI show that it demands no more.

use azfix::schema::{Field, Resource, Role, Shape};
use azfix::value::{Type, Value, msgpack};

/// The value as the other side decodes it. A set has no order and no repeats.
pub fn on_the_wire(resource: &Resource, value: &Value) -> Value {
    let ty = resource.ty();
    normal(&msgpack::decode(&msgpack::encode(value, &ty), &ty).expect("a value must suit its type"), &ty)
}

fn normal(value: &Value, ty: &Type) -> Value {
    match (value, ty) {
        (Value::List(items), Type::List(item)) => items.iter().map(|value| normal(value, item)).collect(),
        (Value::List(items), Type::Set(item)) => {
            let mut items: Vec<_> = items.iter().map(|value| normal(value, item)).collect();
            items.sort_by_cached_key(|item| format!("{item:?}"));
            items.dedup_by(|a, b| a == b && !a.has_unknown());
            Value::List(items)
        }
        (Value::Map(_), Type::Object(types)) => {
            Value::object(types.iter().map(|(&name, ty)| (name, normal(&value[name], ty))))
        }
        _ => value.clone(),
    }
}

/// A configured attribute is planned as configured, or as it is in state. Blocks keep their number.
pub fn assert_valid(fields: &[Field], prior: &Value, config: &Value, planned: &Value, is_loose: bool) {
    for field in fields {
        let [prior, config, planned] = [prior, config, planned].map(|object| &object[field.name]);
        let is_valid = match field.as_block() {
            _ if planned == config => true,
            // The server then sets `legacy_type_system`.
            _ if planned.is_unknown() && is_loose => true,
            Some(_) if config.is_unknown() || planned.is_unknown() || planned.is_null() => false,
            Some(nested) if nested.is_set => !planned.items().iter().any(Value::is_unknown),
            Some(nested) => {
                for (position, item) in planned.items().iter().enumerate() {
                    assert_valid(&nested.fields, &prior[position], &config[position], item, is_loose);
                }
                planned.items().len() == config.items().len()
            }
            None if config.is_null() => {
                !matches!((field.role, &field.shape), (Role::Required, _) | (_, Shape::Timeouts(_)))
            }
            None => planned == prior && !prior.is_null(),
        };
        assert!(
            is_valid,
            "`{}` is {config:?} in the configuration and {prior} in state, and planned as {planned:?}",
            field.name
        );
    }
}

/// What was known in `planned` is the same in `actual`.
pub fn assert_compatible(ty: &Type, planned: &Value, actual: &Value, path: &str) {
    let is_compatible = match (planned, actual, ty) {
        (Value::Unknown, ..) => true,
        (Value::Map(_), Value::Map(_), Type::Object(types)) => {
            for (&name, ty) in types {
                assert_compatible(ty, &planned[name], &actual[name], &format!("{path}.{name}"));
            }
            true
        }
        (Value::Map(before), Value::Map(after), Type::Map(item)) if before.keys().eq(after.keys()) => {
            before.iter().for_each(|(key, before)| assert_compatible(item, before, &after[key], path));
            true
        }
        (Value::List(before), Value::List(after), Type::List(item)) if before.len() == after.len() => {
            before.iter().zip(after).for_each(|(before, after)| assert_compatible(item, before, after, path));
            true
        }
        (Value::List(before), Value::List(after), Type::Set(_)) if planned.has_unknown() => after.len() <= before.len(),
        _ => normal(planned, ty) == normal(actual, ty),
    };
    assert!(is_compatible, "`{path}` was planned as {planned:?}, and is now {actual:?}");
}
