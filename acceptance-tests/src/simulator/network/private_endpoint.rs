//! Private endpoints, in the shapes recorded by Azure Service Operator.

use serde_json::{Value, json};

use super::{interface, invalid_reference, require_idle, subnets, targets};
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{guid, items, members, or, overlay, remove, same, text, weak_etag};
use crate::simulator::operations::Style;
use crate::simulator::reply::{Answer, Reply, refuse_if};
use crate::simulator::{id, regions, router, tags};

pub const TYPE: &str = "Microsoft.Network/privateEndpoints";
const AUTOMATIC: &str = "privateLinkServiceConnections";
const MANUAL: &str = "manualPrivateLinkServiceConnections";

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    match request.method.as_str() {
        "GET" => azure.require(&request.path).map(Reply::ok),
        "PUT" => put(azure, request),
        "PATCH" => patch(azure, request),
        "DELETE" => delete(azure, request),
        _ => Err(router::unsupported(request)),
    }
}

/// The list that holds the endpoint's one connection, and that connection.
fn connection(endpoint: &Value) -> (&'static str, &Value) {
    let list = if items(&endpoint["properties"][MANUAL]).is_empty() { AUTOMATIC } else { MANUAL };
    (list, &endpoint["properties"][list][0])
}

pub fn subnet_of(endpoint: &Value) -> &str {
    id::of(&endpoint["properties"]["subnet"])
}

fn put(azure: &mut Azure, request: &Request) -> Answer {
    let Request { path, body, .. } = request;
    let live = azure.find(path).cloned().unwrap_or_default();
    require_idle(azure, path)?;
    check(azure, request)?;
    if !live.is_null() {
        check_update(body, &live)?;
    }
    let target = targets::find(azure, connection(body).1)?;
    let members = targets::members(&target, connection(body).1)?;
    let is_echo = connection(body) == connection(&live);
    if !(is_echo && azure.behaviour.redis_allows_echoed_put) {
        targets::refuse_if_geo_replicated(&target)?;
    }
    subnets::admit(azure, subnet_of(body), path)?;
    foresee_failure(azure, request, &target);

    let mut endpoint = stored(azure, request, &live);
    let leases = azure.subnets.leases.clone();
    let interface =
        interface::build(azure, &endpoint, &live, &members).inspect_err(|_| azure.subnets.leases = leases)?;
    endpoint["properties"]["networkInterfaces"] = json!([{"id": interface["id"]}]);
    // Recorded: a PUT that changes only tags is already `Succeeded`, yet still names an operation.
    let undisturbed = azure.interference.error.is_none() && azure.interference.held_by.is_none();
    let is_instant =
        undisturbed && live["properties"]["provisioningState"] == "Succeeded" && settings(&endpoint) == settings(&live);
    azure.store(interface);
    azure.store(endpoint.clone());
    let id = path.clone();
    let started = azure.begin(request, Style::Network, move |azure, error| finish_put(azure, &id, error));
    if is_instant {
        azure.finish(azure.operations.len() - 1);
        endpoint = azure.require(path)?;
    }
    Ok(started.with_status_url(Reply::new(if live.is_null() { 201 } else { 200 }, endpoint)))
}

/// "Manage Azure private endpoints": a connection that the target's owner removes is `Disconnected`.
pub fn disconnect_from(azure: &mut Azure, target: &str) {
    for (_, endpoint) in azure.objects.iter_mut().filter(|(key, _)| id::is_a(key, TYPE)) {
        let list = connection(endpoint).0;
        let link = &mut endpoint["properties"][list][0]["properties"];
        if text(&link["privateLinkServiceId"]).eq_ignore_ascii_case(target) {
            link["privateLinkServiceConnectionState"]["status"] = json!("Disconnected");
            endpoint["etag"] = weak_etag().into();
        }
    }
}

/// The properties, less those that every write changes.
fn settings(endpoint: &Value) -> Value {
    let mut properties = endpoint["properties"].clone();
    remove(&mut properties, "provisioningState");
    remove(&mut properties[connection(endpoint).0][0], "etag");
    properties
}

