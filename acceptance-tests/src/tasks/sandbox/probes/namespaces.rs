//! Event Hubs and Service Bus: the zone flag, what an update takes, and when keys can be listed.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Probe, outcome, status_and_code};
use crate::tasks::sandbox::group;

const REGION_WITHOUT_ZONES: &str = "ukwest";
const FLAG: &str = "/properties/zoneRedundant";
/// Each resource type, with a stem for names. The two share one space of names.
const TYPES: [(&str, &str); 2] = [("EventHub/namespaces", "hubs"), ("ServiceBus/namespaces", "bus")];

fn namespace(location: &str, properties: Value) -> Value {
    json!({"location": location, "sku": {"name": "Standard", "tier": "Standard"}, "properties": properties})
}

pub fn zone_redundancy(probe: &mut Probe) -> Result<()> {
    for (kind, stem) in TYPES {
        let id = probe.id(kind, &format!("{stem}-no-zones"));
        let body = namespace(REGION_WITHOUT_ZONES, json!({"zoneRedundant": true}));
        probe.ask(
            &format!("Create {kind} with `zoneRedundant: true` in {REGION_WITHOUT_ZONES}"),
            ("PUT", &id, &body),
            FLAG,
        );
    }
    let (location, hubs) = (probe.cx.prerequisites.location.clone(), TYPES[0].0);
    let id = probe.id(hubs, "default");
    let body = namespace(&location, json!({}));
    probe.ask(&format!("Create {hubs} without the flag in {location}"), ("PUT", &id, &body), FLAG);

    let id = probe.id(hubs, "redundant");
    probe.set_up(&id, &namespace(&location, json!({"zoneRedundant": true})))?;
    let body = json!({"properties": {"disableLocalAuth": true}});
    probe.ask(&format!("PATCH without the flag on {hubs} made with `true`"), ("PATCH", &id, &body), FLAG);
    Ok(())
}

pub fn keys(probe: &mut Probe) -> Result<()> {
    let cx = probe.cx;
    let list_keys = |id: &str| {
        let path = format!("{id}/authorizationRules/RootManageSharedAccessKey/listKeys");
        let (status, body) = cx.arm.send("POST", &path, Value::Null);
        format!(
            "{}, {}",
            status_and_code(status, &body),
            if body["primaryKey"].is_string() { "with keys" } else { "no keys" }
        )
    };
    for (kind, stem) in TYPES {
        let id = probe.id(kind, &format!("{stem}-keys"));
        probe.set_up(&id, &namespace(&cx.prerequisites.location, json!({"disableLocalAuth": true})))?;
        probe.note(&format!("`listKeys` on {kind} with local authentication off"), list_keys(&id));
    }

    let (asked, lock) = ("`listKeys` under a read-only lock", group::lock_of(&cx.prerequisites.resource_group_id));
    // The Contributor role may not make locks, and that is no reason to fail.
    if let Err(refusal) = cx.arm.write("PUT", &lock, &json!({"properties": {"level": "ReadOnly"}})) {
        probe.note(asked, format!("Not asked, as the lock was refused: {refusal:#}"));
        return Ok(());
    }
    // Last in, so first to be deleted.
    probe.made.push(lock);
    probe.note(asked, list_keys(&cx.prerequisites.target_id));
    Ok(())
}

pub fn preconditions(probe: &mut Probe) -> Result<()> {
    for (kind, stem) in TYPES {
        let id = probe.id(kind, &format!("{stem}-exists"));
        probe.set_up(&id, &namespace(&probe.cx.prerequisites.location, json!({})))?;
        probe.ask_if_none_match(kind, &id, "2024-01-01")?;
    }
    Ok(())
}

