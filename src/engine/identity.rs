//! How Terraform names an existing resource, by ID or by identity, and the start of an import.

use super::Engine;
use super::job::Job;
use crate::id::ResourceId;
use crate::schema::{Address, Field, Resource, lens};
use crate::value::{Diagnostic, Type, Value};

/// The attributes of the identity, outermost first. They equal azurerm's wherever it has an identity.
pub fn attributes(resource: &Resource) -> Vec<&'static str> {
    match resource.address {
        Address::InGroup => vec!["subscription_id", "resource_group_name", "name"],
        Address::InParent { identity, .. } => vec!["subscription_id", "resource_group_name", identity, "name"],
    }
}

pub fn ty(resource: &Resource) -> Type {
    Type::Object(attributes(resource).into_iter().map(|name| (name, Type::String)).collect())
}

/// The identity of a resource, once it has an ID.
pub fn of(resource: &Resource, state: &Value) -> Option<Value> {
    let id = resource.kind.parse(state["id"].as_str()?)?;
    let values = [id.subscription, id.group].into_iter().chain(id.names).map(Value::from);
    Some(Value::object(attributes(resource).into_iter().zip(values)))
}

pub fn to_id(resource: &Resource, identity: &Value) -> Result<ResourceId, Diagnostic> {
    let mut values = attributes(resource).into_iter().map(|name| identity[name].text().to_owned());
    let (subscription, group) = (values.next().unwrap_or_default().to_lowercase(), values.next().unwrap_or_default());
    let id = ResourceId { kind: resource.kind, subscription, group, names: values.collect() };
    let detail = || format!("Each of `{}` must be a name without `/`.", attributes(resource).join("`, `"));
    if id.is_well_formed() { Ok(id) } else { Err(Diagnostic::error("Invalid identity", detail())) }
}

pub fn parse_id(resource: &Resource, text: &str) -> Result<ResourceId, Diagnostic> {
    resource.kind.parse(text).ok_or_else(|| {
        let detail = format!("The ID must have the form {}\nIt is {text:?}.", resource.kind.pattern());
        Diagnostic::error(format!("Not the ID of this kind of {}", resource.noun), detail)
    })
}

/// State that holds only an ID, for a read to fill in.
pub(super) fn stub(resource: &Resource, id: &ResourceId) -> Value {
    let empty = |field: &Field| if field.as_block().is_some() { field.default.clone() } else { Value::Null };
    let mut state = Value::object(resource.fields.iter().map(|field| (field.name, empty(field))));
    state.set("id", id.to_string());
    state
}

impl Engine {
    /// The state that an import starts from. Its ID has Azure's spelling, whatever letter case the user typed.
    pub async fn import(&self, resource: &Resource, typed: ResourceId) -> Result<Value, Diagnostic> {
        let job = Job::new(self, resource, typed, "read", &Value::Null);
        let found =
            job.bounded(async { Ok(job.arm.find(&job.get()).await?) }).await.map_err(|failure| job.error(&failure))?;
        let Some(mut id) = found.and_then(|body| resource.kind.parse(lens::text(&body, "id"))) else {
            return Ok(stub(resource, &job.id));
        };
        // Some resource providers return the group in lower case, and then a spelling in mixed case knows better.
        let has_upper_case = |name: &str| name != name.to_lowercase();
        if !has_upper_case(&id.group) && job.id.group != job.id.group.to_uppercase() {
            id.group.clone_from(&job.id.group);
        }
        Ok(stub(resource, &id))
    }
}