fn check(azure: &Azure, request: &Request) -> Answer<()> {
    let Request { path, body, .. } = request;
    let count = items(&body["properties"][AUTOMATIC]).len() + items(&body["properties"][MANUAL]).len();
    refuse_if(count != 1, "InvalidRequestFormat", "A private endpoint needs exactly one connection.")?;
    let message = text(&connection(body).1["properties"]["requestMessage"]);
    refuse_if(message.chars().count() > 140, "InvalidRequestFormat", "A request message has at most 140 characters.")?;
    let subnet = subnet_of(body);
    let network = azure.find(subnet).and(azure.find(id::top(subnet)));
    if network.is_none_or(|network| regions::short(&network["location"]) != regions::short(&body["location"])) {
        return Err(invalid_reference(subnet, path));
    }
    Ok(())
}

/// Reported in Azure/bicep#10483 and azurerm#20776. The codes are assumed.
fn check_update(sent: &Value, live: &Value) -> Answer<()> {
    let ((list, new), (live_list, old)) = (connection(sent), connection(live));
    let groups =
        |it: &Value| items(&it["properties"]["groupIds"]).iter().map(|it| id::key(text(it))).collect::<Vec<_>>();
    let same_target = same(&new["properties"]["privateLinkServiceId"], &old["properties"]["privateLinkServiceId"]);
    refuse_if(
        list != live_list || !same(&new["name"], &old["name"]) || !same_target || groups(new) != groups(old),
        "CannotChangePrivateLinkConnectionOnPrivateEndpoint",
        "Only the request message of a private endpoint's connection can be changed.",
    )?;
    refuse_if(
        old["properties"]["privateLinkServiceConnectionState"]["status"] == "Disconnected",
        "PrivateEndpointCannotBeUpdatedInDisconnectedState",
        "A disconnected private endpoint cannot be updated. Delete it and create it again.",
    )?;
    let moved = !subnet_of(sent).eq_ignore_ascii_case(subnet_of(live))
        || regions::short(&sent["extendedLocation"]["name"]) != regions::short(&live["extendedLocation"]["name"]);
    refuse_if(
        moved,
        "CannotChangeSubnetOnExistingPrivateEndpoint",
        "A private endpoint cannot change subnet or edge zone.",
    )?;
    let name = "customNetworkInterfaceName";
    let renamed = !same(&sent["properties"][name], &live["properties"][name]);
    refuse_if(renamed, "CannotChangeCustomNetworkInterfaceName", "The network interface's name cannot be changed.")
}

/// Dooms the coming operation if the target is busy with another endpoint, or if a failure is to persist.
fn foresee_failure(azure: &mut Azure, request: &Request, target: &Value) {
    let leads_there = |other: &Value| same(&connection(other).1["properties"]["privateLinkServiceId"], &target["id"]);
    let contended = azure.all(TYPE).any(|other| leads_there(other) && azure.is_busy(id::of(other)));
    let earlier = azure.hidden.get(&id::key(&request.path)).filter(|_| !azure.behaviour.put_heals_failed_endpoint);
    let error = earlier.cloned().or_else(|| targets::busy_error(target).filter(|_| contended));
    azure.interference.error = azure.interference.error.take().or(error);
}

/// A PUT replaces: what it leaves out is gone, application security groups included (azurerm#24843).
fn stored(azure: &Azure, request: &Request, live: &Value) -> Value {
    let Request { path, body, .. } = request;
    let (id, etag) = (live["id"].as_str().map_or_else(|| id::canonical(path, TYPE), String::from), weak_etag());
    let mut properties = json!({
        AUTOMATIC: [], MANUAL: [], "customNetworkInterfaceName": "", "ipConfigurations": [], "ipVersionType": "IPv4",
    });
    overlay(&mut properties, &body["properties"]);
    overlay(
        &mut properties,
        &json!({
            "provisioningState": "Updating",
            "resourceGuid": or(&live["properties"]["resourceGuid"], guid()),
            "subnet": {"id": azure.reference(subnet_of(body))},
            "customDnsConfigs": or(&live["properties"]["customDnsConfigs"], json!([])),
        }),
    );
    let (list, sent) = connection(body);
    let first_state = match list {
        MANUAL => {
            json!({"status": "Pending", "description": or(&sent["properties"]["requestMessage"], "Awaiting Approval")})
        }
        _ => json!({"status": "Approved", "description": "Auto-Approved"}),
    };
    let mut details = json!({});
    overlay(&mut details, &sent["properties"]);
    details["provisioningState"] = json!("Succeeded");
    details["privateLinkServiceId"] = json!(azure.reference(text(&sent["properties"]["privateLinkServiceId"])));
    let state = "privateLinkServiceConnectionState";
    details[state] = or(&connection(live).1["properties"][state], first_state);
    details[state]["actionsRequired"] = json!("None");
    if items(&details["groupIds"]).is_empty() {
        remove(&mut details, "groupIds");
    }
    properties[list] = json!([{
        "id": format!("{id}/{list}/{}", text(&sent["name"])), "name": sent["name"], "type": format!("{TYPE}/{list}"),
        "etag": etag, "properties": details,
    }]);
    let mut endpoint = json!({
        "id": id, "name": id::name(&id), "type": TYPE, "etag": etag, "location": regions::short(&body["location"]),
        "properties": properties,
    });
    // Recorded: an edge zone comes back by its short name, as a region does.
    if !body["extendedLocation"].is_null() {
        let name = regions::short(&body["extendedLocation"]["name"]);
        endpoint["extendedLocation"] = json!({"type": "EdgeZone", "name": name});
    }
    set_tags(azure, &mut endpoint, &body["tags"]);
    endpoint
}

