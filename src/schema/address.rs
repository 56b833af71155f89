//! Where a resource is in Azure, and what Terraform calls it.

use derive_more::Display;

use super::Resource;
use crate::id::{ResourceId, ResourceType};
use crate::value::{Json, Value};

/// How a configuration says where the resource is.
#[derive(Clone)]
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
    /// By the ID of another resource, of whose object it is a part.
    Slice(Box<Slice>),
}

/// A resource with no object of its own. Its fields lie in its host's JSON, and its create and delete are updates of
/// the host.
#[derive(Clone)]
pub struct Slice {
    pub host: Resource,
    /// The argument that holds the host's ID.
    pub host_argument: &'static str,
    pub suffix: Suffix,
    /// Whether the host's JSON has the slice.
    pub exists: fn(host: &Json, id: &TerraformId) -> bool,
    /// Whether a value of the slice only changes what every host has, as a custom domain with just the built-in name.
    pub is_built_in: fn(&Value) -> bool,
    pub check_host: Option<HostCheck>,
    pub deletion: Deletion,
}

/// Says why the host is not ready for the planned slice. It is asked before a write, since a plan has no host to ask.
type HostCheck = fn(host: &Json, planned: &Value) -> Result<(), String>;

#[derive(Clone, Copy)]
pub enum Deletion {
    /// Takes the slice out of the host's JSON.
    Removes(fn(host: &mut Json, id: &TerraformId)),
    /// Azure cannot undo the slice, so it only leaves state, with this as the warning.
    Impossible(&'static str),
}

/// What follows the host's ID in a slice's.
#[derive(Clone, Copy)]
pub enum Suffix {
    /// Always this, which may be nothing.
    Fixed(&'static str),
    /// `|` and the ID that an argument holds.
    Joined { argument: &'static str, kind: ResourceType },
}

/// The `id` in state: an ARM object and, for a slice, which part of it.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
#[display("{object}{suffix}")]
pub struct TerraformId {
    pub object: ResourceId,
    suffix: String,
}

impl TerraformId {
    /// The ID after the `|` of a [`Suffix::Joined`].
    pub fn joined(&self) -> &str {
        self.suffix.strip_prefix('|').unwrap_or_default()
    }
}

impl From<ResourceId> for TerraformId {
    fn from(object: ResourceId) -> Self {
        Self { object, suffix: String::new() }
    }
}

impl Resource {
    pub fn slice(&self) -> Option<&Slice> {
        if let Address::Slice(slice) = &self.address { Some(slice) } else { None }
    }

    /// The resource whose object this one is written to: a slice's host, or else itself.
    pub fn host(&self) -> &Resource {
        self.slice().map_or(self, |slice| &slice.host)
    }

    pub fn suffix(&self) -> Suffix {
        self.slice().map_or(Suffix::Fixed(""), |slice| slice.suffix)
    }

    /// Parses an ID in any letter case.
    pub fn parse_id(&self, text: &str) -> Option<TerraformId> {
        let (object, suffix) = match self.suffix() {
            Suffix::Fixed(suffix) => {
                let (object, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
                end.eq_ignore_ascii_case(suffix).then(|| (object, suffix.to_owned()))?
            }
            Suffix::Joined { kind, .. } => {
                let (object, joined) = text.split_once('|')?;
                (object, format!("|{}", kind.parse(joined)?))
            }
        };
        Some(TerraformId { object: self.kind.parse(object)?, suffix })
    }

    /// The form of an ID, for messages.
    pub fn id_pattern(&self) -> String {
        match self.suffix() {
            Suffix::Fixed(suffix) => self.kind.pattern() + suffix,
            Suffix::Joined { kind, .. } => format!("{}|{}", self.kind.pattern(), kind.pattern()),
        }
    }

    /// The ID that a configuration describes.
    pub fn id_for(&self, subscription: &str, config: &Value) -> Option<TerraformId> {
        let mut object = match &self.address {
            Address::InGroup => ResourceId {
                kind: self.kind,
                subscription: subscription.to_lowercase(),
                group: config["resource_group_name"].as_str()?.to_owned(),
                names: Vec::new(),
            },
            Address::InParent { argument, .. } => {
                ResourceId { kind: self.kind, ..self.kind.outermost().parse(config[*argument].as_str()?)? }
            }
            Address::Slice(slice) => return self.id_in(config[slice.host_argument].as_str()?, config),
        };
        object.names.push(config["name"].as_str()?.to_owned());
        object.is_well_formed().then(|| object.into())
    }

    /// The ID of the resource in `object`. A joined ID comes from `arguments`.
    pub fn id_in(&self, object: &str, arguments: &Value) -> Option<TerraformId> {
        self.parse_id(&match self.suffix() {
            Suffix::Fixed(suffix) => format!("{object}{suffix}"),
            Suffix::Joined { argument, .. } => format!("{object}|{}", arguments[argument].as_str()?),
        })
    }
}
