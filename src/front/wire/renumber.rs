//! The two replies whose field numbers differ between protocols 5 and 6. Every other message is the same in both.

use super::protobuf::{Field, fields};

/// The messages on the way to a field whose number differs.
#[derive(Clone, Copy)]
pub(crate) enum Message {
    MetadataReply,
    SchemaReply,
    SchemaEntry,
    ActionEntry,
    ActionSchema,
    Schema,
    Block,
    NestedBlock,
    Attribute,
}

impl Message {
    /// This message of protocol 5, as protocol 6 has it.
    pub(crate) fn in_protocol_6(self, message: &[u8]) -> Vec<u8> {
        let mut renumbered = Vec::with_capacity(message.len());
        for field in fields(message) {
            let inner = self.inner(field.number).map(|inner| inner.in_protocol_6(field.content));
            let (number, content) = (self.number_in_6(field.number), inner.as_deref().unwrap_or(field.content));
            Field { number, content, ..field }.write(&mut renumbered);
        }
        renumbered
    }

    fn number_in_6(self, number: u32) -> u32 {
        match (self, number) {
            // `write_only` and `deprecation_message` make room for `nested_type`.
            (Self::Attribute, 10 | 11) => number + 1,
            // `actions` makes room for `state_stores`.
            (Self::MetadataReply, 8) => 9,
            _ => number,
        }
    }

    fn inner(self, number: u32) -> Option<Self> {
        match (self, number) {
            // The provider block and `provider_meta`.
            (Self::SchemaReply, 1 | 5) => Some(Self::Schema),
            // Resources, data sources, ephemeral resources and lists.
            (Self::SchemaReply, 2 | 3 | 8 | 9) => Some(Self::SchemaEntry),
            (Self::SchemaReply, 11) => Some(Self::ActionEntry),
            (Self::ActionEntry, 2) => Some(Self::ActionSchema),
            (Self::SchemaEntry, 2) | (Self::ActionSchema, 1) => Some(Self::Schema),
            (Self::Schema | Self::NestedBlock, 2) => Some(Self::Block),
            (Self::Block, 2) => Some(Self::Attribute),
            (Self::Block, 3) => Some(Self::NestedBlock),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::front::wire::protobuf::message_of;

    fn nested(path: &[u32], innermost: &[u8]) -> Vec<u8> {
        path.iter().rev().fold(innermost.to_vec(), |inner, &number| message_of(number, &inner))
    }

    #[test]
    fn write_only_and_the_deprecation_message_move_in_every_kind_of_schema() {
        let in_5 = [&[10 << 3, 1][..], &message_of(11, b"old"), &message_of(99, b"newer")].concat();
        let in_6 = [&[11 << 3, 1][..], &message_of(12, b"old"), &message_of(99, b"newer")].concat();
        for schema in [&[1][..], &[5], &[2, 2], &[3, 2], &[8, 2], &[9, 2], &[11, 2, 1]] {
            for attribute in [&[2, 2][..], &[2, 3, 2, 3, 2, 2]] {
                let path = [schema, attribute].concat();
                assert_eq!(Message::SchemaReply.in_protocol_6(&nested(&path, &in_5)), nested(&path, &in_6), "{path:?}");
            }
        }
        let function = nested(&[7, 2, 2, 2], &in_5);
        assert_eq!(Message::SchemaReply.in_protocol_6(&function), function);
    }

    #[test]
    fn actions_move_in_the_metadata() {
        assert_eq!(Message::MetadataReply.in_protocol_6(&message_of(8, b"action")), message_of(9, b"action"));
    }
}
