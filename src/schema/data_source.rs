//! What there is to say about a data source.

use super::field::debug_assert_declared;
use super::{Field, Replace, Resource, timeouts};
use crate::value::Json;

pub struct DataSource {
    pub name: &'static str,
    pub description: &'static str,
    pub fields: Vec<Field>,
    pub lookup: Lookup,
}

pub enum Lookup {
    /// Reads a resource of this type.
    Resource(Box<Resource>),
    /// Searches a fixed document for the `id` that goes with `name`.
    Search {
        path: &'static str,
        api_version: &'static str,
        find: fn(&Json, &str) -> Option<String>,
        advice: &'static str,
    },
}

impl DataSource {
    /// `timeouts` is added to `fields`.
    pub fn new(name: &'static str, description: &'static str, lookup: Lookup, mut fields: Vec<Field>) -> Self {
        fields.push(timeouts::field(&["read"]));
        Self { name, description, fields, lookup }
    }

    /// Looks up a resource by its name and group, and reports the `shared` fields of the resource and `own` ones.
    pub fn of(resource: Resource, description: &'static str, shared: &[&str], own: impl Into<Vec<Field>>) -> Self {
        debug_assert_declared(&resource.fields, shared);
        let keys = resource.fields.iter().filter(|field| matches!(field.name, "name" | "resource_group_name"));
        let keys = keys.map(|key| Field { replace: Replace::Never, ..key.clone() });
        let shared = resource.fields.iter().filter(|field| field.name == "id" || shared.contains(&field.name));
        let fields = keys.chain(shared.map(|field| field.clone().computed())).chain(own.into()).collect();
        Self::new(resource.name, description, Lookup::Resource(Box::new(resource)), fields)
    }
}
