//! API Management services, in the shapes recorded by Azure Service Operator and Azure PowerShell.

mod addresses;
mod certificates;
pub mod children;
pub mod deleted;
mod document;
mod tier;

use base64::prelude::*;
use serde_json::{Value, json};

pub use self::addresses::subnets_of;
use self::tier::Tier;
use super::azure::Azure;
use super::json::{guid, overlay};
use super::operations::{Started, Style};
use super::reply::{Answer, Reply};
use super::{id, router};
use crate::Request;

pub const TYPE: &str = "Microsoft.ApiManagement/service";

pub fn etag() -> String {
    BASE64_STANDARD.encode(&guid()[..8])
}

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    if request.is_write() {
        require_idle(azure, &request.path)?;
    }
    match (request.method.as_str(), azure.require(&request.path)) {
        ("PUT", Err(_)) => create(azure, request),
        ("DELETE", Err(_)) => Ok(Reply::empty(204)),
        ("GET", live) => live.map(Reply::ok),
        ("PUT" | "PATCH", live) => update(azure, request, live?),
        ("DELETE", live) => Ok(delete(azure, request, live?)),
        _ => Err(router::unsupported(request)),
    }
}

/// Several public clients retry on this code.
fn require_idle(azure: &Azure, id: &str) -> Answer<()> {
    if azure.is_busy(id) {
        let message = "The API Service is transitioning at this time. Please try the request again later.";
        return Err(Reply::error(409, "ServiceLocked", message));
    }
    Ok(())
}

fn create(azure: &mut Azure, request: &Request) -> Answer {
    if azure.name_is_taken(&request.path) {
        return Err(Reply::error(409, "ServiceAlreadyExists", "An API Management service has this name already."));
    }
    let restored = deleted::restore(azure, request)?;
    let is_new = restored.is_none();
    let service = match restored {
        Some(service) => service,
        None => document::build(azure, request, &Value::Null)?,
    };
    let mut early = service.clone();
    let unfinished = json!({"provisioningState": "Activating", "targetProvisioningState": "Activating"});
    overlay(&mut early["properties"], &unfinished);
    for unknown_yet in ["publicIPAddresses", "privateIPAddresses", "customProperties"] {
        early["properties"][unknown_yet] = Value::Null;
    }
    azure.store(early.clone());
    let started = azure.begin(request, Style::Apim, move |azure, error| {
        if error.is_some() {
            let failed = json!({"provisioningState": "Failed", "targetProvisioningState": ""});
            return azure.edit(id::of(&service), |early| overlay(&mut early["properties"], &failed));
        }
        children::create(azure, &service, is_new);
        azure.store(service);
    });
    Ok(accepted(azure, &started, Reply::new(201, early)))
}

/// Recorded: until it ends, the body says `Succeeded` and shows the old values. Only the target state gives it away.
fn update(azure: &mut Azure, request: &Request, live: Value) -> Answer {
    let service = document::build(azure, request, &live)?;
    let mut stale = live.clone();
    stale["properties"]["targetProvisioningState"] = json!("Updating");
    azure.store(stale.clone());
    let started = azure.begin(request, Style::Apim, move |azure, error| {
        if error.is_some() {
            return azure.store(live);
        }
        let kept = subnets_of(&service);
        let left = subnets_of(&live).into_iter().filter(|subnet| !kept.contains(subnet));
        if azure.behaviour.apim_holds_left_subnet {
            azure.subnets.left_by.extend(left.map(|subnet| (subnet, id::key(id::of(&live)))));
        }
        children::create(azure, &service, false);
        azure.store(service);
    });
    // A 202 is recorded at 2021-08-01. At 2024-05-01 azurerm takes only 200 or 201 for a PUT, and works in Azure.
    let is_recent_put =
        request.method == "PUT" && request.parameter("api-version").is_some_and(|it| it.as_str() > "2024");
    Ok(accepted(azure, &started, Reply::new(if is_recent_put { 200 } else { 202 }, stale)))
}

/// Assumed: deleting a service frees its subnets at once.
fn delete(azure: &mut Azure, request: &Request, live: Value) -> Reply {
    azure.edit(&request.path, |service| service["properties"]["targetProvisioningState"] = json!("Deleting"));
    let started = azure.begin(request, Style::Apim, move |azure, error| match error {
        None => deleted::soft_delete(azure, &live),
        Some(_) => azure.store(live),
    });
    started.with_location(Reply::empty(202))
}

fn accepted(azure: &Azure, started: &Started, reply: Reply) -> Reply {
    if azure.behaviour.apim_polls_by_location_only { started.with_location(reply) } else { started.with_both(reply) }
}
