//! Which types azfix serves in front of this azurerm.

use std::collections::{BTreeMap, BTreeSet};

use crate::front::azurerm::{Schema, TypeSchema};
use crate::front::selection::Selection;
use crate::resources;
use crate::schema::identity;
use crate::schema::{DataSource, Field, Resource, Role};
use crate::value::Type;

const PREFIX: &str = "azurerm_";

/// One of azfix's declarations, and the schema that the CLI knows it by.
pub struct Served<T: 'static> {
    pub own: &'static T,
    pub type_name: String,
    /// The type of its values in azurerm.
    pub shown: Type,
    pub optional_and_computed: BTreeSet<String>,
    pub has_identity: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind<'a> {
    Resource(&'a Served<Resource>),
    DataSource(&'a Served<DataSource>),
}

/// By their names without the prefix.
#[derive(Default)]
pub(crate) struct ServedTypes {
    resources: BTreeMap<&'static str, Served<Resource>>,
    data_sources: BTreeMap<&'static str, Served<DataSource>>,
    /// Those that this azurerm has in a form that azfix does not know, each with the method that validates it.
    unfit: Vec<(&'static str, &'static str)>,
}

impl ServedTypes {
    pub(crate) fn new(schema: &Schema, selection: &Selection) -> Self {
        let is_wanted = |name: &str| selection.has(&format!("{PREFIX}{name}"));
        let mut types = Self::default();
        for own in resources::all().iter().filter(|own| is_wanted(own.name)) {
            let Some(theirs) = schema.resource(&format!("{PREFIX}{}", own.name)) else { continue };
            let own_identity = identity::attributes(own).into_iter().map(str::to_owned).collect();
            let is_known = theirs.version <= own.schema_version
                && theirs.identity.as_ref().is_none_or(|identity| *identity == own_identity);
            match Served::new(own, own.name, &own.fields, theirs).filter(|_| is_known) {
                Some(served) => drop(types.resources.insert(own.name, served)),
                None => types.unfit.push(("ValidateResourceTypeConfig", own.name)),
            }
        }
        for own in resources::data_sources().iter().filter(|own| is_wanted(own.name)) {
            let Some(theirs) = schema.data_source(&format!("{PREFIX}{}", own.name)) else { continue };
            match Served::new(own, own.name, &own.fields, theirs) {
                Some(served) => drop(types.data_sources.insert(own.name, served)),
                None => types.unfit.push(("ValidateDataSourceConfig", own.name)),
            }
        }
        types
    }

    /// The type that a call is about, if azfix answers that call. Upgrading state, listing and generating configuration
    /// are left to azurerm for every type, since they follow from its schema.
    pub(crate) fn find(&self, method: &str, type_name: &str) -> Option<Kind<'_>> {
        let name = type_name.strip_prefix(PREFIX)?;
        match method {
            "ValidateResourceTypeConfig"
            | "ReadResource"
            | "PlanResourceChange"
            | "ApplyResourceChange"
            | "ImportResourceState"
            | "MoveResourceState" => self.resources.get(name).map(Kind::Resource),
            "ValidateDataSourceConfig" | "ReadDataSource" => self.data_sources.get(name).map(Kind::DataSource),
            _ => None,
        }
    }

    /// Whether this call validates a type that is left to azurerm because of its schema.
    pub(crate) fn is_unfit(&self, method: &str, type_name: &str) -> bool {
        type_name.strip_prefix(PREFIX).is_some_and(|name| self.unfit.contains(&(method, name)))
    }
}

impl<T> Served<T> {
    pub(super) fn new(own: &'static T, name: &str, fields: &[Field], theirs: TypeSchema) -> Option<Self> {
        let TypeSchema { ty, optional_and_computed, identity, .. } = theirs;
        let (shown, type_name) = (ty.filter(|ty| fits(fields, ty))?, format!("{PREFIX}{name}"));
        Some(Self { own, type_name, shown, optional_and_computed, has_identity: identity.is_some() })
    }
}

/// Whether azurerm's object has every required field, and gives each field that it has the same kind of value.
fn fits(fields: &[Field], theirs: &Type) -> bool {
    fields.iter().all(|field| match (theirs.attribute(field.name), field.nested()) {
        (None, _) => !matches!(field.role, Role::Required),
        (Some(Type::List(item) | Type::Set(item)), Some(nested)) => fits(&nested.fields, item),
        (Some(Type::Object(_)), None) => matches!(field.ty(), Type::Object(_)),
        (Some(Type::List(item) | Type::Set(item)), None) => field.ty().item() == Some(item),
        (Some(theirs), _) => *theirs == field.ty(),
    })
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use prost::Message;

    use super::*;
    use crate::server::schemas;

    /// In front of an azurerm that has azfix's own schema, and `version` of the private endpoint's.
    fn served(version: i64, selection: &Selection) -> ServedTypes {
        let mut reply = schemas::all();
        reply.resource_schemas.get_mut("azurerm_private_endpoint").unwrap().version = version;
        ServedTypes::new(&Schema { reply: reply.encode_to_vec().into(), identities: Bytes::new() }, selection)
    }

    #[test]
    fn a_name_is_served_only_in_its_own_name_space_and_calls() {
        let types = served(0, &Selection::default());
        assert!(types.find("ReadResource", "azurerm_private_endpoint").is_some());
        assert!(types.find("ReadDataSource", "azurerm_private_endpoint_connection").is_some());
        for method in ["ReadDataSource", "ListResource", "GenerateResourceConfig", "PlanAction", "SomethingNewer"] {
            assert!(types.find(method, "azurerm_private_endpoint").is_none(), "{method}");
        }
    }

    #[test]
    fn a_newer_schema_version_and_an_exception_each_leave_a_type_to_azurerm() {
        let types = served(1, &Selection::new(Vec::new(), vec!["api_management".into()]));
        assert!(types.find("ReadResource", "azurerm_private_endpoint").is_none());
        assert!(types.find("ReadResource", "azurerm_api_management").is_none());
        assert!(types.find("ReadDataSource", "azurerm_api_management").is_none());
        let is_warned_of = |name| types.is_unfit("ValidateResourceTypeConfig", name);
        assert_eq!(["azurerm_private_endpoint", "azurerm_api_management"].map(is_warned_of), [true, false]);
    }
}
