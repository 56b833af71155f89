//! Traffic Manager profiles.

use serde_json::{Value, json};

use super::{bad_request_if, bare_error, deleted, endpoint};
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{items, members, or, overlay, remove, same, text};
use crate::simulator::reply::{Answer, Reply};
use crate::simulator::{Behaviour, id, router, tags};

pub const TYPE: &str = "Microsoft.Network/trafficManagerProfiles";

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    match request.method.as_str() {
        "GET" => azure.require(&request.path).map(Reply::ok),
        "PUT" => put(azure, request),
        "PATCH" => patch(azure, request),
        "DELETE" if azure.find(&request.path).is_none() => Ok(Reply::empty(204)),
        "DELETE" => {
            let nests = |it: &Value| text(&it["properties"]["targetResourceId"]).eq_ignore_ascii_case(&request.path);
            let nested = azure.all(TYPE).any(|parent| items(&parent["properties"]["endpoints"]).iter().any(nests));
            // Assumed, from the documentation of nested profiles.
            bad_request_if(nested, "The profile is the target of a nested endpoint and cannot be deleted.")?;
            azure.remove(&request.path);
            Ok(deleted())
        }
        _ => Err(router::unsupported(request)),
    }
}

/// azurerm#6041: a PUT replaces the list of endpoints, so leaving it out deletes them all.
fn put(azure: &mut Azure, request: &Request) -> Answer {
    let Request { path, body, .. } = request;
    let status = if azure.find(path).is_some() { 200 } else { 201 };
    // Recorded by the Azure SDK for .NET: the resource group comes back in lower case.
    let id = id::with_group_as(&id::canonical(path, TYPE), str::to_lowercase);
    let mut properties =
        json!({"profileStatus": "Enabled", "trafficViewEnrollmentStatus": "Disabled", "maxReturn": null});
    overlay(&mut properties, &body["properties"]);
    properties["endpoints"] = json!([]);
    let mut profile =
        json!({"id": id, "name": id::name(path), "type": TYPE, "location": "global", "properties": properties});
    for sent in items(&body["properties"]["endpoints"]) {
        let id = format!("{id}/{}/{}", id::name(text(&sent["type"])), text(&sent["name"]));
        endpoint::insert(azure, &mut profile, &id, &sent["properties"])?;
    }
    save(azure, profile, &body["tags"]).map(|profile| Reply::new(status, profile))
}

/// Recorded by the Azure SDK for .NET: a PATCH keeps the endpoints and every property that it leaves out.
fn patch(azure: &mut Azure, request: &Request) -> Answer {
    let mut profile = azure.require(&request.path)?;
    let sent = &request.body["properties"];
    // azure-sdk-for-net#43949
    let message = "The 'endpoints' property cannot be specified when updating a profile using PATCH.";
    bad_request_if(!sent["endpoints"].is_null(), message)?;
    let (behaviour, properties) = (&azure.behaviour, &mut profile["properties"]);
    for (name, value) in members(sent).filter(|(_, value)| takes_effect(behaviour, value)) {
        if !value.is_object() {
            properties[name] = value.clone();
            continue;
        }
        if name == "monitorConfig" && !behaviour.profile_patch_merges_monitor_config {
            let live = properties[name].take();
            properties[name] = members(value).map(|(member, _)| (member, live[member].clone())).collect();
        }
        for (member, value) in members(value).filter(|(_, value)| takes_effect(behaviour, value)) {
            properties[name][member] = value.clone();
        }
    }
    save(azure, profile, &request.body["tags"]).map(Reply::ok)
}

/// Whether the provider acts on a value in a PATCH, or reads it as left out.
fn takes_effect(behaviour: &Behaviour, value: &Value) -> bool {
    match value {
        Value::Null => behaviour.profile_patch_clears_by_null,
        Value::String(text) if text.is_empty() => behaviour.profile_patch_clears_by_empty_string,
        Value::Array(list) if list.is_empty() => behaviour.profile_patch_clears_by_empty_list,
        _ => true,
    }
}

fn save(azure: &mut Azure, mut profile: Value, sent_tags: &Value) -> Answer<Value> {
    // Reported in MicrosoftDocs/azure-docs#90275: a tag with such a name is dropped, not refused.
    let is_dropped = |name: &str| {
        !name.is_ascii() || name.contains([' ', '#', ':']) || name.starts_with(|c: char| c.is_ascii_digit())
    };
    if !sent_tags.is_null() {
        let kept = members(sent_tags).filter(|(name, _)| !is_dropped(name));
        profile["tags"] = tags::stored(azure, &kept.map(|(name, value)| (name, value.clone())).collect());
    }
    let properties = &mut profile["properties"];
    let method = text(&properties["trafficRoutingMethod"]);
    bad_request_if(method.is_empty(), "The property 'trafficRoutingMethod' is missing.")?;
    let unbounded = method.eq_ignore_ascii_case("MultiValue") && properties["maxReturn"].is_null();
    bad_request_if(unbounded, "The routing method MultiValue needs 'maxReturn'.")?;
    properties["monitorConfig"] = monitor(&properties["monitorConfig"], !items(&properties["endpoints"]).is_empty())?;
    let name = text(&properties["dnsConfig"]["relativeName"]).to_lowercase();
    overlay(&mut properties["dnsConfig"], &json!({"relativeName": name, "fqdn": format!("{name}.trafficmanager.net")}));
    check_dns_name(azure, &profile)?;
    azure.store(profile.clone());
    Ok(profile)
}

fn check_dns_name(azure: &Azure, profile: &Value) -> Answer<()> {
    let name = &profile["properties"]["dnsConfig"]["relativeName"];
    bad_request_if(text(name).is_empty(), "The property 'dnsConfig.relativeName' is missing.")?;
    for other in azure.all(TYPE) {
        match (same(&other["id"], &profile["id"]), other["properties"]["dnsConfig"]["relativeName"] == *name) {
            (true, false) => bad_request_if(true, "The relative DNS name of a profile cannot be changed.")?,
            (false, true) => {
                return Err(bare_error(409, "Conflict", format!("The DNS name {name} is already in use.")));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Recorded: an unset path is null, and unset lists are absent. The limits are those of the documentation.
fn monitor(sent: &Value, has_endpoints: bool) -> Answer<Value> {
    let mut monitor =
        json!({"path": null, "intervalInSeconds": 30, "toleratedNumberOfFailures": 3, "timeoutInSeconds": 10});
    overlay(&mut monitor, sent);
    monitor["protocol"] = json!(text(&sent["protocol"]).to_uppercase());
    monitor["profileMonitorStatus"] = json!(if has_endpoints { "CheckingEndpoints" } else { "Inactive" });
    if monitor["path"] == "" {
        monitor["path"] = Value::Null;
    }
    for list in ["customHeaders", "expectedStatusCodeRanges"] {
        if items(&monitor[list]).is_empty() {
            remove(&mut monitor, list);
        }
    }
    let incomplete = monitor["protocol"] == "" || monitor["port"].is_null();
    bad_request_if(incomplete, "The 'monitorConfig' needs a protocol and a port.")?;
    let has_path = !monitor["path"].is_null();
    bad_request_if(monitor["protocol"] == "TCP" && has_path, "A monitor that uses TCP cannot have a path.")?;
    let too_slow = monitor["intervalInSeconds"] == 10 && or(&monitor["timeoutInSeconds"], 0).as_u64() > Some(9);
    bad_request_if(too_slow, "With an interval of 10 seconds, the timeout must be between 5 and 9.")?;
    Ok(monitor)
}
