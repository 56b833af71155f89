//! The things that a private endpoint can lead to.

use serde_json::Value;

use crate::simulator::azure::Azure;
use crate::simulator::id;
use crate::simulator::json::{items, same, text};
use crate::simulator::reply::{Answer, Reply, arm_error, refuse_if};

/// Resource type, group ID, member name and DNS suffix. A group with two rows takes two addresses.
const MEMBERS: [(&str, &str, &str, &str); 10] = [
    ("Microsoft.ApiManagement/service", "Gateway", "Gateway", ".azure-api.net"),
    ("Microsoft.Cache/redis", "redisCache", "redisCache", ".redis.cache.windows.net"),
    ("Microsoft.DocumentDB/databaseAccounts", "Sql", "default", ".documents.azure.com"),
    ("Microsoft.DocumentDB/databaseAccounts", "Sql", "westeurope", "-westeurope.documents.azure.com"),
    ("Microsoft.EventHub/namespaces", "namespace", "namespace", ".servicebus.windows.net"),
    ("Microsoft.KeyVault/vaults", "vault", "default", ".vault.azure.net"),
    ("Microsoft.ServiceBus/namespaces", "namespace", "namespace", ".servicebus.windows.net"),
    ("Microsoft.Storage/storageAccounts", "blob", "blob", ".blob.core.windows.net"),
    ("Microsoft.Storage/storageAccounts", "file", "file", ".file.core.windows.net"),
    ("Microsoft.Storage/storageAccounts", "queue", "queue", ".queue.core.windows.net"),
];

/// Targets that take one endpoint at a time, and their code for a second (azurerm#28112, azurerm#32095).
const ONE_AT_A_TIME: [(&str, &str); 2] = [
    ("Microsoft.Storage/storageAccounts", "StorageAccountOperationInProgress"),
    ("Microsoft.KeyVault/vaults", "ConflictError"),
];

/// A part of a target that needs an address of its own. A private link service has one, with no names.
#[derive(Default)]
pub struct Member {
    pub group: String,
    pub name: String,
    pub fqdn: Option<String>,
}

/// The target that a connection names, by ID or by alias.
pub fn find(azure: &Azure, connection: &Value) -> Answer<Value> {
    let wanted = &connection["properties"]["privateLinkServiceId"];
    let by_alias =
        || azure.all("Microsoft.Network/privateLinkServices").find(|it| same(&it["properties"]["alias"], wanted));
    azure.find(text(wanted)).or_else(by_alias).cloned().ok_or_else(|| {
        Reply::error(400, "InvalidPrivateLinkServiceId", format!("The private link service {wanted} does not exist."))
    })
}

pub fn members(target: &Value, connection: &Value) -> Answer<Vec<Member>> {
    let id = id::of(target);
    let groups = items(&connection["properties"]["groupIds"]);
    if id::is_a(id, "Microsoft.Network/privateLinkServices") {
        return Ok(vec![Member::default()]);
    }
    refuse_if(groups.is_empty(), "MissingParameterOnPrivateLinkServiceConnection", "The connection has no groupIds.")?;
    // azurerm#32689
    let has_several = groups.len() > 1 && id::is_a(id, "Microsoft.Storage/storageAccounts");
    refuse_if(has_several, "OnlyOneGroupIdPermitted", "Only one group ID is permitted for this target.")?;
    let known: Vec<_> = MEMBERS.iter().filter(|(kind, ..)| id::is_a(id, kind)).collect();
    let mut members = Vec::new();
    for group in groups.iter().map(text) {
        let mut rows: Vec<_> =
            known.iter().filter(|row| row.1.eq_ignore_ascii_case(group)).map(|row| (row.2, row.3)).collect();
        if known.is_empty() {
            rows.push((group, ".example.com"));
        }
        refuse_if(
            rows.is_empty(),
            "InvalidGroupId",
            failed_call(target, &format!("The group '{group}' is not valid.")),
        )?;
        members.extend(rows.into_iter().map(|(name, suffix)| Member {
            group: group.into(),
            name: name.into(),
            fqdn: Some(format!("{}{suffix}", id::name(id).to_lowercase())),
        }));
    }
    Ok(members)
}

/// azurerm#20909: the target checks every PUT, even one that changes only tags.
pub fn refuse_if_geo_replicated(target: &Value) -> Answer<()> {
    let message = "This cache is geo replicated and cannot be the target of a private endpoint.";
    refuse_if(!items(&target["properties"]["linkedServers"]).is_empty(), "BadRequest", failed_call(target, message))
}

/// The error of a target that is busy with another endpoint, if it is of a type that minds.
pub fn busy_error(target: &Value) -> Option<Value> {
    let (_, code) = ONE_AT_A_TIME.iter().find(|(kind, _)| id::is_a(id::of(target), kind))?;
    Some(arm_error(code, &failed_call(target, "An operation is being performed that needs exclusive access.")))
}

fn failed_call(target: &Value, message: &str) -> String {
    format!("Call to {} failed. Error message: {message}", id::type_of(id::of(target)))
}
