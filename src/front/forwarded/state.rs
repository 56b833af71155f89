//! A forwarded resource's value, kept as msgpack so that what azfix does not change goes on as it came.

use rmpv::Value as Wire;

use crate::front::wire::protobuf;
use crate::schema::tags::Tags;

#[derive(Clone, PartialEq)]
pub(super) struct State(Wire);

impl State {
    /// The `DynamicValue` with this number in a message.
    pub(super) fn read(message: &[u8], number: u32) -> Self {
        let mut msgpack = protobuf::field(protobuf::field(message, number), 1);
        Self(rmpv::decode::read_value(&mut msgpack).unwrap_or(Wire::Nil))
    }

    /// The message with this value under that number.
    pub(super) fn write(&self, message: &[u8], number: u32) -> Vec<u8> {
        let (mut msgpack, mut others) = (Vec::new(), Vec::new());
        // Writing to a vector cannot fail.
        let _ = rmpv::encode::write_value(&mut msgpack, &self.0);
        protobuf::fields(message).filter(|field| field.number != number).for_each(|field| field.write(&mut others));
        [others, protobuf::message_of(number, &protobuf::message_of(1, &msgpack))].concat()
    }

    pub(super) fn is_null(&self) -> bool {
        self.0.is_nil()
    }

    /// This value, or `fallback` if it is null.
    pub(super) fn or<'a>(&'a self, fallback: &'a Self) -> &'a Self {
        if self.is_null() { fallback } else { self }
    }

    pub(super) fn get(&self, name: &str) -> &Wire {
        &self.0[name]
    }

    pub(super) fn has(&self, name: &str) -> bool {
        entries(&self.0).iter().any(|(key, _)| key.as_str() == Some(name))
    }

    /// An attribute that is a known string, and not empty.
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.get(name).as_str().filter(|text| !text.is_empty())
    }

    /// `None` if a name or a value is not UTF-8 text.
    pub(super) fn tags(&self) -> Option<Tags> {
        entries(self.get("tags")).iter().map(|(name, value)| name.as_str().zip(value.as_str())).collect()
    }

    /// This value with an attribute changed.
    pub(super) fn with(&self, name: &str, value: Wire) -> Self {
        self.map(|key, old| if key == name { value.clone() } else { old.clone() })
    }

    /// This value with null for everything unknown, which state may not hold.
    pub(super) fn without_unknowns(&self) -> Self {
        Self(without_unknowns(&self.0))
    }

    /// A read gives an empty list or map where a create keeps the plan's null, on which a dependent's plan may rest.
    pub(super) fn with_nulls_of(&self, planned: &Self) -> Self {
        let is_empty = |value: &Wire| [Wire::Array(Vec::new()), Wire::Map(Vec::new())].contains(value);
        self.map(|key, value| if is_empty(value) && planned.get(key).is_nil() { Wire::Nil } else { value.clone() })
    }

    fn map(&self, change: impl Fn(&str, &Wire) -> Wire) -> Self {
        let changed = |(key, value): &(Wire, Wire)| (key.clone(), change(key.as_str().unwrap_or_default(), value));
        Self(self.0.as_map().map_or(Wire::Nil, |attributes| Wire::Map(attributes.iter().map(changed).collect())))
    }

    #[cfg(test)]
    pub(super) fn of(attributes: &[(&str, &str)]) -> Self {
        Self(Wire::Map(attributes.iter().map(|&(name, text)| (name.into(), text.into())).collect()))
    }
}

/// The entries of a map, or none.
pub(super) fn entries(map: &Wire) -> &[(Wire, Wire)] {
    map.as_map().map_or(&[], Vec::as_slice)
}

fn without_unknowns(value: &Wire) -> Wire {
    match value {
        Wire::Ext(..) => Wire::Nil,
        Wire::Array(items) => items.iter().map(without_unknowns).collect(),
        Wire::Map(entries) => Wire::Map(entries.iter().map(|(key, it)| (key.clone(), without_unknowns(it))).collect()),
        known => known.clone(),
    }
}
