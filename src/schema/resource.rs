//! What there is to say about a resource beyond its fields. Behaviour that only one resource needs is not declared
//! here: it is that resource's extension.

use std::time::Duration;

use super::{
    Address, Change, Check, Field, Operation, Replace, Slice, SubResource, TerraformId, object_type, string, timeouts,
};
use crate::id::ResourceType;
use crate::value::{Diagnostics, Json, Type, Value};

const OPERATIONS: &[&str] = &["create", "read", "update", "delete"];

/// A check across the fields of a configuration, any of which may be unknown.
pub type Validator = fn(config: &Value, diagnostics: &mut Diagnostics);

#[derive(Clone)]
pub struct Resource {
    /// The type's name without `azfix_` or `azurerm_`.
    pub name: &'static str,
    /// What messages call one, such as "private endpoint".
    pub noun: &'static str,
    pub description: &'static str,
    /// azurerm's schema version, so that either provider opens the other's state.
    pub schema_version: i64,
    pub kind: ResourceType,
    pub api_version: &'static str,
    pub address: Address,
    /// The default time for a create, an update or a delete.
    pub timeout: Duration,
    pub fields: Vec<Field>,
    pub sub_resources: Vec<SubResource>,
    /// What every create sends, whatever the configuration.
    pub fixed_body: Json,
    pub update: Update,
    /// The paths that only Azure sets, in the object and in its children. No update repeats them. `*` is any item of
    /// an array or of a map.
    pub read_only: &'static [&'static str],
    /// The ways to write tags alone, in the order to try them. Empty if the resource has no tags.
    pub tag_routes: &'static [TagRoute],
    /// What this type demands of a tag's name beyond Azure's general rules. It silently drops any other tag.
    pub tag_names: Option<Check>,
    pub validators: Vec<Validator>,
    /// Warnings and refusals that depend on the prior state. The prior state of a new resource is null.
    pub plan_checks: Vec<fn(&Change, &mut Diagnostics)>,
    /// Whether recordings show its list, or its parent, with the very JSON of a GET, so that refreshes can share one.
    pub is_listed_alike: bool,
    /// A computed attribute that little depends on. Terraform applies only what shows a diff, so this one is planned as
    /// unknown while an earlier apply has left work that no argument stands for.
    pub unfinished_marker: Option<&'static str>,
    /// Whether a replacement loses data or is a destructive write to a live host. azfix makes none on a doubt.
    pub is_costly: bool,
    /// What a create makes first, if that is not the planned value: a namespace is closed until its firewall is in
    /// place. Once Azure shows that value, the create goes on as an update to the planned one.
    pub created_as: fn(planned: &Value) -> Value,
    /// The names of the tasks that end a create, such as deleting a new service's samples.
    pub create_tasks: fn(planned: &Value) -> Vec<&'static str>,
}

/// How an existing object is changed. Either way the body starts from a GET, so what azfix does not model survives.
#[derive(Clone, Copy)]
pub enum Update {
    /// A merge PATCH of the members, and of the members of `properties`, that change. Each is sent whole, and the paths
    /// in `together` are all sent if one of them is.
    Patch { together: &'static [&'static str] },
    /// PUT the whole object, less these paths, which Azure works out anew.
    Put { without: &'static [&'static str] },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum TagRoute {
    #[display("The Tags API")]
    TagsApi,
    #[display("A PATCH of the tags")]
    Patch,
    #[display("A PUT of the unchanged resource")]
    Put,
}

impl Resource {
    /// A resource in a resource group with nothing special about it. `id` and `timeouts` are added to `fields`.
    pub fn new(kind: ResourceType, api_version: &'static str, update: Update, fields: Vec<Field>) -> Self {
        let timeouts = timeouts::field(OPERATIONS);
        Self {
            name: "",
            noun: "",
            description: "",
            schema_version: 0,
            kind,
            api_version,
            address: Address::InGroup,
            timeout: Duration::from_secs(30 * 60),
            fields: fields.into_iter().chain([id_field(), timeouts]).collect(),
            sub_resources: Vec::new(),
            fixed_body: serde_json::json!({}),
            update,
            read_only: &[],
            tag_routes: &[],
            tag_names: None,
            validators: Vec::new(),
            plan_checks: Vec::new(),
            is_listed_alike: false,
            unfinished_marker: None,
            is_costly: false,
            created_as: Value::clone,
            create_tasks: |_| Vec::new(),
        }
    }

    /// A resource that is a slice of its host's object. Its host's argument, `id` and `timeouts` are added to `fields`.
    pub fn slice_of(slice: Slice, fields: Vec<Field>) -> Self {
        let Resource { kind, api_version, update, timeout, noun, .. } = slice.host;
        let host = string(slice.host_argument, format!("The {noun}."))
            .required()
            .from_id(|id| id.object.to_string())
            .id_of(kind)
            .requires_replace();
        let has_update = fields.iter().any(|field| !matches!(field.replace, Replace::Always));
        let operations: &[_] = if has_update { OPERATIONS } else { &["create", "read", "delete"] };
        let fields = [host].into_iter().chain(fields).chain([id_field(), timeouts::field(operations)]).collect();
        Self {
            address: Address::Slice(slice.into()),
            timeout,
            fields,
            is_costly: true,
            ..Self::new(kind, api_version, update, Vec::new())
        }
    }

    pub fn ty(&self) -> Type {
        object_type(&self.fields)
    }

    /// The time that this value of the resource allows for an operation.
    pub fn time_allowed(&self, value: &Value, operation: Operation) -> Duration {
        timeouts::allowed(value, operation, if operation == Operation::Read { timeouts::READ } else { self.timeout })
    }

    /// The block that is written to this sub-resource.
    pub fn block_in(&self, sub_resource: &SubResource) -> Option<&Field> {
        self.fields.iter().find(|field| field.sub_resource == Some(sub_resource.name) && !field.is_computed())
    }

    pub fn has_tags(&self) -> bool {
        !self.tag_routes.is_empty()
    }
}

fn id_field() -> Field {
    string("id", "The resource's ID in Azure.").from_id(TerraformId::to_string).ignore_case().computed()
}
