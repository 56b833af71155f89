//! What there is to say about a resource or a data source beyond its fields. Only the engine acts on it.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::field::debug_assert_declared;
use super::{Change, Check, Field, Requirement, object_type, string, timeouts};
use crate::id::{ResourceId, ResourceType};
use crate::value::{Diagnostics, Json, Type, Value};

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
    /// The ways to write tags alone, in the order to try them. Empty if the resource has no tags.
    pub tag_routes: &'static [TagRoute],
    /// What this type demands of a tag's name beyond Azure's general rules.
    pub tag_names: Option<Check>,
    pub validators: Vec<Validator>,
    /// Warnings and refusals that depend on the prior state. The prior state of a new resource is null.
    pub plan_checks: Vec<fn(&Change, &mut Diagnostics)>,
    /// Writers that give the same text here go one at a time.
    pub queue: Option<fn(&ResourceId, &Value) -> String>,
    /// The argument that holds the ID of a subnet which may be busy.
    pub subnet: Option<&'static str>,
    pub exclusive: Option<Exclusive>,
    pub zone_default: Option<ZoneDefault>,
    pub awaited: Option<Awaited>,
    pub soft_delete: Option<SoftDelete>,
    pub samples: &'static [Samples],
}

/// How a configuration says where the resource is.
#[derive(Clone, Copy)]
pub enum Address {
    /// By `resource_group_name` and `name`, in the provider's subscription.
    InGroup,
    /// By `name` and the ID of a parent, whose JSON lists its children.
    InParent {
        /// The argument that holds the parent's ID.
        argument: &'static str,
        /// What the identity calls the parent's name.
        identity: &'static str,
        /// Where the parent's JSON has the children.
        children: &'static str,
    },
}

/// How an existing object is changed. Either way the body starts from a GET, so what azfix does not model survives.
#[derive(Clone, Copy)]
pub enum Update {
    Patch(Patch),
    /// PUT the whole object, less these paths, which Azure fills in itself.
    Put {
        without: &'static [&'static str],
    },
}

/// A merge PATCH of the members, and of the members of `properties`, that change. Each is sent whole.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    /// Paths that are all sent if one of them is.
    pub together: &'static [&'static str],
    /// An error code, and the path whose live value to add to the body when Azure answers with it.
    pub echo_on: Option<(&'static str, &'static str)>,
    /// A map of settings that a PATCH which leaves it out is only assumed to keep. It is checked, and put back.
    pub guarded: Option<&'static str>,
    /// Set if the provider block can allow a PUT for what the PATCH does not store. It tells the user how.
    pub put_fallback: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagRoute {
    /// `Microsoft.Resources/tags`.
    TagsApi,
    /// A PATCH of `{tags}` on the resource.
    Patch,
    /// A GET, then a PUT of the same body with other tags.
    Put,
}

/// JSON that belongs to the resource and takes a request of its own: a child object, its keys, a linked resource.
#[derive(Clone, Copy)]
pub struct SubResource {
    /// What fields and messages call it.
    pub name: &'static str,
    pub place: Place,
    pub api_version: &'static str,
    pub access: Access,
    pub requirement: Option<Requirement>,
}

impl SubResource {
    /// Whether it can be read without knowing anything of the resource but its ID.
    pub fn stands_alone(&self) -> bool {
        !self.is_linked() && self.requirement.is_none()
    }

    pub fn is_linked(&self) -> bool {
        matches!(self.place, Place::LinkedAt(_))
    }

