//! Comparing the parts of a JSON document that a scenario cares about.

use serde_json::Value;

/// Asserts that `actual` has all that `expected` names. Objects may have more members, and arrays must be as long.
/// A null also stands for a member that is absent.
#[track_caller]
pub fn assert_holds(actual: &Value, expected: Value) {
    let differences = differences(actual, &expected, "");
    assert!(differences.is_empty(), "{}\nin {actual:#}", differences.join("\n"));
}

fn differences(actual: &Value, expected: &Value, path: &str) -> Vec<String> {
    match (actual, expected) {
        (Value::Object(_), Value::Object(members)) if !members.is_empty() => {
            members.iter().flat_map(|(name, it)| differences(&actual[name], it, &format!("{path}/{name}"))).collect()
        }
        (Value::Array(found), Value::Array(items)) if found.len() == items.len() => {
            items.iter().enumerate().flat_map(|(n, it)| differences(&found[n], it, &format!("{path}/{n}"))).collect()
        }
        _ if actual == expected => Vec::new(),
        _ => vec![format!("expected {path} to be {expected}, but it is {actual}")],
    }
}
