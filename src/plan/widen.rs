//! The last stage of a plan: a partly unknown value that may turn out to mean what state has becomes wholly unknown.
//!
//! State has `["a", "b"]`, and the configuration `["b", unknown]`. If the unknown item turns out to be `"a"`, the plan
//! that Terraform makes during the apply keeps state's order, which must not contradict the saved plan.

use crate::schema::{Field, Shape};
use crate::value::Value;

pub(super) fn widen(fields: &[Field], prior: &Value, config: &Value, planned: &Value) -> Value {
    if prior.is_null() || planned.is_unknown() {
        return planned.clone();
    }
    let member = |field: &Field| member(field, &prior[field.name], &config[field.name], &planned[field.name]);
    Value::object(fields.iter().map(|field| (field.name, member(field))))
}

fn member(field: &Field, prior: &Value, config: &Value, planned: &Value) -> Value {
    if !config.has_unknown() || planned.is_unknown() || prior.is_null() {
        return planned.clone();
    }
    let mut widened = planned.clone();
    if let Some(nested) = field.as_block() {
        let items = planned.items().iter().enumerate();
        widened = items.map(|(at, item)| widen(&nested.fields, &prior[at], &config[at], item)).collect();
        // Such blocks keep the configuration's order in any plan.
        if nested.fields.iter().any(Field::is_computed) {
            return widened;
        }
    }
    if may_mean(field, planned, prior) && !may_become(&widened, prior) { Value::Unknown } else { widened }
}

/// Whether `planned` can turn out to mean what `prior` means.
pub(super) fn may_mean(field: &Field, planned: &Value, prior: &Value) -> bool {
    let may_be = |planned: &Value, prior: &Value| planned.is_unknown() || field.equivalence.same(planned, prior);
    let each_item = |may_be: &dyn Fn(&Value, &Value) -> bool| {
        planned.items().iter().all(|item| item.is_unknown() || prior.items().iter().any(|other| may_be(item, other)))
    };
    match &field.shape {
        _ if planned.is_unknown() || field.is_computed() => true,
        _ if !planned.has_unknown() => field.semantically_equal(planned, prior),
        _ if planned.items().len() < prior.items().len() => false,
        Shape::Objects(nested) => each_item(&|item, other| {
            nested.fields.iter().all(|member| may_mean(member, &item[member.name], &other[member.name]))
        }),
        Shape::List | Shape::Set => each_item(&may_be),
        _ => planned.entries().filter(|(_, value)| !value.is_null()).all(|(key, value)| {
            prior.entries().any(|(other, had)| other.eq_ignore_ascii_case(key) && may_be(value, had))
        }),
    }
}

/// Whether Terraform would take `prior` for `planned` with its unknown values filled in.
pub(super) fn may_become(planned: &Value, prior: &Value) -> bool {
    match (planned, prior) {
        (Value::Unknown, _) => true,
        (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| may_become(a, b)),
        (Value::Map(a), Value::Map(b)) => {
            a.keys().eq(b.keys()) && a.iter().all(|(key, a)| may_become(a, prior.get(key)))
        }
        _ => planned == prior,
    }
}

/// Whether `planned` is unknown where `config` is not. Terraform takes that only with `legacy_type_system`.
pub fn is_widened(planned: &Value, config: &Value) -> bool {
    match planned {
        Value::Unknown => !config.is_null() && !config.is_unknown(),
        Value::List(items) => items.iter().zip(config.items()).any(|(item, given)| is_widened(item, given)),
        _ => planned.entries().any(|(key, value)| is_widened(value, config.get(key))),
    }
}
