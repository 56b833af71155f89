//! The fields of a protobuf message, without its declaration.

use prost::Message;
use prost::encoding::{self, DecodeContext, WireType};

use crate::value::Diagnostic;

#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub number: u32,
    pub wire_type: WireType,
    /// Without the length, if the wire type has one.
    pub content: &'a [u8],
}

impl Field<'_> {
    pub(crate) fn write(self, message: &mut Vec<u8>) {
        encoding::encode_key(self.number, self.wire_type, message);
        if self.wire_type == WireType::LengthDelimited {
            encoding::encode_varint(self.content.len() as u64, message);
        }
        message.extend_from_slice(self.content);
    }
}

/// The fields in order, as far as the message is well formed.
pub(crate) fn fields(mut message: &[u8]) -> impl Iterator<Item = Field<'_>> {
    std::iter::from_fn(move || {
        if message.is_empty() {
            return None;
        }
        let (number, wire_type) = encoding::decode_key(&mut message).ok()?;
        let mut content = message;
        encoding::skip_field(wire_type, number, &mut message, DecodeContext::default()).ok()?;
        if wire_type == WireType::LengthDelimited {
            encoding::decode_varint(&mut content).ok()?;
        }
        Some(Field { number, wire_type, content: content.get(..content.len() - message.len())? })
    })
}

/// The string, bytes or message with this number. Like any protobuf field, it is empty if it is absent.
pub(crate) fn field(message: &[u8], number: u32) -> &[u8] {
    fields(message).find(|field| field.number == number).map_or(&[], |field| field.content)
}

/// The value under `key` in the map with this number.
pub(crate) fn map_entry<'a>(message: &'a [u8], number: u32, key: &str) -> Option<&'a [u8]> {
    let mut entries = fields(message).filter(|entry| entry.number == number).map(|entry| entry.content);
    entries.find(|entry| field(entry, 1) == key.as_bytes()).map(|entry| field(entry, 2))
}

/// A message of one string, bytes or message field.
pub(crate) fn message_of(number: u32, content: &[u8]) -> Vec<u8> {
    let mut message = Vec::new();
    Field { number, wire_type: WireType::LengthDelimited, content }.write(&mut message);
    message
}

/// The fields that `proto/` declares, for a request that the front answers or looks into.
pub(crate) fn decode<T: Message + Default>(request: &[u8]) -> Result<T, Diagnostic> {
    T::decode(request).map_err(|error| Diagnostic::error("Unreadable request", error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_field_is_written_back_as_it_was_read() {
        let message = [&[0x08, 0xac, 0x02, 0x15, 1, 2, 3, 4][..], &message_of(300, &[7; 200])].concat();
        let mut copy = Vec::new();
        fields(&message).for_each(|field| field.write(&mut copy));
        assert_eq!(copy, message);
        assert_eq!(field(&message, 300), [7; 200]);
    }

    #[test]
    fn a_cut_off_field_is_absent() {
        assert_eq!(field(&[0x0a, 5, b'a'], 1), b"");
    }
}
