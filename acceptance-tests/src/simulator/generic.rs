//! Storage for every type without rules of its own: DNS zones, public IPs, identities and private link targets.

use serde_json::{Value, json};

use super::azure::Azure;
use super::json::{guid, items, or, overlay, secret, text};
use super::operations::Style;
use super::reply::{Answer, Reply};
use super::{TENANT_ID, id, regions, router, subscription};
use crate::Request;

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let path = &request.path;
    let names_object = path.matches('/').count().is_multiple_of(2);
    if path != id::top(path) {
        azure.require(id::top(path))?;
    }
    match request.method.as_str() {
        "GET" if names_object => azure.require(path).map(Reply::ok),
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
            Ok(Reply::ok(object))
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
    fill_in(azure, &mut object, &live["properties"]);
    azure.store(object.clone());
    let reply = Reply::new(if live.is_null() { 201 } else { 200 }, object);
    if !id::key(&id::type_of(path)).starts_with("microsoft.network/") {
        return reply;
    }
    azure.begin(request, Style::Network, |_, _| {}).with_status_url(reply)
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

/// Adds what Azure assigns, keeping what it assigned before.
fn fill_in(azure: &mut Azure, object: &mut Value, live: &Value) {
    let (id, region) = (id::of(object).to_owned(), regions::short(&object["location"]));
    let properties = &mut object["properties"];
    match id::key(&id::type_of(&id)).as_str() {
        "microsoft.network/publicipaddresses" => {
            properties["ipAddress"] = or(&live["ipAddress"], azure.new_public_address());
            if let Some(label) = properties["dnsSettings"]["domainNameLabel"].as_str() {
                properties["dnsSettings"]["fqdn"] = json!(format!("{label}.{region}.cloudapp.azure.com"));
            }
        }
        "microsoft.managedidentity/userassignedidentities" => {
            let (principal, client) = (or(&live["principalId"], guid()), or(&live["clientId"], guid()));
            *properties = json!({"principalId": principal, "clientId": client, "tenantId": TENANT_ID});
        }
        "microsoft.network/privatednszones" => {
            let record = json!({
                "email": "azureprivatedns-host.microsoft.com", "host": "azureprivatedns.net", "serialNumber": 1,
                "expireTime": 2419200, "minimumTtl": 10, "refreshTime": 3600, "retryTime": 300,
            });
            azure.store(
                json!({"id": format!("{id}/SOA/@"), "name": "@", "properties": {"ttl": 3600, "soaRecord": record}}),
            );
        }
        "microsoft.network/privatelinkservices" => {
            let alias = format!("{}.{}.{region}.azure.privatelinkservice", id::name(&id), guid());
            properties["alias"] = or(&live["alias"], alias);
        }
        // By the specification. No vault answers at this URL.
        "microsoft.keyvault/vaults/keys" => {
            let vault = id::name(id::top(&id));
            properties["keyUri"] = json!(format!("https://{vault}.vault.example.com/keys/{}", id::name(&id)));
        }
        "microsoft.cache/redis" => {
            let host = format!("{}.redis.cache.windows.net", id::name(&id));
            let links = items(&live["linkedServers"]);
            overlay(properties, &json!({"hostName": host, "port": 6379, "sslPort": 6380, "linkedServers": links}));
        }
        // A link makes both of its caches geo-replicated.
        "microsoft.cache/redis/linkedservers" => {
            for cache in [id::parent(&id), text(&properties["linkedRedisCacheId"])] {
                azure.edit(cache, |cache| cache["properties"]["linkedServers"] = json!([{"id": id}]));
            }
        }
        _ => {}
    }
}