pub fn updates(probe: &mut Probe) -> Result<()> {
    let it = &probe.cx.prerequisites;
    let [hubs, bus] = TYPES.map(|(kind, stem)| probe.id(kind, &format!("{stem}-updates")));
    let mut body = namespace(&it.location, json!({}));
    body["sku"]["capacity"] = json!(2);
    probe.set_up(&hubs, &body)?;
    let only_properties = json!({"properties": {"disableLocalAuth": true}});
    probe.ask("PATCH of Event Hubs with only `properties`, at capacity 2", ("PATCH", &hubs, &only_properties), "/sku");
    probe.ask_identity_removal("Event Hubs", &hubs, "hubs-identity")?;

    let mut body = namespace(&it.location, json!({}));
    body["identity"] = json!({"type": "UserAssigned", "userAssignedIdentities": {&it.identity_id: {}}});
    probe.set_up(&bus, &body)?;
    let echo = probe.cx.arm.get(&bus);
    probe.ask("PUT of Service Bus that repeats an identity's `clientId`", ("PUT", &bus, &echo), "/identity/type");

    body["properties"] = json!({"minimumTlsVersion": "1.3"});
    let patch = json!({"properties": body["properties"]});
    for version in ["2024-01-01", "2026-01-01"] {
        for (kind, method, id, body) in [("Event Hubs", "PATCH", &hubs, &patch), ("Service Bus", "PUT", &bus, &body)] {
            let written = probe.cx.arm.write(method, &format!("{id}?api-version={version}"), body);
            let answer = outcome(written, || probe.read(id, "/properties/minimumTlsVersion"));
            probe.note(&format!("{method} of {kind} with TLS 1.3 at {version}, read at 2024-01-01"), answer);
        }
    }
    Ok(())
}

/// A failure cannot be had on demand. A key in a vault that does not exist is the likeliest way to one.
pub fn failed_update(probe: &mut Probe) -> Result<()> {
    let id = probe.id(TYPES[0].0, "failing");
    let mut body = namespace(&probe.cx.prerequisites.location, json!({}));
    body["sku"] = json!({"name": "Premium", "tier": "Premium", "capacity": 1});
    body["identity"] = json!({"type": "SystemAssigned"});
    probe.set_up(&id, &body)?;

    let key = json!({"keyVaultUri": format!("https://{}.vault.azure.net", probe.cx.name("none")), "keyName": "none"});
    let encryption = json!({"keySource": "Microsoft.KeyVault", "keyVaultProperties": [key]});
    let doomed = json!({"properties": {"encryption": encryption, "disableLocalAuth": true}});
    let state = "/properties/provisioningState";
    probe.ask("PATCH with a key that does not exist, and local authentication off", ("PATCH", &id, &doomed), state);
    for pointer in [state, "/properties/disableLocalAuth"] {
        probe.note("What the namespace shows after that", probe.read(&id, pointer));
    }
    Ok(())
}

/// Microsoft's manual says both that this can be turned on later, and that it can only come with the first key.
pub fn infrastructure_encryption(probe: &mut Probe) -> Result<()> {
    let location = probe.cx.prerequisites.location.clone();
    let (vault, id) = (probe.id("KeyVault/vaults", "kv"), probe.id(TYPES[1].0, "twice"));
    let mut body = namespace(&location, json!({}));
    body["sku"] = json!({"name": "Premium", "tier": "Premium", "capacity": 1});
    body["identity"] = json!({"type": "SystemAssigned"});
    probe.set_up(&id, &body)?;

    // A namespace takes a key only from a vault with purge protection.
    let identity = probe.cx.arm.get(&id)["identity"].take();
    let (tenant, rights) = (&identity["tenantId"], json!({"keys": ["get", "wrapKey", "unwrapKey"]}));
    let properties = json!({
        "tenantId": tenant, "sku": {"family": "A", "name": "standard"},
        "enablePurgeProtection": true, "softDeleteRetentionInDays": 7,
        "accessPolicies": [{"tenantId": tenant, "objectId": identity["principalId"], "permissions": rights}],
    });
    probe.set_up(&vault, &json!({"location": location, "properties": properties}))?;
    probe.set_up(&format!("{vault}/keys/first"), &json!({"properties": {"kty": "RSA", "keySize": 2048}}))?;

    let url = format!("https://{}.vault.azure.net", vault.rsplit('/').next().unwrap_or_default());
    let key = json!({"keyVaultUri": url, "keyName": "first"});
    body["properties"]["encryption"] = json!({"keySource": "Microsoft.KeyVault", "keyVaultProperties": [key]});
    probe.set_up(&id, &body)?;
    body["properties"]["encryption"]["requireInfrastructureEncryption"] = json!(true);
    let flag = "/properties/encryption/requireInfrastructureEncryption";
    probe.ask("PUT that turns infrastructure encryption on for a namespace with a key", ("PUT", &id, &body), flag);
    Ok(())
}
