//! Azure Policy: `sim.assign("namespaces/*", Policy::set_tag("owner", "policy"))`.
//!
//! As documented, `modify` changes a request before the resource provider sees it, and `deployIfNotExists` follows a
//! create after a delay. Neither touches what exists already.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::azure::Azure;
use super::json::{members, or};
use super::network::private_endpoint;
use super::{Simulator, id, router};
use crate::Request;

/// The name of the zone group that a policy attaches.
pub const POLICY_ZONE_GROUP: &str = "deployedByPolicy";

#[derive(Clone, Debug)]
pub enum Policy {
    /// Adds the tag to a resource that is written without it.
    AddTag { name: String, value: String },
    /// Adds the tag, or replaces its value.
    SetTag { name: String, value: String },
    /// Sets this member of `properties` in each PUT, and in each PATCH that has `properties`.
    SetProperty { name: String, value: Value },
    /// Gives a private endpoint a group with this zone, if it has none this long after its create was sent.
    AttachZoneGroup { zone_id: String, after: Duration },
}

impl Policy {
    pub fn add_tag(name: &str, value: &str) -> Self {
        Self::AddTag { name: name.into(), value: value.into() }
    }

    pub fn set_tag(name: &str, value: &str) -> Self {
        Self::SetTag { name: name.into(), value: value.into() }
    }

    pub fn set_property(name: &str, value: impl Into<Value>) -> Self {
        Self::SetProperty { name: name.into(), value: value.into() }
    }

    pub fn attach_zone_group(zone_id: &str, after: Duration) -> Self {
        Self::AttachZoneGroup { zone_id: zone_id.into(), after }
    }
}

#[derive(Default)]
pub struct Policies {
    /// Each with its pattern. One that was removed leaves a gap.
    assigned: Vec<Option<(String, Policy)>>,
    /// By the endpoint's key.
    deployments: BTreeMap<String, Deployment>,
}

struct Deployment {
    assignment: usize,
    zone_id: String,
    due: Instant,
}

/// A policy in force. Dropping this leaves it in force.
pub struct Assignment {
    simulator: Simulator,
    index: usize,
}

impl Simulator {
    /// Applies the policy to everyone's writes to an ID that ends with `pattern`, as in [`Request::is`].
    pub fn assign(&self, pattern: &str, policy: Policy) -> Assignment {
        let assigned = &mut self.shared.lock().policies.assigned;
        assigned.push(Some((pattern.into(), policy)));
        Assignment { simulator: self.clone(), index: assigned.len() - 1 }
    }
}

impl Assignment {
    /// Ends the policy. What it has done stays.
    pub fn remove(&self) {
        let mut azure = self.simulator.shared.lock();
        deploy(&mut azure);
        azure.policies.assigned[self.index] = None;
        azure.policies.deployments.retain(|_, deployment| deployment.assignment != self.index);
    }
}

/// The request as the policies pass it on, if any applies to it.
pub fn evaluate(azure: &mut Azure, request: &Request) -> Option<Request> {
    let mut modified = None;
    let path = &request.path;
    for (assignment, assigned) in azure.policies.assigned.iter().enumerate() {
        let Some((_, policy)) = assigned.as_ref().filter(|(pattern, _)| request.is("PUT|PATCH", pattern)) else {
            continue;
        };
        let live = azure.objects.get(&id::key(path));
        let body = &mut modified.get_or_insert_with(|| request.clone()).body;
        match policy {
            Policy::AddTag { name, value } | Policy::SetTag { name, value } if path == id::top(path) => {
                // A PATCH without tags keeps those that are there.
                let kept = live.filter(|_| request.method == "PATCH").map_or(&Value::Null, |live| &live["tags"]);
                let mut tags = or(&body["tags"], kept.clone());
                let sent = members(&tags).map(|(sent, _)| sent.clone()).find(|sent| sent.eq_ignore_ascii_case(name));
                if sent.is_none() || matches!(policy, Policy::SetTag { .. }) {
                    tags[sent.as_ref().unwrap_or(name)] = json!(value);
                    body["tags"] = tags;
                }
            }
            Policy::SetProperty { name, value } if request.method == "PUT" || body["properties"].is_object() => {
                body["properties"][name] = value.clone();
            }
            Policy::AttachZoneGroup { zone_id, after } if live.is_none() && id::is_a(path, private_endpoint::TYPE) => {
                let deployment = Deployment { assignment, zone_id: zone_id.clone(), due: Instant::now() + *after };
                azure.policies.deployments.insert(id::key(path), deployment);
            }
            _ => {}
        }
    }
    modified
}

/// Makes the deployments that are due. One that finds its endpoint or subnet busy is tried again at the next call.
pub fn deploy(azure: &mut Azure) {
    for (endpoint, deployment) in std::mem::take(&mut azure.policies.deployments) {
        if Instant::now() < deployment.due || !attach(azure, &endpoint, &deployment.zone_id) {
            azure.policies.deployments.insert(endpoint, deployment);
        }
    }
}

/// Whether nothing is left to do.
fn attach(azure: &mut Azure, endpoint: &str, zone_id: &str) -> bool {
    let groups = format!("{endpoint}/privateDnsZoneGroups");
    if azure.find(endpoint).is_none() || !azure.children(&groups).is_empty() {
        return true;
    }
    let config = json!({"name": "policy", "properties": {"privateDnsZoneId": zone_id}});
    let body = json!({"properties": {"privateDnsZoneConfigs": [config]}});
    router::route_and_finish(azure, &Request::new("PUT", &format!("{groups}/{POLICY_ZONE_GROUP}"), body)).is_ok()
}
