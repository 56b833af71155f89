//! Virtual networks and subnets: who uses them, their addresses, and their being busy.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{items, or, overlay, remove, text, weak_etag};
use crate::simulator::operations::Style;
use crate::simulator::reply::{Answer, Reply, arm_error, nested_error, refuse_if};
use crate::simulator::{Simulator, apim, generic, id};

const SUBNET: &str = "Microsoft.Network/virtualNetworks/subnets";

/// Where a writer learns that its subnet is busy.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    /// 429 `RetryableError` over `ReferencedResourceNotProvisioned` (recorded by Azure Service Operator).
    OnRequest,
    /// 400 `ReferencedResourceNotProvisioned` (recorded there on a peering).
    OnRequestAs400,
    /// The write is accepted, and its operation fails with the pair of codes (azurerm#16182).
    InOperation,
}

/// For how long something else keeps a subnet `Updating`. A look is a GET of it, or a write that it turns away.
#[derive(Clone, Copy, Debug)]
pub enum Busy {
    /// Until [`Simulator::free_subnet`].
    UntilFreed,
    ForLooks(u32),
    /// For `looks`, and again each time that it has let `writes` through.
    Repeatedly {
        looks: u32,
        writes: u32,
    },
    /// For this long after each write that it lets through.
    AfterEachWrite(Duration),
}

struct Occupation {
    refusal: Refusal,
    busy: Busy,
    looks: u32,
    last_write: Option<Instant>,
}

impl Occupation {
    fn is_on(&self) -> bool {
        match self.busy {
            Busy::UntilFreed => true,
            Busy::ForLooks(looks) => self.looks < looks,
            Busy::Repeatedly { looks, writes } => self.looks % (looks + writes) < looks,
            Busy::AfterEachWrite(time) => self.last_write.is_some_and(|written| written.elapsed() < time),
        }
    }
}

/// All maps hold keys of IDs.
#[derive(Default)]
pub struct Subnets {
    occupations: BTreeMap<String, Occupation>,
    /// The owner of each address of each subnet.
    pub leases: BTreeMap<(String, Ipv4Addr), String>,
    /// The API Management service that has moved out of a subnet but still blocks it.
    pub left_by: BTreeMap<String, String>,
    /// The networks, and other parents, that take one write at a time.
    pub strict_parents: BTreeSet<String>,
}

impl Simulator {
    /// Keeps a subnet `Updating`, which turns away writes of its private endpoints and their zone groups.
    pub fn occupy_subnet(&self, id: &str, refusal: Refusal, busy: Busy) {
        self.shared
            .lock()
            .subnets
            .occupations
            .insert(id::key(id), Occupation { refusal, busy, looks: 0, last_write: None });
    }

    pub fn free_subnet(&self, id: &str) {
        self.shared.lock().subnets.occupations.remove(&id::key(id));
    }

    /// Lets the hours pass after which the subnets that API Management has left can be edited and deleted.
    pub fn free_left_subnets(&self) {
        self.shared.lock().subnets.left_by.clear();
    }
}

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let path = &request.path;
    match (request.method.as_str(), id::is_a(path, SUBNET), path == id::top(path)) {
        ("GET", true, _) if request.is("GET", "subnets/*") => {
            let mut subnet = azure.require(path)?;
            if let Some(occupation) = azure.subnets.occupations.get_mut(&id::key(path)).filter(|it| it.is_on()) {
                // A request without a query is a test's own, and is not a look.
                occupation.looks += u32::from(!request.query.is_empty());
                subnet["properties"]["provisioningState"] = json!("Updating");
            }
            Ok(Reply::ok(subnet))
        }
        ("PUT", true, _) => put_subnet(azure, request),
        ("GET", _, true) => {
            let mut network = azure.require(path)?;
            network["properties"]["subnets"] = azure.children(&format!("{path}/subnets")).into();
            Ok(Reply::ok(network))
        }
        ("PUT", _, true) => {
            let mut request = request.clone();
            for subnet in items(&remove(&mut request.body["properties"], "subnets")) {
                azure.store(stored_subnet(&format!("{path}/subnets/{}", text(&subnet["name"])), subnet, "Succeeded"));
            }
            Ok(generic::put(azure, &request))
        }
        ("DELETE", ..) => {
            let mut doomed = azure.children(&format!("{path}/subnets"));
            doomed.extend(azure.find(path).cloned());
            doomed.iter().try_for_each(|subnet| require_unused(azure, id::of(subnet), "InUseSubnetCannotBeDeleted"))?;
            Ok(generic::delete(azure, request))
        }
        _ => generic::serve(azure, request),
    }
}

