//! Fields that several resources have.

use serde_json::json;

use crate::id::ResourceType;
use crate::schema::{Check, Equivalence, Field, Lens, Omitted, Role, check, map, string};
use crate::value::Json;

pub(super) const SUBNET: ResourceType = network(&["virtualNetworks", "subnets"]);

pub(super) const fn network(levels: &'static [&'static str]) -> ResourceType {
    ResourceType { namespace: "Microsoft.Network", levels }
}

pub(super) fn name(check: Check) -> Field {
    string("name", "The name.")
        .required()
        .from_id(|id| id.object.name().to_owned())
        .ignore_case()
        .requires_replace()
        .check(check)
}

pub(super) fn resource_group_name() -> Field {
    let is_valid = |name: &str| {
        (1..=90).contains(&name.chars().count())
            && !name.ends_with('.')
            && name.chars().all(|c| c.is_alphanumeric() || "-_.()".contains(c))
    };
    string("resource_group_name", "The resource group.")
        .required()
        .quotable()
        .from_id(|id| id.object.group.clone())
        .ignore_case()
        .requires_replace()
        .check(check::string("1 to 90 letters, digits and `-_.()`, not ending in `.`", is_valid))
}

pub(super) fn location() -> Field {
    region("location", "The region.", "location").required().requires_replace()
}

/// A region, by its name or its display name.
pub(super) fn region(name: &'static str, description: &str, path: &str) -> Field {
    string(name, description)
        .at(Lens::from(path).convert(short_name, short_name))
        .quotable()
        .equivalence(Equivalence::Words)
        .check(check::matches("a region such as `westeurope` or `West Europe`", r" *[A-Za-z][A-Za-z0-9 ()-]*"))
}

/// `westeurope` for `West Europe`.
pub(super) fn short_name(place: Json) -> Json {
    place.as_str().map_or(place.clone(), |name| json!(name.to_lowercase().replace(' ', "")))
}

/// Every tag that Azure has, for a data source.
pub(super) fn computed_tags() -> Field {
    map("tags", "The tags.").at("tags").computed()
}

/// An object that a block stands for without a member of its own in Azure: the enclosing one, or the part.
pub(super) fn whole() -> Lens {
    Lens::new(Json::clone, |object, value| *object = value)
}

/// Makes a data source's attribute an argument, as azurerm has it. A value given there is ignored.
pub(super) fn also_optional(field: Field) -> Field {
    Field {
        role: Role::Optional(Omitted::Kept),
        description: format!("{} A configured value is ignored.", field.description),
        ..field
    }
}