    /// Why a block cannot be applied to a slot that holds someone else's child. It continues the block's name.
    pub fn occupied(sub_resource: &str, occupant: &str) -> String {
        format!(
            "cannot be applied: the {sub_resource} {occupant:?} is already there, perhaps from Azure Policy, and Azure allows only \
             one. azfix leaves alone what it did not create. Remove the block, declare {occupant:?} exactly as it \
             is, or delete it in Azure."
        )
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    /// At this path below the resource's ID.
    Below(&'static str),
    /// At the ID that the resource's JSON has at this path. Only a write of the resource changes what is read there, so
    /// a refresh skips it while the resource's etag is unchanged.
    LinkedAt(&'static str),
}

impl Place {
    pub fn path(self) -> &'static str {
        let (Self::Below(path) | Self::LinkedAt(path)) = self;
        path
    }
}

#[derive(Clone, Copy)]
pub enum Access {
    /// Read by GET.
    Read,
    /// Read by POST, unless the provider keeps keys out of state.
    Secrets,
    /// A child that always exists.
    Setting(Update),
    /// A collection with room for one child, which the user names. Its JSON is the array of children.
    SingletonChild,
}

/// A number that no two children of one parent may share, so that two can swap only by way of a third value.
#[derive(Clone)]
pub struct Exclusive {
    pub argument: &'static str,
    /// Where a child's JSON has it.
    pub path: &'static str,
    pub range: RangeInclusive<i64>,
}

/// A flag that create sets where the region has availability zones, if the configuration is silent about it.
#[derive(Clone, Copy)]
pub struct ZoneDefault {
    pub path: &'static str,
    pub applies: fn(&Value) -> bool,
}

/// A child that someone else attaches, and that create waits for if `argument` is true.
#[derive(Clone, Copy)]
pub struct Awaited {
    pub argument: &'static str,
    pub sub_resource: &'static str,
}

/// Where a deleted resource lingers and holds its name: `.../locations/REGION/{collection}/NAME`.
#[derive(Clone, Copy)]
pub struct SoftDelete {
    pub collection: &'static str,
    pub api_version: &'static str,
    /// The body of the PUT that restores it, from the body that would have created it.
    pub restore: fn(&Json) -> Json,
}

/// A collection that Azure fills with samples, which are deleted from a new resource.
#[derive(Clone, Copy)]
pub struct Samples {
    pub collection: &'static str,
    pub api_version: &'static str,
    /// The query flag that deletes what depends on a sample.
    pub cascade: &'static str,
}

impl Resource {
    /// A resource in a resource group with nothing special about it. `id` and `timeouts` are added to `fields`.
    pub fn new(kind: ResourceType, api_version: &'static str, update: Update, fields: Vec<Field>) -> Self {
        let timeouts = timeouts::field(&["create", "read", "update", "delete"]);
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
            tag_routes: &[],
            tag_names: None,
            validators: Vec::new(),
            plan_checks: Vec::new(),
            queue: None,
            subnet: None,
            exclusive: None,
            zone_default: None,
            awaited: None,
            soft_delete: None,
            samples: &[],
        }
    }

    pub fn ty(&self) -> Type {
        object_type(&self.fields)
    }

    pub fn has_tags(&self) -> bool {
        !self.tag_routes.is_empty()
    }

    /// The ID that a configuration describes.
    pub fn id_for(&self, subscription: &str, config: &Value) -> Option<ResourceId> {
        let mut id = match self.address {
            Address::InGroup => ResourceId {
                kind: self.kind,
                subscription: subscription.to_lowercase(),
                group: config["resource_group_name"].as_str()?.to_owned(),
                names: Vec::new(),
            },
            Address::InParent { argument, .. } => {
                ResourceId { kind: self.kind, ..self.kind.outermost().parse(config[argument].as_str()?)? }
            }
        };
        id.names.push(config["name"].as_str()?.to_owned());
        id.is_well_formed().then_some(id)
    }
}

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
        let keys = keys.map(|key| Field { replace: super::Replace::Never, ..key.clone() });
        let shared = resource.fields.iter().filter(|field| field.name == "id" || shared.contains(&field.name));
        let fields = keys.chain(shared.map(|field| field.clone().computed())).chain(own.into()).collect();
        Self::new(resource.name, description, Lookup::Resource(Box::new(resource)), fields)
    }
}

fn id_field() -> Field {
    string("id", "The resource's ID in Azure.").from_id(ResourceId::to_string).ignore_case().computed()
}
