//! azurerm's schema. The CLI gets all of it, and the front decodes only the types that azfix has.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use prost::Message;

use crate::front::wire::protobuf;
use crate::server::proto::tfplugin6::schema::nested_block::NestingMode;
use crate::server::proto::tfplugin6::{self as pb, schema};
use crate::value::{Json, Type};

/// The replies to the two schema calls, as azurerm gave them.
pub(crate) struct Schema {
    pub reply: Bytes,
    pub identities: Bytes,
}

/// One resource type or data source.
pub(crate) struct TypeSchema {
    pub version: i64,
    /// `None` if it uses a kind of type that azfix has no value for.
    pub ty: Option<Type>,
    /// The arguments that keep their value when they are omitted, as dotted paths such as `protocols.http2_enabled`.
    pub optional_and_computed: BTreeSet<String>,
    /// The attributes of its identity, if it has one.
    pub identity: Option<BTreeSet<String>>,
}

impl Schema {
    /// Whether it has a resource type or a data source of this name.
    pub(crate) fn has(&self, type_name: &str) -> bool {
        [2, 3].into_iter().any(|map| protobuf::map_entry(&self.reply, map, type_name).is_some())
    }

    pub(crate) fn resource(&self, type_name: &str) -> Option<TypeSchema> {
        let identity = protobuf::map_entry(&self.identities, 1, type_name).map(|identity| {
            let attributes = pb::ResourceIdentitySchema::decode(identity).unwrap_or_default().identity_attributes;
            attributes.into_iter().map(|attribute| attribute.name).collect()
        });
        Some(TypeSchema { identity, ..self.entry(2, type_name)? })
    }

    pub(crate) fn data_source(&self, type_name: &str) -> Option<TypeSchema> {
        self.entry(3, type_name)
    }

    fn entry(&self, map: u32, type_name: &str) -> Option<TypeSchema> {
        let pb::Schema { version, block } =
            pb::Schema::decode(protobuf::map_entry(&self.reply, map, type_name)?).ok()?;
        let block = block?;
        let optional_and_computed = optional_and_computed(&block, "");
        Some(TypeSchema { version, ty: block_type(&block), optional_and_computed, identity: None })
    }
}

fn optional_and_computed(block: &schema::Block, prefix: &str) -> BTreeSet<String> {
    let own = block.attributes.iter().filter(|it| it.optional && it.computed).map(|it| format!("{prefix}{}", it.name));
    let nested = block.block_types.iter().filter_map(|nested| {
        Some(optional_and_computed(nested.block.as_ref()?, &format!("{prefix}{}.", nested.type_name)))
    });
    own.chain(nested.flatten()).collect()
}

fn block_type(block: &schema::Block) -> Option<Type> {
    let mut members = BTreeMap::new();
    for attribute in &block.attributes {
        members.insert(lasting(&attribute.name), attribute_type(&serde_json::from_slice(&attribute.r#type).ok()?)?);
    }
    for nested in &block.block_types {
        let item = block_type(nested.block.as_ref()?)?;
        let ty = match nested.nesting() {
            NestingMode::Single => item,
            NestingMode::List => Type::List(item.into()),
            NestingMode::Set => Type::Set(item.into()),
            NestingMode::Invalid => return None,
        };
        members.insert(lasting(&nested.type_name), ty);
    }
    Some(Type::Object(members))
}

fn attribute_type(json: &Json) -> Option<Type> {
    let item = || attribute_type(&json[1]).map(Box::new);
    match json.as_str().or(json[0].as_str())? {
        "string" => Some(Type::String),
        "number" => Some(Type::Number),
        "bool" => Some(Type::Bool),
        "list" => item().map(Type::List),
        "set" => item().map(Type::Set),
        "map" => item().map(Type::Map),
        "object" => {
            let members = json[1].as_object()?.iter().map(|(name, ty)| Some((lasting(name), attribute_type(ty)?)));
            members.collect::<Option<_>>().map(Type::Object)
        }
        _ => None,
    }
}

/// A [`Type`] has static names. These few hundred are decoded once, and are needed until the process ends.
fn lasting(name: &str) -> &'static str {
    name.to_owned().leak()
}
