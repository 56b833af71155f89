//! The two-way mapping between a field and its place in ARM's JSON.

use std::sync::Arc;

use serde_json::{Map, json};

use crate::value::Json;

type Get = dyn Fn(&Json) -> Json + Send + Sync;
type Set = dyn Fn(&mut Json, Json) + Send + Sync;

/// Reads a value out of an object and writes one into it, leaving the rest of the object as it is.
#[derive(Clone)]
pub struct Lens {
    get: Arc<Get>,
    set: Arc<Set>,
}

impl Lens {
    pub fn new(
        get: impl Fn(&Json) -> Json + Send + Sync + 'static,
        set: impl Fn(&mut Json, Json) + Send + Sync + 'static,
    ) -> Self {
        Self { get: Arc::new(get), set: Arc::new(set) }
    }

    /// For computed fields, which are never written.
    pub fn reading(get: impl Fn(&Json) -> Json + Send + Sync + 'static) -> Self {
        Self::new(get, |_, _| ())
    }

    pub fn get(&self, object: &Json) -> Json {
        (self.get)(object)
    }

    pub fn set(&self, object: &mut Json, value: Json) {
        (self.set)(object, value);
    }

    /// Looks with `inner` into what this lens gives.
    pub fn then(self, inner: Self) -> Self {
        let (outer, reader) = (self.clone(), inner.clone());
        let set = move |object: &mut Json, value| {
            let mut part = self.get(object);
            inner.set(&mut part, value);
            self.set(object, part);
        };
        Self::new(move |object| reader.get(&outer.get(object)), set)
    }

    /// Converts between Azure's form and the field's. Null is passed on as it is.
    pub fn convert(
        self,
        decode: impl Fn(Json) -> Json + Send + Sync + 'static,
        encode: impl Fn(Json) -> Json + Send + Sync + 'static,
    ) -> Self {
        let Self { get, set } = self;
        Self::new(
            move |object| Some(get(object)).filter(|found| !found.is_null()).map_or(Json::Null, &decode),
            move |object, value| set(object, if value.is_null() { value } else { encode(value) }),
        )
    }

    /// Like [`convert`](Self::convert), for each item of an array. An item that stays is written back as it came.
    pub fn convert_each(self, decode: fn(Json) -> Json, encode: fn(Json) -> Json) -> Self {
        let array = self.clone();
        let decoded = self.convert(move |array| items(&array).iter().cloned().map(decode).collect(), |array| array);
        let set = move |object: &mut Json, values: Json| {
            let live = array.get(object);
            let item = |value: &Json| {
                let stays = items(&live).iter().find(|&item| decode(item.clone()) == *value);
                stays.cloned().unwrap_or_else(|| encode(value.clone()))
            };
            array.set(object, if values.is_null() { values } else { items(&values).iter().map(item).collect() });
        };
        Self::new(move |object| decoded.get(object), set)
    }

    /// Finishes each item of an array before it is written.
    pub fn finish_each(self, finish: fn(Json) -> Json) -> Self {
        self.convert(|array| array, move |array| items(&array).iter().cloned().map(finish).collect())
    }
}

impl From<&str> for Lens {
    fn from(path: &str) -> Self {
        let (read, written) = (path.to_owned(), path.to_owned());
        Self::new(move |object| get(object, &read).clone(), move |object, value| put(object, &written, value))
    }
}

/// A flag that Azure spells with two words. A third word stays a string, which reads as "not understood".
pub fn words(path: &str, on: &'static str, off: &'static str) -> Lens {
    let decode = move |word: Json| match word.as_str() {
        Some(word) if word.eq_ignore_ascii_case(on) => json!(true),
        Some(word) if word.eq_ignore_ascii_case(off) => json!(false),
        _ => word,
    };
    Lens::from(path).convert(decode, move |flag| json!(if flag == true { on } else { off }))
}

pub fn enabled(path: &str) -> Lens {
    words(path, "Enabled", "Disabled")
}

/// A flag that Azure has the other way round.
pub fn inverted(path: &str) -> Lens {
    let invert = |flag: Json| flag.as_bool().map_or(flag, |flag| json!(!flag));
    Lens::from(path).convert(invert, invert)
}

/// The value at a path of keys and positions, or null. ARM is not consistent about the letter case of keys.
pub fn get<'a>(object: &'a Json, path: &str) -> &'a Json {
    let found = path.split('/').try_fold(object, |json, step| match json {
        Json::Array(items) => items.get(step.parse::<usize>().ok()?),
        Json::Object(members) => members.get(&spelling(members, step)),
        _ => None,
    });
    found.unwrap_or(&Json::Null)
}

/// The text at a path, or `""`.
pub fn text<'a>(object: &'a Json, path: &str) -> &'a str {
    get(object, path).as_str().unwrap_or_default()
}

/// The items of an array, or none.
pub fn items(array: &Json) -> &[Json] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// Sets the value at a path of keys, making the objects on the way.
pub fn put(object: &mut Json, path: &str, value: Json) {
    if !object.is_object() {
        *object = json!({});
    }
    let Json::Object(members) = object else { return };
    match path.split_once('/') {
        Some((key, rest)) => put(members.entry(spelling(members, key)).or_insert(Json::Null), rest, value),
        None => drop(members.insert(spelling(members, path), value)),
    }
}

/// Removes and returns the value at a path of keys.
pub fn take(object: &mut Json, path: &str) -> Json {
    let Json::Object(members) = object else { return Json::Null };
    match path.split_once('/') {
        Some((key, rest)) => members.get_mut(&spelling(members, key)).map_or(Json::Null, |inner| take(inner, rest)),
        None => members.remove(&spelling(members, path)).unwrap_or_default(),
    }
}

/// Removes the values at a path of keys, in which `*` is every item of an array or of a map.
pub fn remove_all(json: &mut Json, path: &str) {
    let Some((step, rest)) = path.split_once('/') else { return drop(take(json, path)) };
    match json {
        Json::Array(items) if step == "*" => items.iter_mut().for_each(|item| remove_all(item, rest)),
        Json::Object(members) => {
            let matching = members.iter_mut().filter(|(key, _)| step == "*" || key.eq_ignore_ascii_case(step));
            matching.for_each(|(_, member)| remove_all(member, rest));
        }
        _ => {}
    }
}

fn spelling(members: &Map<String, Json>, key: &str) -> String {
    members.keys().find(|existing| existing.eq_ignore_ascii_case(key)).map_or(key, String::as_str).to_owned()
}
