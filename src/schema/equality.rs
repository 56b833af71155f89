//! What counts as the same value.

use super::{Field, Omitted, Role, Shape};
use crate::value::Value;

/// Which spellings of a string or number, or of each one in a collection, mean the same.
#[derive(Clone, Copy)]
pub enum Equivalence {
    Exact,
    IgnoreCase,
    /// Letter case and spaces are ignored, as in `West Europe` and `westeurope`.
    Words,
    /// Values are the same if this maps them to one value.
    By(fn(&Value) -> Value),
}

impl Equivalence {
    pub fn canonical(self, value: &Value) -> Value {
        match (self, value) {
            (Self::IgnoreCase, Value::String(text)) => text.to_lowercase().into(),
            (Self::Words, Value::String(text)) => text.to_lowercase().replace(' ', "").into(),
            (Self::By(canonical), _) => canonical(value),
            _ => value.clone(),
        }
    }

    pub fn same(self, a: &Value, b: &Value) -> bool {
        !a.is_unknown() && !b.is_unknown() && self.canonical(a) == self.canonical(b)
    }
}

impl Field {
    /// Whether two values of this field mean the same to Azure. An unknown value is the same as nothing, and the
    /// computed members of a block do not count.
    pub fn semantically_equal(&self, a: &Value, b: &Value) -> bool {
        let (a, b) = (self.or_default(a), self.or_default(b));
        if a.is_unknown() || b.is_unknown() {
            return false;
        }
        let alike = |a: &Value, b: &Value| self.equivalence.same(a, b);
        match &self.shape {
            Shape::Objects(nested) => in_any_order(a.items(), b.items(), |a, b| nested.items_are_equal(a, b)),
            Shape::List | Shape::Set => covers(a.items(), b.items(), alike) && covers(b.items(), a.items(), alike),
            Shape::Map | Shape::Entries => {
                a.entries().count() == b.entries().count() && a.entries().all(|(key, value)| alike(value, b.get(key)))
            }
            _ => alike(a, b),
        }
    }

    /// Azure's spelling of an enum value, if azfix knows the value.
    pub fn choice(&self, value: &Value) -> Option<&'static str> {
        self.choices.iter().copied().find(|&choice| self.equivalence.same(&choice.into(), value))
    }

    /// `value`, or the default in place of null or of an optional argument's `""`.
    pub fn or_default<'a>(&'a self, value: &'a Value) -> &'a Value {
        if value.is_empty() { &self.default } else { value }
    }
}

/// An empty string in a list stands for no item.
fn covers(items: &[Value], others: &[Value], same: impl Fn(&Value, &Value) -> bool) -> bool {
    items.iter().filter(|item| !item.is_empty()).all(|item| others.iter().any(|other| same(item, other)))
}

fn in_any_order(items: &[Value], others: &[Value], same: impl Fn(&Value, &Value) -> bool) -> bool {
    let mut unmatched: Vec<&Value> = others.iter().collect();
    items.len() == others.len()
        && items.iter().all(|item| {
            let partner = unmatched.iter().position(|other| same(item, other));
            partner.map(|position| unmatched.swap_remove(position)).is_some()
        })
}

/// An object with every optional argument at its default, no blocks, and null for the rest.
pub fn blank(fields: &[Field]) -> Value {
    complete(fields, &Value::Null, &Value::Null)
}

/// `object` with what its null arguments stand for spelled out, at every depth. `resource` is the whole resource
/// that it belongs to.
pub fn complete(fields: &[Field], object: &Value, resource: &Value) -> Value {
    if object.is_unknown() {
        return Value::Unknown;
    }
    Value::object(fields.iter().map(|field| (field.name, field.completed(object, resource))))
}

impl Field {
    /// This field of `object`, as [`complete`] gives it.
    pub fn completed(&self, object: &Value, resource: &Value) -> Value {
        let value = self.given(object);
        match (self.role, self.nested()) {
            (Role::Computed(_) | Role::CreateOnly, _) => value.clone(),
            (_, Some(_)) if value.is_unknown() => Value::Unknown,
            (_, Some(nested)) => value.items().iter().map(|item| complete(&nested.fields, item, resource)).collect(),
            (Role::Optional(Omitted::Rule(rule)), _) if self.is_unset(value) => rule(resource, value),
            (Role::Optional(_), _) => value.or(&self.default).clone(),
            (Role::Required, _) => value.clone(),
        }
    }

    /// This field of `object`, under either of its names.
    pub fn given<'a>(&self, object: &'a Value) -> &'a Value {
        let own = object.get(self.name);
        match self.alias {
            Some(alias) if own.is_empty() && !object.get(alias).is_null() => object.get(alias),
            _ => own,
        }
    }
}
