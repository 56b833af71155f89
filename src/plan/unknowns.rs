//! The second stage of a plan: a computed value is unknown exactly when the change may alter it.

use crate::schema::{Change, ChangedBy, Field, Role, replace_members};
use crate::value::Value;

/// The planned resource, with unknown for each computed value that its declaration says may change.
pub(super) fn mark(resource: &Change) -> Value {
    object(resource, resource)
}

fn object(here: &Change, resource: &Change) -> Value {
    if here.prior.is_null() || here.planned.is_unknown() {
        return here.planned.clone();
    }
    Value::object(here.fields.iter().map(|field| (field.name, member(field, here, resource))))
}

fn member(field: &Field, here: &Change, resource: &Change) -> Value {
    let planned = &here.planned[field.name];
    match (field.role, field.as_block()) {
        (Role::Computed(ChangedBy::Fields(names)), _) if here.touches(names) => Value::Unknown,
        (Role::Computed(ChangedBy::When(condition)), _) if condition(here, resource) => Value::Unknown,
        (_, Some(nested)) if planned.is_set() => (nested.paired(planned, &here.prior[field.name]))
            .map(|(planned, prior)| object(&Change { fields: &nested.fields, prior, planned }, resource))
            .collect(),
        _ => planned.clone(),
    }
}

/// `object` with every computed value unknown, at any depth.
pub fn mark_all(fields: &[Field], object: &Value) -> Value {
    replace_members(fields, object, &|field, _| field.is_computed().then_some(Value::Unknown))
}
