//! Everything that the simulated cloud remembers.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::entra::Token;
use super::faults::Fault;
use super::json::text;
use super::lag::Replicas;
use super::network::subnets::Subnets;
use super::operations::{Interference, Operation};
use super::policy::Policies;
use super::reply::{Answer, Reply};
use super::throttle::Bucket;
use super::{Behaviour, id};
use crate::Request;

#[derive(Default)]
pub struct Azure {
    /// Where the current request was sent, such as `https://127.0.0.1:PORT`.
    pub url: String,
    pub behaviour: Behaviour,
    /// Objects as a GET shows them, by [`id::key`].
    pub objects: BTreeMap<String, Value>,
    /// What belongs to an object but is not in its GET, such as keys. It goes when the object does.
    pub hidden: BTreeMap<String, Value>,
    pub operations: Vec<Operation>,
    /// What a fault wants done to the operation that the current request starts.
    pub interference: Interference,
    pub subnets: Subnets,
    pub tokens: BTreeMap<String, Token>,
    pub unregistered: BTreeSet<String>,
    pub reader_only: bool,
    pub reads: Bucket,
    pub faults: Vec<Fault>,
    pub replicas: Replicas,
    pub policies: Policies,
    pub log: Vec<Request>,
    pub public_addresses_given: u32,
}

impl Azure {
    pub fn find(&self, id: &str) -> Option<&Value> {
        self.objects.get(&id::key(id))
    }

    /// A copy of the object, or ARM's 404.
    pub fn require(&self, id: &str) -> Answer<Value> {
        self.find(id).cloned().ok_or_else(|| {
            let (kind, name, group) = (id::type_of(id), id::name(id), id::name(id::group(id)));
            let code = if self.find(id::top(id)).is_none() && id != id::top(id) {
                "ParentResourceNotFound"
            } else {
                "ResourceNotFound"
            };
            Reply::error(
                404,
                code,
                format!("The Resource '{kind}/{name}' under resource group '{group}' was not found."),
            )
        })
    }

    pub fn store(&mut self, object: Value) {
        self.objects.insert(id::key(id::of(&object)), object);
    }

    pub fn edit(&mut self, id: &str, change: impl FnOnce(&mut Value)) {
        if let Some(object) = self.objects.get_mut(&id::key(id)) {
            change(object);
        }
    }

    pub fn expire_tokens(&mut self) {
        self.tokens.values_mut().for_each(|token| token.expired = true);
    }

    pub fn set_state(&mut self, id: &str, state: &str) {
        self.edit(id, |object| object["properties"]["provisioningState"] = json!(state));
    }

    /// Removes the object and all that is under it.
    pub fn remove(&mut self, id: &str) {
        let key = id::key(id);
        let stays = |other: &String| !format!("{other}/").starts_with(&format!("{key}/"));
        self.objects.retain(|other, _| stays(other));
        self.hidden.retain(|other, _| stays(other));
        self.subnets.leases.retain(|_, owner| stays(owner));
        self.subnets.left_by.retain(|_, owner| stays(owner));
        super::network::private_endpoint::disconnect_from(self, id);
    }

    pub fn all(&self, resource_type: &str) -> impl Iterator<Item = &Value> {
        self.objects.iter().filter(move |(key, _)| id::is_a(key, resource_type)).map(|(_, object)| object)
    }

    /// The objects directly in a collection such as `{endpoint}/privateDnsZoneGroups`.
    pub fn children(&self, collection: &str) -> Vec<Value> {
        let prefix = format!("{}/", id::key(collection));
        let below = self.objects.range(prefix.clone()..).map_while(|(key, it)| Some((key.strip_prefix(&prefix)?, it)));
        below.filter(|(name, _)| !name.contains('/')).map(|(_, object)| object.clone()).collect()
    }

    /// Whether another object of the type has this name, which must be unique in the world.
    pub fn name_is_taken(&self, id: &str) -> bool {
        let is_rival = |other: &Value| !id::of(other).eq_ignore_ascii_case(id);
        self.all(&id::type_of(id))
            .any(|other| text(&other["name"]).eq_ignore_ascii_case(id::name(id)) && is_rival(other))
    }

    /// An ID that an object refers to, as a GET spells it.
    pub fn reference(&self, id: &str) -> String {
        if self.behaviour.references_in_other_case { id::with_group_as(id, str::to_uppercase) } else { id.into() }
    }

    /// An address from a range that RFC 2544 reserves for tests.
    pub fn new_public_address(&mut self) -> String {
        self.public_addresses_given += 1;
        format!("198.18.{}.{}", self.public_addresses_given / 250, self.public_addresses_given % 250 + 1)
    }
}