/// With no tags, the key is absent.
fn set_tags(azure: &Azure, endpoint: &mut Value, sent: &Value) {
    remove(endpoint, "tags");
    if members(sent).next().is_some() {
        endpoint["tags"] = tags::stored(azure, sent);
    }
}

/// azurerm#16182: after a failed operation the endpoint exists.
fn finish_put(azure: &mut Azure, id: &str, error: Option<&Value>) {
    let Some(mut endpoint) = azure.find(id).cloned() else { return };
    endpoint["etag"] = json!(weak_etag());
    endpoint["properties"]["provisioningState"] = json!(if error.is_some() { "Failed" } else { "Succeeded" });
    if let Some(error) = error {
        azure.hidden.insert(id::key(id), error.clone());
    } else {
        azure.hidden.remove(&id::key(id));
        let names = interface::names(azure, &endpoint).into_iter();
        endpoint["properties"]["customDnsConfigs"] =
            names.map(|(fqdn, address)| json!({"fqdn": fqdn, "ipAddresses": [address]})).collect();
    }
    azure.store(endpoint);
}

/// The specification lists no PATCH. That it exists, as for other Network types, is assumed.
fn patch(azure: &mut Azure, request: &Request) -> Answer {
    let mut endpoint = azure.require(&request.path)?;
    // Reported on a network interface in Azure/azure-sdk-for-go#2608.
    let has_properties = request.body.get("properties").is_some();
    refuse_if(
        has_properties,
        "OnlyTagsSupportedForPatch",
        "PATCH request content includes properties; only tags are supported.",
    )?;
    require_idle(azure, &request.path)?;
    let passes = match request.header(tags::FORWARDED) {
        Some(_) => azure.behaviour.redis_allows_tags_api,
        None => azure.behaviour.redis_allows_patch,
    };
    if !passes && let Ok(target) = targets::find(azure, connection(&endpoint).1) {
        targets::refuse_if_geo_replicated(&target)?;
    }
    if !request.body["tags"].is_null() {
        set_tags(azure, &mut endpoint, &request.body["tags"]);
    }
    endpoint["etag"] = json!(weak_etag());
    azure.store(endpoint.clone());
    Ok(Reply::ok(endpoint))
}

fn delete(azure: &mut Azure, request: &Request) -> Answer {
    let id = request.path.clone();
    let Some(endpoint) = azure.find(&id).cloned() else { return Ok(Reply::empty(204)) };
    require_idle(azure, &id)?;
    let groups = azure.children(&format!("{id}/privateDnsZoneGroups"));
    groups.iter().try_for_each(|group| require_idle(azure, id::of(group)))?;
    let blocked = !groups.is_empty() && !azure.behaviour.endpoint_delete_removes_zone_group;
    refuse_if(blocked, "CannotDeleteResource", "The endpoint cannot be deleted before its private DNS zone group.")?;
    subnets::admit(azure, subnet_of(&endpoint), &id)?;
    azure.set_state(&id, "Deleting");
    let started = azure.begin(request, Style::Network, move |azure, error| {
        if error.is_some() {
            return azure.set_state(&id, "Failed");
        }
        if azure.find(interface::id_of(&endpoint)).is_some() {
            interface::remove(azure, interface::id_of(&endpoint));
        }
        azure.remove(&id);
    });
    Ok(started.with_both(Reply::empty(202)))
}
