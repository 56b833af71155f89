//! Values and types as JSON, the form of stored state and of schemas.

pub use serde_json::Value as Json;
use serde_json::json;

use super::{Type, Value};

impl Value {
    /// Reads JSON as a value of type `ty`, or `None` if it has another shape. An object's missing keys are null and
    /// its surplus keys are dropped, which is what lets state from other versions open.
    pub fn from_json(json: &Json, ty: &Type) -> Option<Value> {
        match (json, ty) {
            (Json::Null, _) => Some(Self::Null),
            (Json::Bool(flag), Type::Bool) => Some(Self::Bool(*flag)),
            (Json::String(text), Type::String) => Some(text.as_str().into()),
            (Json::Number(number), Type::Number) => Some(Self::number(&number.to_string())),
            (Json::Array(items), Type::List(item) | Type::Set(item)) => {
                items.iter().map(|json| Self::from_json(json, item)).collect()
            }
            (Json::Object(entries), Type::Map(item)) => {
                let entries = entries.iter().map(|(key, json)| Some((key.clone(), Self::from_json(json, item)?)));
                entries.collect::<Option<_>>().map(Self::Map)
            }
            (Json::Object(_), Type::Object(attributes)) => {
                let entries = attributes.iter().map(|(&key, ty)| Some((key.into(), Self::from_json(&json[key], ty)?)));
                entries.collect::<Option<_>>().map(Self::Map)
            }
            _ => None,
        }
    }

    /// The value as JSON, with null for what is unknown.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null | Self::Unknown => Json::Null,
            Self::Bool(flag) => json!(flag),
            Self::Int(number) => json!(number),
            Self::Decimal(digits) => digits.parse().map_or_else(|_| json!(digits), Json::Number),
            Self::String(text) => json!(text),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(_) => self.entries().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }

    pub(super) fn number(digits: &str) -> Value {
        let whole = digits.strip_suffix(".0").unwrap_or(digits);
        whole.parse().map_or_else(|_| Self::Decimal(digits.to_owned()), Self::Int)
    }
}

impl Type {
    /// The type in the notation of Terraform's schemas.
    pub fn to_json(&self) -> Json {
        match self {
            Self::String => json!("string"),
            Self::Number => json!("number"),
            Self::Bool => json!("bool"),
            Self::List(item) => json!(["list", item.to_json()]),
            Self::Set(item) => json!(["set", item.to_json()]),
            Self::Map(item) => json!(["map", item.to_json()]),
            Self::Object(attributes) => {
                json!(["object", attributes.iter().map(|(&name, ty)| (name, ty.to_json())).collect::<Json>()])
            }
        }
    }
}
