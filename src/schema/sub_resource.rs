//! What belongs to a resource and takes a request of its own.

use super::{Requirement, Update};

/// A child object, the resource's keys, or a resource that it links to.
#[derive(Clone, Copy)]
pub struct SubResource {
    /// What fields and messages call it.
    pub name: &'static str,
    /// Its path below the resource's ID, unless it is [`Access::Linked`].
    pub path: &'static str,
    pub api_version: &'static str,
    pub access: Access,
    pub requirement: Option<Requirement>,
}

impl SubResource {
    /// Whether it can be read without knowing anything of the resource but its ID.
    pub fn stands_alone(&self) -> bool {
        !self.is_linked() && self.requirement.is_none()
    }

    pub fn is_writable(&self) -> bool {
        matches!(self.access, Access::Setting(_) | Access::SingletonChild)
    }

    pub fn is_linked(&self) -> bool {
        matches!(self.access, Access::Linked)
    }
}

#[derive(Clone, Copy)]
pub enum Access {
    /// Another resource, whose ID the resource's JSON has at `path`. Only a write of the resource changes what is read
    /// there, so a refresh skips it while the resource's etag is unchanged.
    Linked,
    /// Read by POST, unless the provider keeps keys out of state.
    Secrets,
    /// A child that always exists.
    Setting(Update),
    /// A collection with room for one child, which the user names. Its JSON is the array of children, and the
    /// resource's extension writes it.
    SingletonChild,
}
