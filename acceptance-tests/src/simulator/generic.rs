//! Storage for every type without rules of its own: DNS zones, public IPs, identities and private link targets.

use serde_json::{Value, json};

use super::azure::Azure;
use super::json::{or, overlay, secret};
use super::operations::Style;
use super::reply::{Answer, Reply};
use super::{assigned, id, regions, router, subscription};
use crate::Request;

/// By their specifications. A PUT of any Microsoft.Network type is long-running too, and its PATCH of tags is not.
const LONG_RUNNING: [&str; 6] = [
    "microsoft.cache/redisenterprise",
    "microsoft.cognitiveservices/",
    "microsoft.compute/",
    "microsoft.databricks/",
    "microsoft.dbforpostgresql/",
    "nginx.nginxplus/",
];

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let path = &request.path;
    let names_object = path.matches('/').count().is_multiple_of(2);
    if path != id::top(path) {
        azure.require(id::top(path))?;
    }
    match request.method.as_str() {
        "GET" if names_object => azure.require(path).map(Reply::ok),
        "GET" if request.is("GET", "connections/*/sharedkey") => azure.require(path).map(Reply::ok),
        "GET" => Ok(subscription::page(azure, request, azure.children(path))),
        "POST" if request.is("POST", "listKeys") => {
            Ok(Reply::ok(json!({"primaryKey": secret(), "secondaryKey": secret()})))
        }
        "PUT" if names_object => Ok(put(azure, request)),
        "PATCH" => {
            let mut object = azure.require(path)?;
            overlay(&mut object["properties"], &request.body["properties"]);
            object["tags"] = or(&request.body["tags"], object["tags"].clone());
            azure.store(object.clone());
            Ok(follow_up(azure, request, Reply::new(status(path, false), object)))
        }
        "DELETE" => Ok(delete(azure, request)),
        _ => Err(router::unsupported(request)),
    }
}

pub fn put(azure: &mut Azure, request: &Request) -> Reply {
    let path = &request.path;
    let live = azure.find(path).cloned().unwrap_or_default();
    let mut object = request.body.clone();
    overlay(&mut object, &json!({"id": path, "name": id::name(path), "type": id::type_of(path)}));
    if !object["location"].is_null() {
        object["location"] = json!(regions::short(&object["location"]));
    }
    object["properties"]["provisioningState"] = json!("Succeeded");
    assigned::fill_in(azure, &mut object, &live["properties"]);
    azure.store(object.clone());
    follow_up(azure, request, Reply::new(status(path, live.is_null()), object))
}

/// The status of a write. The specifications of three resource providers allow no 201.
fn status(id: &str, is_new: bool) -> u16 {
    match id::key(&id::type_of(id)).split('/').next() {
        Some("microsoft.dbforpostgresql") => 202,
        Some("microsoft.eventhub" | "microsoft.web") => 200,
        _ if is_new => 201,
        _ => 200,
    }
}

/// Begins the write's operation, for a type that has one. As with a subnet, one that fails leaves the object `Failed`.
fn follow_up(azure: &mut Azure, request: &Request, reply: Reply) -> Reply {
    let (id, kind) = (request.path.clone(), id::key(&id::type_of(&request.path)));
    let style = match kind.starts_with("microsoft.network/") && request.method == "PUT" {
        true => Style::Network,
        false if LONG_RUNNING.iter().any(|start| kind.starts_with(start)) => Style::Resources,
        false => return reply,
    };
    let ending = move |azure: &mut Azure, error: Option<&Value>| {
        if error.is_some() {
            azure.set_state(&id, "Failed");
        }
    };
    azure.begin(request, style, ending).with_status_url(reply)
}

pub fn delete(azure: &mut Azure, request: &Request) -> Reply {
    if azure.find(&request.path).is_none() {
        return Reply::empty(204);
    }
    azure.remove(&request.path);
    if id::is_a(&request.path, "Microsoft.Cache/redis/linkedServers") {
        let link = id::key(&request.path);
        for cache in azure.objects.values_mut() {
            if let Some(links) = cache.pointer_mut("/properties/linkedServers").and_then(Value::as_array_mut) {
                links.retain(|other| id::key(id::of(other)) != link);
            }
        }
    }
    Reply::empty(200)
}