fn put_subnet(azure: &mut Azure, request: &Request) -> Answer {
    let id = request.path.clone();
    azure.require(id::top(&id))?;
    super::require_idle(azure, &id)?;
    let subnet = stored_subnet(&id, &request.body, "Updating");
    refuse_if(range(&subnet).is_none(), "InvalidAddressPrefixFormat", "A subnet needs an IPv4 prefix in CIDR form.")?;
    let live = azure.find(&id).cloned();
    // azurerm#11211: a prefix that is in use cannot be edited.
    if live.as_ref().is_some_and(|live| range(live) != range(&subnet)) {
        require_unused(azure, &id, "InUseSubnetCannotBeUpdated")?;
    }
    azure.store(subnet.clone());
    let started = azure.begin(request, Style::Network, move |azure, error| {
        azure.set_state(&id, if error.is_some() { "Failed" } else { "Succeeded" });
    });
    Ok(started.with_status_url(Reply::new(if live.is_some() { 200 } else { 201 }, subnet)))
}

fn stored_subnet(id: &str, sent: &Value, state: &str) -> Value {
    let mut properties = json!({
        "delegations": [], "privateEndpointNetworkPolicies": "Disabled", "privateLinkServiceNetworkPolicies": "Enabled",
    });
    overlay(&mut properties, &sent["properties"]);
    properties["provisioningState"] = json!(state);
    json!({"id": id, "name": id::name(id), "type": SUBNET, "etag": weak_etag(), "properties": properties})
}

fn require_unused(azure: &Azure, subnet: &str, code: &str) -> Answer<()> {
    let key = id::key(subnet);
    let endpoint = azure
        .all(super::private_endpoint::TYPE)
        .find(|endpoint| id::key(id::of(&endpoint["properties"]["subnet"])) == key);
    let service = azure.all(apim::TYPE).find(|service| apim::subnets_of(service).contains(&key));
    match endpoint.or(service).map(id::of).or(azure.subnets.left_by.get(&key).map(String::as_str)) {
        Some(user) => Err(Reply::error(400, code, format!("Subnet {} is in use by {user}.", id::name(subnet)))),
        None => Ok(()),
    }
}

/// Turns the write away if its subnet is busy, or dooms the operation that it is about to start.
pub fn admit(azure: &mut Azure, subnet: &str, writer: &str) -> Answer<()> {
    azure.look_at_exactly(subnet);
    // Reported by cloud-provider-azure: a failed subnet gives the same codes as a busy one, and says "Failed".
    let has_failed = azure.find(subnet).is_some_and(|it| it["properties"]["provisioningState"] == "Failed");
    let state = if has_failed { "Failed" } else { "Updating" };
    let mut refusal = (has_failed || azure.is_busy(subnet)).then_some(Refusal::OnRequest);
    if let Some(occupation) = azure.subnets.occupations.get_mut(&id::key(subnet)) {
        refusal = occupation.is_on().then_some(occupation.refusal).or(refusal);
        occupation.looks += 1;
        if refusal.is_none() {
            occupation.last_write = Some(Instant::now());
        }
    }
    let cause = "ReferencedResourceNotProvisioned";
    let message = format!(
        "Cannot proceed with operation because resource {subnet} used by resource {writer} is not in Succeeded state. \
         Resource is in {state} state and the last operation that updated/is updating the resource is \
         PutSubnetOperation."
    );
    match refusal {
        Some(Refusal::OnRequest) => return Err(Reply::new(429, nested_error("RetryableError", cause, &message))),
        Some(Refusal::OnRequestAs400) => return Err(Reply::new(400, arm_error(cause, &message))),
        Some(Refusal::InOperation) => azure.interference.error = Some(nested_error("RetryableError", cause, &message)),
        None => {}
    }
    Ok(())
}

/// The addresses that can be given out: Azure keeps the first four and the last.
fn range(subnet: &Value) -> Option<std::ops::Range<u32>> {
    let prefix = or(&subnet["properties"]["addressPrefix"], subnet["properties"]["addressPrefixes"][0].clone());
    let (address, length) = text(&prefix).split_once('/')?;
    let first = u32::from(address.parse::<Ipv4Addr>().ok()?);
    Some(first.checked_add(4)?..first | u32::MAX.checked_shr(length.parse().ok()?)?)
}

/// Gives `owner` the address that it asks for, or else the lowest free one.
pub fn lease(azure: &mut Azure, subnet: &str, owner: &str, wanted: Option<&str>) -> Answer<String> {
    let mut range = azure.find(subnet).and_then(range).ok_or_else(|| super::invalid_reference(subnet, owner))?;
    let holder = |address: u32| azure.subnets.leases.get(&(id::key(subnet), address.into()));
    let address = match wanted {
        Some(wanted) => {
            let address = wanted.parse::<Ipv4Addr>().map_or(0, u32::from);
            let message = format!("The address {wanted} is not in the range of subnet {subnet}.");
            refuse_if(!range.contains(&address), "PrivateIPAddressNotInSubnet", message)?;
            let taken = holder(address).is_some_and(|holder| *holder != id::key(owner));
            refuse_if(taken, "PrivateIPAddressInUse", format!("The address {wanted} is already in use."))?;
            address
        }
        None => range
            .find(|address| holder(*address).is_none())
            .ok_or_else(|| Reply::error(400, "SubnetIsFull", format!("Subnet {subnet} has no free address.")))?,
    };
    azure.subnets.leases.insert((id::key(subnet), address.into()), id::key(owner));
    Ok(Ipv4Addr::from(address).to_string())
}
