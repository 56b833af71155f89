//! The managed identities of a namespace or of an API Management service.

use serde_json::{Value, json};

use super::azure::Azure;
use super::json::{guid, members, text};
use super::reply::{Answer, Reply, refuse_if};
use super::{IdentityPatch, TENANT_ID};
use crate::Request;

const MAP: &str = "userAssignedIdentities";

/// What a write makes of the `live` identity. The system's principal lasts for as long as it stays assigned.
pub fn stored(azure: &Azure, request: &Request, live: &Value) -> Answer<Value> {
    let kind = text(&request.body["identity"]["type"]).to_lowercase();
    let (system, user) = (kind.contains("systemassigned"), kind.contains("userassigned"));
    let mut identity = match (system, user) {
        (false, false) => return Ok(Value::Null),
        (true, false) => json!({"type": "SystemAssigned"}),
        (false, true) => json!({"type": "UserAssigned"}),
        (true, true) => json!({"type": "SystemAssigned, UserAssigned"}),
    };
    if system {
        identity["principalId"] = live["principalId"].as_str().map_or_else(guid, String::from).into();
        identity["tenantId"] = json!(TENANT_ID);
    }
    if !user {
        return Ok(identity);
    }
    for id in assigned(azure, request, live)? {
        let missing = || Reply::error(400, "FailedIdentityOperation", format!("The identity '{id}' was not found."));
        let found = &azure.find(id).ok_or_else(missing)?["properties"];
        // Recorded by the Azure CLI: these keys come back with `resourcegroups` in lower case.
        identity[MAP][id.replace("/resourceGroups/", "/resourcegroups/")] =
            json!({"principalId": found["principalId"], "clientId": found["clientId"]});
    }
    let message = "The type UserAssigned needs at least one identity ID.";
    refuse_if(identity[MAP].is_null(), "MissingIdentityIds", message)?;
    Ok(identity)
}

/// The IDs of the user-assigned identities after the write.
fn assigned<'a>(azure: &Azure, request: &'a Request, live: &'a Value) -> Answer<Vec<&'a String>> {
    let sent = &request.body["identity"][MAP];
    // Reported of API Management in azapi#840, and assumed of the namespaces.
    let repeats_details = members(sent).any(|(_, details)| members(details).next().is_some());
    refuse_if(repeats_details, "InvalidIdentityValues", "The value of a user-assigned identity must be empty.")?;

    let rule = if request.method == "PATCH" { azure.behaviour.identity_patch } else { IdentityPatch::Replaces };
    let has_null = members(sent).any(|(_, details)| details.is_null());
    refuse_if(has_null && rule == IdentityPatch::RefusesNull, "BadRequest", "An identity must not be null.")?;

    let mut ids: Vec<_> = members(sent).filter(|(_, details)| !details.is_null()).map(|(id, _)| id).collect();
    if rule == IdentityPatch::Merges {
        let is_unnamed = |id: &&String| members(sent).all(|(named, _)| !named.eq_ignore_ascii_case(id));
        ids.extend(members(&live[MAP]).map(|(id, _)| id).filter(is_unnamed));
    }
    Ok(ids)
}
