//! Values between azurerm's schema, which the CLI is shown, and azfix's own.
//!
//! A **hidden** member is one that only azfix has, such as `tags_all`. A **foreign** one only azurerm has, because it
//! is newer than azfix.

use super::types::Served;
use crate::mapping::stored;
use crate::schema::tags::Tags;
use crate::schema::{Field, Resource};
use crate::value::{Type, Value};

impl Served<Resource> {
    /// State or a planned value, as the engine has it. A hidden argument is at its default before and after every
    /// change, so it is never written.
    pub(super) fn to_own(&self, shown: &Value, hidden: &Value) -> Value {
        let mut own = stored::with_defaults(&self.own.fields, &reshape(shown, &self.own.ty(), hidden));
        if self.own.has_tags() && !own.is_null() {
            // azurerm has no `default_tags`. Keeping `tags_all` instead would miss a colleague's edit of `tags`.
            let tags = &own["tags"];
            own.set("tags_all", if tags.has_unknown() { Value::Unknown } else { Tags::from(tags).to_value() });
        }
        own
    }

    /// `own` as the CLI gets it. Whatever has not changed since `earlier`, which the CLI has sent, stays exactly as it
    /// was: azurerm leaves null where azfix has an empty value, and the CLI would take the difference for a change.
    pub(super) fn to_shown(&self, own: &Value, earlier: &Value) -> Value {
        let unchanged = reshape(&self.to_own(earlier, &Value::Null), &self.shown, earlier);
        keeping_form(reshape(own, &self.shown, earlier), &unchanged, earlier)
    }

    /// `own` as the result of an apply. Another resource's plan may hold one of `planned`'s nulls, so the result keeps
    /// each that azurerm's SDK would: omitted `tags` stay null, while an omitted `max_return` becomes 0.
    pub(super) fn to_result(&self, own: &Value, prior: &Value, planned: &Value) -> Value {
        with_collections_of(&self.to_shown(own, planned), self.to_shown(own, prior), &self.shown)
    }

    /// The hidden values that Azure reports, such as a connection's status, which a plan may warn of.
    pub(super) fn hidden(&self, own: &Value) -> Value {
        hidden(&self.own.fields, own, &self.shown)
    }
}

/// `value` with exactly the attributes of `ty`. One that it lacks comes from the same place in `filler`.
pub(super) fn reshape(value: &Value, ty: &Type, filler: &Value) -> Value {
    match (value, ty) {
        (Value::Map(members), Type::Object(attributes)) => Value::object(attributes.iter().map(|(&name, ty)| {
            let is_objects = matches!(ty.item(), Some(Type::Object(_)));
            let member = match (members.get(name), filler.get(name)) {
                (Some(member), filler) => reshape(member, ty, filler),
                (None, Value::Null) if is_objects => Value::List(Vec::new()),
                (None, filler) => filler.without_unknowns(),
            };
            (name, member)
        })),
        (Value::List(items), Type::List(item) | Type::Set(item)) => {
            items.iter().enumerate().map(|(position, it)| reshape(it, item, &filler[position])).collect()
        }
        _ => value.clone(),
    }
}

/// `new`, with `earlier`'s form wherever it equals `unchanged`.
fn keeping_form(new: Value, unchanged: &Value, earlier: &Value) -> Value {
    match new {
        _ if new == *unchanged && !earlier.has_unknown() => earlier.clone(),
        Value::Map(members) if matches!(earlier, Value::Map(_)) => {
            Value::object(members.into_iter().map(|(key, it)| {
                let member = keeping_form(it, unchanged.get(&key), earlier.get(&key));
                (key, member)
            }))
        }
        Value::List(items) => {
            items.into_iter().enumerate().map(|(at, item)| keeping_form(item, &unchanged[at], &earlier[at])).collect()
        }
        changed => changed,
    }
}

/// `value` with the sets, maps and empty lists of `source`, which means the same in another form.
fn with_collections_of(source: &Value, value: Value, ty: &Type) -> Value {
    match (ty, value) {
        (Type::String | Type::Number | Type::Bool, value) => value,
        (Type::Object(attributes), value @ Value::Map(_)) => Value::object(
            attributes
                .iter()
                .map(|(&name, ty)| (name, with_collections_of(source.get(name), value.get(name).clone(), ty))),
        ),
        (Type::List(item), Value::List(items)) if !items.is_empty() => {
            items.into_iter().enumerate().map(|(at, it)| with_collections_of(&source[at], it, item)).collect()
        }
        _ => source.clone(),
    }
}

fn hidden(fields: &[Field], object: &Value, shown: &Type) -> Value {
    let member = |field: &Field| {
        let value = object.get(field.name);
        match (shown.attribute(field.name), field.as_block()) {
            (None, _) if field.is_computed() && field.name != "tags_all" => value.clone(),
            (Some(Type::List(item)), Some(nested)) => {
                let items: Value = value.items().iter().map(|it| hidden(&nested.fields, it, item)).collect();
                if items.items().iter().all(Value::is_empty) { Value::Null } else { items }
            }
            _ => Value::Null,
        }
    };
    Value::object(fields.iter().map(|field| (field.name, member(field))).filter(|(_, value)| value.is_set()))
}

/// The foreign arguments that `config` sets, as dotted paths. One that is unknown may yet turn out null, and the CLI
/// asks again once it is known.
pub(super) fn foreign_arguments(config: &Value, own: &Type) -> Vec<String> {
    let mut found = Vec::new();
    match own {
        Type::Object(attributes) => {
            for (name, value) in config.entries() {
                match attributes.get(name) {
                    Some(ty) => found.extend(foreign_arguments(value, ty).iter().map(|it| format!("{name}.{it}"))),
                    None if value.is_set() => found.push(name.to_owned()),
                    None => {}
                }
            }
        }
        Type::List(item) | Type::Set(item) => {
            found.extend(config.items().iter().flat_map(|it| foreign_arguments(it, item)));
            found.sort();
            found.dedup();
        }
        _ => {}
    }
    found
}
