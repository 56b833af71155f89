//! Values as msgpack, the form they take on the wire.

use std::collections::BTreeMap;

use rmpv::Value as Wire;

use super::{Type, Value};

/// Far more than any schema has, and little enough for the stack.
const DEPTH: usize = 64;

/// Decodes a value of type `ty`, or gives `None` if the bytes hold anything else.
pub fn decode(mut bytes: &[u8], ty: &Type) -> Option<Value> {
    from_wire(&rmpv::decode::read_value_with_max_depth(&mut bytes, DEPTH).ok()?, ty)
}

/// Decodes a value whose type is not at hand. A number that msgpack cannot hold exactly is then a string.
pub fn decode_untyped(mut bytes: &[u8]) -> Option<Value> {
    untyped(&rmpv::decode::read_value_with_max_depth(&mut bytes, DEPTH).ok()?)
}

fn untyped(wire: &Wire) -> Option<Value> {
    match wire {
        Wire::Array(items) => items.iter().map(untyped).collect(),
        Wire::Map(entries) => {
            let entries = entries.iter().map(|(key, wire)| Some((untyped(key)?.as_str()?.to_owned(), untyped(wire)?)));
            entries.collect::<Option<_>>().map(Value::Map)
        }
        // The type of a dynamic value, which comes before the value.
        Wire::Binary(_) => Some(Value::Null),
        // The CLI passes on a variable's bytes as they are. Go's JSON, and so state and ARM, get the same U+FFFD.
        Wire::String(text) => Some(String::from_utf8_lossy(text.as_bytes()).into_owned().into()),
        scalar => [Type::Bool, Type::Number].iter().find_map(|ty| from_wire(scalar, ty)),
    }
}

/// Encodes a value. An object gets every key of its type, as Terraform demands.
pub fn encode(value: &Value, ty: &Type) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing to a vector cannot fail.
    let _ = rmpv::encode::write_value(&mut bytes, &to_wire(value, ty));
    bytes
}

fn from_wire(wire: &Wire, ty: &Type) -> Option<Value> {
    match (wire, ty) {
        (Wire::Nil, _) => Some(Value::Null),
        // Some extensions also say what the value will be like. Nothing here depends on that.
        (Wire::Ext(..), _) => Some(Value::Unknown),
        (Wire::Boolean(flag), Type::Bool) => Some(Value::Bool(*flag)),
        (Wire::String(text), Type::String) => text.as_str().map(Value::from),
        (Wire::String(digits), Type::Number) => digits.as_str().map(Value::number),
        (Wire::Integer(_) | Wire::F32(_) | Wire::F64(_), Type::Number) => Some(Value::number(&wire.to_string())),
        (Wire::Array(items), Type::List(item) | Type::Set(item)) => items.iter().map(|w| from_wire(w, item)).collect(),
        (Wire::Map(entries), Type::Map(_) | Type::Object(_)) => {
            let entries = entries.iter().map(|(key, wire)| {
                let key = key.as_str()?;
                Some((key.to_owned(), from_wire(wire, member_type(ty, key)?)?))
            });
            let mut entries: BTreeMap<String, Value> = entries.collect::<Option<_>>()?;
            if let Type::Object(attributes) = ty {
                for &name in attributes.keys() {
                    entries.entry(name.to_owned()).or_default();
                }
            }
            Some(Value::Map(entries))
        }
        _ => None,
    }
}

fn member_type<'a>(ty: &'a Type, key: &str) -> Option<&'a Type> {
    match ty {
        Type::Object(attributes) => attributes.get(key),
        Type::Map(item) => Some(item),
        _ => None,
    }
}

fn to_wire(value: &Value, ty: &Type) -> Wire {
    match (value, ty) {
        (Value::Unknown, _) => Wire::Ext(0, vec![0]),
        (Value::Bool(flag), _) => (*flag).into(),
        (Value::Int(number), _) => (*number).into(),
        (Value::Decimal(text) | Value::String(text), _) => text.as_str().into(),
        (Value::List(items), Type::List(item) | Type::Set(item)) => items.iter().map(|v| to_wire(v, item)).collect(),
        (Value::Map(_), Type::Map(item)) => {
            Wire::Map(value.entries().map(|(key, value)| (key.into(), to_wire(value, item))).collect())
        }
        (Value::Map(_), Type::Object(attributes)) => {
            Wire::Map(attributes.iter().map(|(&key, ty)| (key.into(), to_wire(value.get(key), ty))).collect())
        }
        _ => Wire::Nil,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_sent_with_every_key() {
        let ty = Type::Object([("a", Type::String), ("b", Type::List(Box::new(Type::Number)))].into());
        let list = Value::List(vec![Value::Int(-3), Value::Unknown]);
        let sent = encode(&Value::object([("b", list.clone())]), &ty);
        assert_eq!(decode(&sent, &ty), Some(Value::object([("a", Value::Null), ("b", list)])));
    }

    #[test]
    fn a_refined_unknown_is_unknown() {
        assert_eq!(decode(&[0xc7, 3, 12, 0x81, 1, 0xc2], &Type::String), Some(Value::Unknown));
    }

    #[test]
    fn numbers_arrive_in_three_forms() {
        let read = |wire| from_wire(&wire, &Type::Number);
        assert_eq!(read(Wire::F64(2.0)), Some(Value::Int(2)));
        assert_eq!(read(Wire::F64(1.5)), Some(Value::Decimal("1.5".into())));
        assert_eq!(read("0.1".into()), Some(Value::Decimal("0.1".into())));
        assert_eq!(read(u64::MAX.into()), Some(Value::Decimal(u64::MAX.to_string())));
    }

    #[test]
    fn malformed_bytes_are_refused() {
        assert_eq!(decode(&[0xa5, b'a'], &Type::String), None);
        assert_eq!(decode(&[0xc3], &Type::String), None);
    }
}
