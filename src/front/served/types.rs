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

pub(crate) enum Kind {
    Resource(Served<Resource>),
    DataSource(Served<DataSource>),
    /// This azurerm has the type in a form that azfix does not know. azfix only says so when the type is validated.
    Unfit,
}

/// By whether each is a resource type, and by its name in azurerm.
pub(crate) struct ServedTypes(BTreeMap<(bool, String), Kind>);

impl ServedTypes {
    pub(crate) fn new(schema: &Schema, selection: &Selection) -> Self {
        let chosen = |name: &str| Some(format!("{PREFIX}{name}")).filter(|type_name| selection.has(type_name));
        let mut types = BTreeMap::new();
        for own in resources::all() {
            let Some(type_name) = chosen(own.name) else { continue };
            let Some(theirs) = schema.resource(&type_name) else { continue };
            let own_identity = identity::attributes(own).into_iter().map(str::to_owned).collect();
            let is_known = theirs.version <= own.schema_version
                && theirs.identity.as_ref().is_none_or(|identity| *identity == own_identity);
            let served = Served::new(own, &type_name, &own.fields, theirs).filter(|_| is_known);
            types.insert((true, type_name), served.map_or(Kind::Unfit, Kind::Resource));
        }
        for own in resources::data_sources() {
            let Some(type_name) = chosen(own.name) else { continue };
            let Some(theirs) = schema.data_source(&type_name) else { continue };
            let served = Served::new(own, &type_name, &own.fields, theirs);
            types.insert((false, type_name), served.map_or(Kind::Unfit, Kind::DataSource));
        }
        Self(types)
    }

    /// The type that a call is about, if azfix answers that call. Upgrading state, listing and generating configuration
    /// are left to azurerm for every type, since they follow from its schema.
    pub(crate) fn find(&self, method: &str, type_name: &str) -> Option<&Kind> {
        let is_resource = match method {
            "ValidateResourceTypeConfig" | "ImportResourceState" | "MoveResourceState" => true,
            "ReadResource" | "PlanResourceChange" | "ApplyResourceChange" => true,
            "ValidateDataSourceConfig" | "ReadDataSource" => false,
            _ => return None,
        };
        let kind = self.0.get(&(is_resource, type_name.to_owned()))?;
        (method.starts_with("Validate") || !matches!(kind, Kind::Unfit)).then_some(kind)
    }
}

impl<T> Served<T> {
    pub(super) fn new(own: &'static T, type_name: &str, fields: &[Field], theirs: TypeSchema) -> Option<Self> {
        let TypeSchema { ty, optional_and_computed, identity, .. } = theirs;
        let (shown, type_name) = (ty.filter(|ty| fits(fields, ty))?, type_name.to_owned());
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
        let is_warned_of = |name| matches!(types.find("ValidateResourceTypeConfig", name), Some(Kind::Unfit));
        assert_eq!(["azurerm_private_endpoint", "azurerm_api_management"].map(is_warned_of), [true, false]);
    }
}
