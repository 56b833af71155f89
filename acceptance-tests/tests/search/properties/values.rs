//! Values survive msgpack and JSON.

use azfix::resources;
use azfix::value::{Value, msgpack};

use super::{for_all, generate};

#[test]
fn a_value_comes_back_from_msgpack() {
    for ty in resources::all().iter().map(|resource| resource.ty()) {
        for_all(60, generate::value(&ty, &Value::Unknown), |value| {
            assert_eq!(msgpack::decode(&msgpack::encode(&value, &ty), &ty), Some(value));
        });
    }
}

#[test]
fn a_known_value_comes_back_from_json() {
    for ty in resources::all().iter().map(|resource| resource.ty()) {
        for_all(60, generate::value(&ty, &Value::Null), |value| {
            let text = value.to_json().to_string();
            assert_eq!(Value::from_json(&serde_json::from_str(&text).unwrap(), &ty), Some(value));
        });
    }
}
