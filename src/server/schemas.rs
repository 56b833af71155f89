//! Declarations as the schemas that Terraform sees.

use std::collections::HashMap;

use super::proto::tfplugin6::schema::nested_block::NestingMode;
use super::proto::tfplugin6::{self as pb, get_provider_schema, resource_identity_schema, schema};
use crate::schema::identity;
use crate::schema::{Field, Resource, Role, Shape, string};
use crate::value::Type;
use crate::{engine, provider, resources};

/// Whether an optional argument may be given a value that the configuration does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Optional {
    Computed,
    Plain,
}

pub(crate) fn all() -> get_provider_schema::Response {
    let of_resource = |resource: &Resource| {
        schema(&resource.fields, resource.description, resource.schema_version, Optional::Computed)
    };
    let of_list = |resource: &Resource| schema(&engine::list_fields(), resource.description, 0, Optional::Plain);
    // Azure has no collection of slices. They come with their hosts.
    let listable = resources::all().iter().filter(|resource| resource.slice().is_none());
    let data_sources = resources::data_sources().iter();
    get_provider_schema::Response {
        provider: Some(schema(provider::fields(), env!("CARGO_PKG_DESCRIPTION"), 0, Optional::Plain)),
        resource_schemas: by_type_name(resources::all().iter().map(|resource| (resource.name, of_resource(resource)))),
        list_resource_schemas: by_type_name(listable.map(|resource| (resource.name, of_list(resource)))),
        data_source_schemas: by_type_name(
            data_sources.map(|source| (source.name, schema(&source.fields, source.description, 0, Optional::Computed))),
        ),
        server_capabilities: Some(pb::ServerCapabilities {
            plan_destroy: true,
            get_provider_schema_optional: true,
            move_resource_state: true,
        }),
        diagnostics: Vec::new(),
    }
}

pub(crate) fn identities() -> pb::get_resource_identity_schemas::Response {
    let attribute = |name: &str| resource_identity_schema::IdentityAttribute {
        name: name.to_owned(),
        r#type: type_bytes(&Type::String),
        required_for_import: true,
    };
    let identity_schemas = by_type_name(resources::all().iter().map(|resource| {
        let identity_attributes = identity::attributes(resource).into_iter().map(attribute).collect();
        (resource.name, pb::ResourceIdentitySchema { version: 0, identity_attributes })
    }));
    pb::get_resource_identity_schemas::Response { identity_schemas, diagnostics: Vec::new() }
}

fn by_type_name<T: Clone>(schemas: impl Iterator<Item = (&'static str, T)>) -> HashMap<String, T> {
    schemas
        .flat_map(|(name, schema)| resources::PREFIXES.map(|prefix| (format!("{prefix}{name}"), schema.clone())))
        .collect()
}

fn schema(fields: &[Field], description: &str, version: i64, optional: Optional) -> pb::Schema {
    pb::Schema { version, block: Some(block(fields, description, optional)) }
}

fn block(fields: &[Field], description: &str, optional: Optional) -> schema::Block {
    let mut block = schema::Block {
        description: description.to_owned(),
        description_kind: pb::StringKind::Markdown.into(),
        ..Default::default()
    };
    for field in fields {
        match nested_block(field, optional) {
            Some(nested) => block.block_types.push(nested),
            None => block.attributes.push(attribute(field, optional)),
        }
    }
    block
}

fn nested_block(field: &Field, optional: Optional) -> Option<schema::NestedBlock> {
    let (inner, nesting, max) = match (&field.shape, field.as_block()) {
        (Shape::Timeouts(keys), _) => {
            let keys: Vec<Field> = keys.iter().map(|key| string(key, format!("How long a {key} may take."))).collect();
            (block(&keys, &field.description, Optional::Plain), NestingMode::Single, None)
        }
        (_, Some(nested)) => {
            let nesting = if nested.is_set { NestingMode::Set } else { NestingMode::List };
            (block(&nested.fields, &field.description, optional), nesting, nested.max)
        }
        (_, None) => return None,
    };
    Some(schema::NestedBlock {
        type_name: field.name.to_owned(),
        block: Some(inner),
        nesting: nesting.into(),
        min_items: matches!(field.role, Role::Required).into(),
        max_items: max.and_then(|max| max.try_into().ok()).unwrap_or(0),
    })
}

fn attribute(field: &Field, optional: Optional) -> schema::Attribute {
    let is_optional = matches!(field.role, Role::Optional(_) | Role::CreateOnly);
    schema::Attribute {
        name: field.name.to_owned(),
        r#type: type_bytes(&field.ty()),
        description: field.description.clone(),
        description_kind: pb::StringKind::Markdown.into(),
        required: matches!(field.role, Role::Required),
        optional: is_optional,
        computed: field.is_computed() || (is_optional && optional == Optional::Computed),
        // Terraform cannot hide one member of an attribute, so a secret member hides the whole.
        sensitive: field.holds_secret(),
        deprecated: field.deprecated,
    }
}

fn type_bytes(ty: &Type) -> Vec<u8> {
    ty.to_json().to_string().into_bytes()
}
