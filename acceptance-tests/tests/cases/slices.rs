//! The cases of the four slices, and their hosts.

use acceptance_tests::Simulator;
use acceptance_tests::estate::CERTIFICATE;
use azfix::value::Json;
use serde_json::json;

use super::{ASSOCIATION, BUS_KEY, DOMAIN, HUBS_KEY};

pub const VAULT: &str = "https://vault.example.com";

pub fn security_group(azure: &Simulator, name: &str) -> String {
    azure.id(&format!("Microsoft.Network/applicationSecurityGroups/{name}"))
}

/// The same ID that the host has in its own case.
pub fn host_id(azure: &Simulator, kind: &str) -> String {
    let host = match kind {
        ASSOCIATION => "Network/privateEndpoints",
        HUBS_KEY => "EventHub/namespaces",
        BUS_KEY => "ServiceBus/namespaces",
        _ => "ApiManagement/service",
    };
    azure.id(&format!("Microsoft.{host}/subject"))
}

pub fn plant_host(azure: &Simulator, kind: &str, id: &str) {
    let it = azure.prerequisites();
    let mut host = match kind {
        ASSOCIATION => {
            let target = json!({"privateLinkServiceId": it.target_id, "groupIds": ["namespace"]});
            let connections = json!([{"name": "target", "properties": target}]);
            json!({"properties": {"subnet": {"id": it.subnet_id}, "privateLinkServiceConnections": connections}})
        }
        DOMAIN => json!({
            "sku": {"name": "Developer", "capacity": 1}, "identity": {"type": "SystemAssigned"},
            "properties": {"publisherName": "Example", "publisherEmail": "apis@example.com"},
        }),
        _ => json!({
            "sku": {"name": "Premium"}, "properties": {"disableLocalAuth": true},
            "identity": {"type": "SystemAssigned, UserAssigned", "userAssignedIdentities": {&it.identity_id: {}}},
        }),
    };
    (host["location"], host["tags"]) = (json!(it.location), json!({"owner": "host"}));
    azure.put(id, host);
}

pub fn hostname(name: &str) -> Json {
    json!({"host_name": name, "certificate": CERTIFICATE.pfx, "certificate_password": "example"})
}

/// The first configuration's arguments, and the changes.
pub fn arguments(azure: &Simulator, kind: &str) -> (Json, Json) {
    let (host, key) = (host_id(azure, kind), |name: &str| format!("{VAULT}/keys/{name}"));
    match kind {
        ASSOCIATION => (
            json!({"private_endpoint_id": host, "application_security_group_id": security_group(azure, "web")}),
            json!({"application_security_group_id": security_group(azure, "api")}),
        ),
        HUBS_KEY => (
            json!({
                "eventhub_namespace_id": host, "key_vault_key_ids": [key("first/1")],
                "user_assigned_identity_id": azure.prerequisites().identity_id,
            }),
            json!({"key_vault_key_ids": [key("first/1"), key("second")]}),
        ),
        BUS_KEY => (
            json!({
                "namespace_id": host, "key_vault_key_id": key("first/1"), "infrastructure_encryption_enabled": true,
            }),
            json!({"key_vault_key_id": key("second")}),
        ),
        _ => (
            json!({"api_management_id": host, "gateway": [hostname("api.example.com")]}),
            json!({"developer_portal": [hostname("docs.example.com")]}),
        ),
    }
}

/// The names of the security groups, keys or custom hosts that the host has.
pub fn shown_by(host: &Json, kind: &str) -> Vec<String> {
    let (list, name) = match kind {
        ASSOCIATION => (&host["properties"]["applicationSecurityGroups"], "id"),
        DOMAIN => (&host["properties"]["hostnameConfigurations"], "hostName"),
        _ => (&host["properties"]["encryption"]["keyVaultProperties"], "keyName"),
    };
    let own = list.as_array().into_iter().flatten().filter(|item| item["certificateSource"] != "BuiltIn");
    own.filter_map(|item| item[name].as_str()?.rsplit('/').next()).map(String::from).collect()
}
