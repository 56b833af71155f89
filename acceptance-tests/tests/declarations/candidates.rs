//! Values that a field takes, found by trying a few against its checks.

use azfix::schema::{Field, Shape};
use azfix::value::Value;

const TEXTS: [&str; 16] = [
    "sample1",
    "sample2",
    "Premium_2",
    "Premium_3",
    "10.0.0.1",
    "10.0.0.2",
    "200-299",
    "301-302",
    "https://vault.test/keys/one/1",
    "https://vault.test/keys/two",
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.Web/sites/one",
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.Web/sites/two",
    "one.azure.privatelinkservice",
    "two.azure.privatelinkservice",
    "10m",
    "20m",
];

/// Single values, or items for a collection.
pub fn of(field: &Field) -> Vec<Value> {
    let patterns = field.checks.iter().filter_map(|check| check.expects.split('`').nth(1));
    let id_forms = patterns.filter(|form| form.ends_with("/NAME"));
    let ids = id_forms.flat_map(|form| [format!("{form}1"), format!("{form}2")]);
    let mut candidates: Vec<Value> = match field.shape {
        Shape::Bool => vec![true.into(), false.into()],
        Shape::Number => [2, 4, 6, 8, 10, 30].map(Value::Int).into(),
        _ if !field.choices.is_empty() => field.choices.iter().rev().map(|&choice| choice.into()).collect(),
        _ => TEXTS.map(Value::from).into_iter().chain(ids.map(Value::from)).collect(),
    };
    candidates.retain(|candidate| field.checks.iter().all(|check| check.passes(candidate)));
    candidates
}
