//! Azure, external and nested endpoints, in the shapes recorded by Azure Service Operator.

use serde_json::{Value, json};

use super::{bad_request_if, bare_error, deleted, geography, profile};
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{items, or, overlay, remove, same, text};
use crate::simulator::reply::{Answer, Reply};
use crate::simulator::{id, regions, router};

const KINDS: [&str; 3] = ["azureEndpoints", "externalEndpoints", "nestedEndpoints"];

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let Request { path, body, .. } = request;
    let Some(mut profile) = azure.find(id::top(path)).cloned() else { return azure.require(path).map(Reply::ok) };
    let is_it = |endpoint: &Value| id::of(endpoint).eq_ignore_ascii_case(path);
    let live = items(&profile["properties"]["endpoints"]).iter().find(|it| is_it(it)).cloned().ok_or_else(|| {
        let (name, kind) = (id::name(path), id::key(id::name(&id::type_of(path))));
        let message =
            format!("The endpoint '{name}' of type '{kind}' does not exist in the profile {}.", profile["name"]);
        bare_error(404, "NotFound", message)
    });
    let reply = match request.method.as_str() {
        "GET" => return live.map(Reply::ok),
        // 201 even on an update.
        "PUT" => Reply::new(201, insert(azure, &mut profile, path, &body["properties"])?),
        "PATCH" => {
            let mut properties = live?["properties"].take();
            overlay(&mut properties, &body["properties"]);
            Reply::ok(insert(azure, &mut profile, path, &properties)?)
        }
        "DELETE" if live.is_err() => Reply::empty(204),
        "DELETE" => {
            let others = items(&profile["properties"]["endpoints"]).iter().filter(|it| !is_it(it));
            profile["properties"]["endpoints"] = others.cloned().collect();
            deleted()
        }
        _ => return Err(router::unsupported(request)),
    };
    azure.store(profile);
    Ok(reply)
}

/// Adds the endpoint to `profile`, or replaces it there, and gives its stored form.
pub fn insert(azure: &Azure, profile: &mut Value, id: &str, sent: &Value) -> Answer<Value> {
    let kind = KINDS.into_iter().find(|kind| id::is_a(id, &format!("{}/{kind}", profile::TYPE)));
    let kind = kind.ok_or_else(|| bare_error(400, "BadRequest", format!("{id} is not a kind of endpoint.")))?;
    let mut endpoints = items(&profile["properties"]["endpoints"]).to_vec();
    let position = endpoints.iter().position(|other| id::of(other).eq_ignore_ascii_case(id));
    let position = position.inspect(|at| drop(endpoints.remove(*at))).unwrap_or(endpoints.len());
    let mut properties = stored(azure, kind, sent)?;
    // An omitted priority becomes the lowest free one, on an update too (assumed).
    let is_free = |priority: &u32| endpoints.iter().all(|other| other["properties"]["priority"] != *priority);
    properties["priority"] = or(&sent["priority"], (1..=1000).find(is_free));
    let endpoint = json!({
        "id": format!("{}/{kind}/{}", id::of(profile), id::name(id)),
        "name": id::name(id),
        "type": format!("{}/{kind}", profile::TYPE),
        "properties": properties,
    });
    check(&endpoint, text(&profile["properties"]["trafficRoutingMethod"]))?;
    endpoints.iter().try_for_each(|other| check_against(&endpoint, other))?;
    endpoints.insert(position, endpoint.clone());
    profile["properties"]["endpoints"] = endpoints.into();
    Ok(endpoint)
}

fn stored(azure: &Azure, kind: &str, sent: &Value) -> Answer<Value> {
    let mut properties = json!({
        "endpointStatus": "Enabled", "targetResourceId": null, "weight": 1, "endpointLocation": null,
        "minChildEndpoints": null, "alwaysServe": "Disabled",
    });
    if kind == "nestedEndpoints" {
        overlay(
            &mut properties,
            &json!({"minChildEndpoints": 1, "minChildEndpointsIPv4": 0, "minChildEndpointsIPv6": 0}),
        );
    }
    overlay(&mut properties, sent);
    if kind != "externalEndpoints" {
        let id = text(&sent["targetResourceId"]);
        let target =
            azure.find(id).ok_or_else(|| bare_error(400, "BadRequest", format!("The target '{id}' was not found.")))?;
        let details = &target["properties"];
        let names = [&details["dnsConfig"]["fqdn"], &details["dnsSettings"]["fqdn"], &details["defaultHostName"]];
        // Assumed from azurerm#21246: a nested endpoint keeps a name that it is given.
        if kind == "azureEndpoints" || text(&sent["target"]).is_empty() {
            properties["target"] = names.into_iter().find(|name| name.is_string()).cloned().into();
        }
        if kind == "azureEndpoints" {
            properties["endpointLocation"] = target["location"].clone();
        }
    }
    properties["endpointLocation"] = match text(&properties["endpointLocation"]) {
        "" => Value::Null,
        _ => regions::display(&properties["endpointLocation"]),
    };
    properties["endpointMonitorStatus"] =
        json!(match (text(&properties["endpointStatus"]), text(&properties["alwaysServe"])) {
            ("Disabled", _) => "Disabled",
            (_, "Enabled") => "Unmonitored",
            _ => "CheckingEndpoint",
        });
    for list in ["customHeaders", "geoMapping", "subnets"] {
        if items(&properties[list]).is_empty() {
            remove(&mut properties, list);
        }
    }
    Ok(properties)
}

/// The rules are those of the specification; the wording is assumed.
fn check(endpoint: &Value, method: &str) -> Answer<()> {
    let properties = &endpoint["properties"];
    bad_request_if(text(&properties["target"]).is_empty(), "The endpoint's target has no DNS name.")?;
    for name in ["priority", "weight"] {
        let valid = properties[name].as_u64().is_some_and(|value| (1..=1000).contains(&value));
        bad_request_if(!valid, format!("The endpoint's {name} must be between 1 and 1000."))?;
    }
    for (needed_by, name) in [("Performance", "endpointLocation"), ("Geographic", "geoMapping")] {
        let missing = method.eq_ignore_ascii_case(needed_by) && properties[name].is_null();
        bad_request_if(missing, format!("The routing method {needed_by} needs '{name}' on every endpoint."))?;
    }
    let unknown = items(&properties["geoMapping"]).iter().find(|code| !geography::is_code(text(code)));
    bad_request_if(unknown.is_some(), format!("The simulator has no region {}.", unknown.unwrap_or(&Value::Null)))
}

fn check_against(endpoint: &Value, other: &Value) -> Answer<()> {
    let (ours, theirs, name) = (&endpoint["properties"], &other["properties"], &other["name"]);
    bad_request_if(same(&endpoint["name"], name), format!("The profile has an endpoint {name} of another type."))?;
    let message = format!("Endpoint priorities must be unique, and the priority {} is in use.", ours["priority"]);
    bad_request_if(ours["priority"] == theirs["priority"], message)?;
    let shared =
        items(&ours["geoMapping"]).iter().any(|code| items(&theirs["geoMapping"]).iter().any(|it| same(it, code)));
    bad_request_if(shared, format!("A region is already mapped to the endpoint {name}."))
}
