//! How Terraform names an existing resource: by ID, or by identity.

use super::{Address, Resource, Suffix, TerraformId};
use crate::id::ResourceId;
use crate::value::{Diagnostic, Type, Value};

/// The attributes of the identity, outermost first. They equal azurerm's wherever it has an identity.
pub fn attributes(resource: &Resource) -> Vec<&'static str> {
    let mut names = vec!["subscription_id", "resource_group_name"];
    if let Address::InParent { identity, .. } = resource.host().address {
        names.push(identity);
    }
    names.push("name");
    if let Suffix::Joined { argument, .. } = resource.suffix() {
        names.push(argument);
    }
    names
}

pub fn ty(resource: &Resource) -> Type {
    Type::Object(attributes(resource).into_iter().map(|name| (name, Type::String)).collect())
}

/// The identity of a resource, once it has an ID.
pub fn of(resource: &Resource, state: &Value) -> Option<Value> {
    let id = resource.parse_id(state["id"].as_str()?)?;
    let joined = id.joined().to_owned();
    let ResourceId { subscription, group, names, .. } = id.object;
    let values = [subscription, group].into_iter().chain(names).chain([joined]).map(Value::from);
    Some(Value::object(attributes(resource).into_iter().zip(values)))
}

pub(crate) fn to_id(resource: &Resource, identity: &Value) -> Result<TerraformId, Diagnostic> {
    let mut values = attributes(resource).into_iter().map(|name| identity[name].text().to_owned());
    let (subscription, group) = (values.next().unwrap_or_default().to_lowercase(), values.next().unwrap_or_default());
    let names = values.take(resource.kind.levels.len()).collect();
    let object = ResourceId { kind: resource.kind, subscription, group, names };
    resource.id_in(&object.to_string(), identity).filter(|_| object.is_well_formed()).ok_or_else(|| {
        let names = attributes(resource).join("`, `");
        let detail =
            format!("`{names}` must make an ID of the form {}, so no name can have a `/`.", resource.id_pattern());
        Diagnostic::error("Invalid identity", detail)
    })
}

pub fn parse_id(resource: &Resource, text: &str) -> Result<TerraformId, Diagnostic> {
    resource.parse_id(text).ok_or_else(|| {
        let detail = format!("The ID must have the form {}\nIt is {text:?}.", resource.id_pattern());
        Diagnostic::error(format!("Not the ID of this kind of {}", resource.noun), detail)
    })
}
