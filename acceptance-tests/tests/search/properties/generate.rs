//! Strategies for values of a type, for configurations of a declaration, and for any JSON.

use azfix::schema::{Field, Role, Shape};
use azfix::value::{Json, Type, Value};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;

use crate::declarations::candidates;

fn object(members: impl IntoIterator<Item = (&'static str, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let (names, values): (Vec<_>, Vec<_>) = members.into_iter().unzip();
    values.prop_map(move |values| Value::object(names.iter().copied().zip(values))).boxed()
}

/// Any value of the type, with null or `hole` anywhere in it.
pub fn value(ty: &Type, hole: &Value) -> BoxedStrategy<Value> {
    let present = match ty {
        Type::String => prop_oneof![".{0,12}", "[/:_.a0-]{0,12}"].prop_map(Value::String).boxed(),
        Type::Number => {
            let whole = prop_oneof![any::<i64>(), -2..40_i64].prop_map(Value::Int);
            prop_oneof![5 => whole, 1 => "-?[1-9]\\.[0-9][1-9]".prop_map(Value::Decimal)].boxed()
        }
        Type::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Type::List(item) | Type::Set(item) => vec(value(item, hole), 0..3).prop_map(Value::List).boxed(),
        Type::Map(item) => btree_map(".{0,6}", value(item, hole), 0..3).prop_map(Value::Map).boxed(),
        Type::Object(types) => object(types.iter().map(|(&name, ty)| (name, value(ty, hole)))),
    };
    prop_oneof![1 => Just(Value::Null), 1 => Just(hole.clone()), 10 => present].boxed()
}

/// A configuration whose arguments each pass their own checks. Rules across arguments may still refuse it.
pub fn configuration(fields: &[Field]) -> BoxedStrategy<Value> {
    object(fields.iter().map(|field| (field.name, argument(field))))
}

fn argument(field: &Field) -> BoxedStrategy<Value> {
    let omitted = Just(if field.as_block().is_some() { Value::List(Vec::new()) } else { Value::Null });
    if field.is_computed() || matches!(field.shape, Shape::Timeouts(_)) || field.name.starts_with("wait_for_") {
        return omitted.boxed();
    }
    let given = match &field.shape {
        Shape::Objects(nested) => {
            vec(configuration(&nested.fields), 1..=nested.max.unwrap_or(2).min(2)).prop_map(Value::List).boxed()
        }
        Shape::List | Shape::Set => vec(scalar(field), 1..3).prop_map(Value::List).boxed(),
        Shape::Map | Shape::Entries => btree_map("[ab]", scalar(field), 1..3).prop_map(Value::Map).boxed(),
        _ => scalar(field),
    };
    match field.role {
        Role::Required => given,
        // A `""` beside an unknown twin is the limit that docs/architecture.md states.
        _ if field.alias.is_some() => prop_oneof![omitted, given].boxed(),
        _ => prop_oneof![4 => omitted, 1 => Just(field.default.clone()), 4 => given].boxed(),
    }
}

/// One of a few values, so that two configurations often agree, or agree but for letter case.
fn scalar(field: &Field) -> BoxedStrategy<Value> {
    let mut values = candidates::of(field);
    values.truncate(field.choices.len().max(3));
    let is_valid = |value: &Value| field.checks.iter().all(|check| check.passes(value));
    let shouted = values.iter().filter_map(Value::as_str).map(|text| Value::from(text.to_uppercase()));
    let shouted: Vec<_> = shouted.filter(is_valid).take(1).collect();
    select([values, shouted].concat()).boxed()
}

pub fn json() -> BoxedStrategy<Json> {
    let words = select(&["Succeeded", "Failed", "Updating", "True", "https://arm.test/a", "/subscriptions/s", ""][..]);
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        any::<f64>().prop_map(Json::from),
        ".{0,12}".prop_map(Json::from),
        words.prop_map(Json::from),
    ];
    let keys = select(&["properties", "value", "id", "name", "error", "code", "status", "nextLink", "tags", "é"][..]);
    leaf.prop_recursive(3, 12, 3, move |inner| {
        let members = btree_map(keys.clone(), inner.clone(), 0..4).prop_map(Json::from_iter);
        prop_oneof![vec(inner, 0..3).prop_map(Json::Array), members]
    })
    .boxed()
}

/// Replaces the node that `place` comes to, counting round and round in document order.
pub fn graft(json: &mut Json, place: usize, shoot: &Json) {
    fn pointers(json: &Json, here: String) -> Vec<String> {
        let mut all = vec![here.clone()];
        for (key, member) in json.as_object().into_iter().flatten() {
            let step = key.replace('~', "~0").replace('/', "~1");
            all.extend(pointers(member, format!("{here}/{step}")));
        }
        for (position, item) in json.as_array().into_iter().flatten().enumerate() {
            all.extend(pointers(item, format!("{here}/{position}")));
        }
        all
    }
    let all = pointers(json, String::new());
    *json.pointer_mut(&all[place % all.len()]).unwrap() = shoot.clone();
}
