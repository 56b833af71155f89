//! Terraform's values, the paths into them, and the diagnostics that point along those paths.

mod diagnostics;
mod json;
pub mod msgpack;
mod path;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Index;

use derive_more::From;
pub use diagnostics::{Diagnostic, Diagnostics, Severity};
pub use json::Json;
pub use path::{Path, Step};

/// A Terraform value. Sets are lists and objects are maps; the [`Type`] beside a value tells them apart.
///
/// Every part of null is null, and every part of an unknown value is unknown. Indexing is for an object's attributes,
/// which are always there, so a debug build takes a missing one for a misspelt name. For any other key there is
/// [`get`](Self::get).
#[derive(Clone, Debug, Default, PartialEq, Eq, From)]
pub enum Value {
    #[default]
    Null,
    /// Not known until apply.
    Unknown,
    #[from]
    Bool(bool),
    #[from]
    Int(i64),
    /// A number that is not a 64-bit integer. No field takes one, so it is carried only to be refused by name.
    Decimal(String),
    #[from(String, &str)]
    String(String),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
}

/// A Terraform type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    String,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Object(BTreeMap<&'static str, Type>),
}

impl Type {
    /// The type of an object's attribute.
    pub fn attribute(&self, name: &str) -> Option<&Type> {
        if let Self::Object(attributes) = self { attributes.get(name) } else { None }
    }

    /// The type of the items of a list or a set.
    pub fn item(&self) -> Option<&Type> {
        if let Self::List(item) | Self::Set(item) = self { Some(item) } else { None }
    }
}

static NULL: Value = Value::Null;

impl Value {
    pub fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn is_null(&self) -> bool {
        *self == Self::Null
    }

    pub fn is_unknown(&self) -> bool {
        *self == Self::Unknown
    }

    /// Whether this is null or an empty string, list or map. An unknown value is not empty.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::String(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            _ => false,
        }
    }

    /// Whether this is known and not empty.
    pub fn is_set(&self) -> bool {
        !self.is_unknown() && !self.is_empty()
    }

    pub fn has_unknown(&self) -> bool {
        match self {
            Self::Unknown => true,
            Self::List(items) => items.iter().any(Self::has_unknown),
            Self::Map(entries) => entries.values().any(Self::has_unknown),
            _ => false,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The text, or `""` for anything else.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    /// The items of a list, or none.
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The entries of a map, or none.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Value)> {
        let entries = if let Self::Map(entries) = self { Some(entries) } else { None };
        entries.into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    /// The entry of a map, or null if it has none.
    pub fn get(&self, key: &str) -> &Value {
        match self {
            Self::Map(entries) => entries.get(key).unwrap_or(&NULL),
            Self::Unknown => self,
            _ => &NULL,
        }
    }

    /// Sets an entry of a map. Any other value stays as it is.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        if let Self::Map(entries) = self {
            entries.insert(key.to_owned(), value.into());
        }
    }

    /// This value, or `fallback` if it is null.
    pub fn or<'a>(&'a self, fallback: &'a Value) -> &'a Value {
        if self.is_null() { fallback } else { self }
    }

    /// This value with null for everything unknown, which state may not hold.
    pub fn without_unknowns(&self) -> Value {
        match self {
            Self::Unknown => Self::Null,
            Self::List(items) => items.iter().map(Self::without_unknowns).collect(),
            Self::Map(_) => Self::object(self.entries().map(|(key, value)| (key, value.without_unknowns()))),
            known => known.clone(),
        }
    }
}

impl Index<&str> for Value {
    type Output = Value;

    #[track_caller]
    fn index(&self, name: &str) -> &Value {
        if let Self::Map(attributes) = self {
            debug_assert!(attributes.contains_key(name), "there is no attribute `{name}`");
        }
        self.get(name)
    }
}

impl Index<usize> for Value {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        if self.is_unknown() { self } else { self.items().get(position).unwrap_or(&NULL) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("(known after apply)"),
            Self::Decimal(digits) => f.write_str(digits),
            known => known.to_json().fmt(f),
        }
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic(expected = "there is no attribute `skew`")]
    fn a_misspelt_attribute_fails_a_test() {
        let _ = Value::object([("sku", "Basic".into())])["skew"];
    }
}
