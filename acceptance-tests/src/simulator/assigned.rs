//! What Azure adds to an object of a type that [`generic`](super::generic) stores.

use serde_json::{Value, json};

use super::azure::Azure;
use super::json::{guid, items, or, overlay, text};
use super::{TENANT_ID, id, regions};

/// Adds what Azure assigns, keeping what it assigned before.
pub fn fill_in(azure: &mut Azure, object: &mut Value, live: &Value) {
    let (id, region) = (id::of(object).to_owned(), regions::short(&object["location"]));
    let properties = &mut object["properties"];
    match id::key(&id::type_of(&id)).as_str() {
        // Here and in the next three, azurerm's read fails without the member, so Azure must give it.
        "microsoft.network/azurefirewalls" => {
            for collection in ["applicationRuleCollections", "natRuleCollections", "networkRuleCollections"] {
                properties[collection] = or(&properties[collection], json!([]));
            }
            give_ids(&id, properties);
        }
        "microsoft.network/connections" => {
            azure.store(json!({"id": format!("{id}/sharedkey"), "value": or(&properties["sharedKey"], "")}));
        }
        "microsoft.network/expressroutegateways/expressrouteconnections" => {
            let routing = &mut properties["routingConfiguration"];
            let default =
                format!("{}/providers/Microsoft.Network/virtualHubs/hub/hubRouteTables/default", id::group(&id));
            routing["associatedRouteTable"] = or(&routing["associatedRouteTable"], json!({"id": default}));
        }
        "microsoft.cache/redisenterprise" | "microsoft.cache/redisenterprise/databases" => {
            properties["resourceState"] = json!("Running");
        }
        "microsoft.dbforpostgresql/flexibleservers/administrators" => properties["objectId"] = json!(id::name(&id)),
        "microsoft.network/networkinterfaces" => give_ids(&id, properties),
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

/// By the specification, a child that is written inside its parent has an ID too.
fn give_ids(parent: &str, properties: &mut Value) {
    for (collection, children) in properties.as_object_mut().into_iter().flatten() {
        for child in children.as_array_mut().into_iter().flatten().filter(|child| child["name"].is_string()) {
            child["id"] = json!(format!("{parent}/{collection}/{}", text(&child["name"])));
        }
    }
}
