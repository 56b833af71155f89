//! The `identity` block of namespaces and API Management.

use serde_json::json;

use crate::id::ResourceType;
use crate::schema::{Change, ChangedBy, Field, Lens, block, lens, set, string};
use crate::value::{Diagnostics, Json, Path, Value};

pub const USER_ASSIGNED: ResourceType =
    ResourceType { namespace: "Microsoft.ManagedIdentity", levels: &["userAssignedIdentities"] };

const IDS: &str = "userAssignedIdentities";

pub fn field() -> Field {
    let ids = Lens::from(IDS).convert(
        |map| map.as_object().into_iter().flat_map(|map| map.keys()).map(|id| spelled(id)).collect(),
        |ids| lens::items(&ids).iter().filter_map(Json::as_str).map(|id| (id, json!({}))).collect(),
    );
    let with_system_identity = ChangedBy::When(toggles_system_identity);
    let members = [
        string("type", "Which identities the resource has.").required().at("type").one_of(&[
            "SystemAssigned",
            "UserAssigned",
            "SystemAssigned, UserAssigned",
        ]),
        set("identity_ids", "The user-assigned identities.").at(ids).id_of(USER_ASSIGNED),
        string("principal_id", "The system-assigned identity's principal.")
            .at("principalId")
            .recomputed(with_system_identity),
        string("tenant_id", "The system-assigned identity's tenant.").at("tenantId").recomputed(with_system_identity),
    ];
    let is_none = |identity: &Json| ["", "none"].contains(&lens::text(identity, "type").to_lowercase().as_str());
    block("identity", "Managed identities.", members)
        .at(Lens::from("identity")
            .convert(move |identity| if is_none(&identity) { Json::Null } else { identity }, writable))
        .cleared_as(json!({"type": "None"}))
}

/// Azure returns `resourcegroups` in lower case here. azurerm's data source does not.
fn spelled(id: &str) -> String {
    USER_ASSIGNED.parse(id).map_or_else(|| id.to_owned(), |id| id.to_string())
}

/// Azure refuses an identity that repeats what it filled in itself.
fn writable(identity: Json) -> Json {
    let mut sent = json!({"type": identity["type"]});
    for id in lens::get(&identity, IDS).as_object().into_iter().flat_map(|ids| ids.keys()) {
        sent[IDS][id] = json!({});
    }
    sent
}

/// Whether the type includes `kind`, unless it is unknown.
fn includes(identity: &Value, kind: &str) -> Option<bool> {
    Some(identity["type"].as_str()?.to_lowercase().contains(kind))
}

fn toggles_system_identity(here: &Change, _: &Change) -> bool {
    includes(here.prior, "system") != includes(here.planned, "system")
}

pub fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    let identity = &config["identity"][0];
    let path = Path::from("identity").index(0).attribute("identity_ids");
    match includes(identity, "user") {
        Some(true) if identity["identity_ids"].is_empty() => {
            diagnostics.error(path, "is needed when `type` includes UserAssigned. Name at least one identity.");
        }
        Some(false) if identity["identity_ids"].is_set() => {
            diagnostics.error(path, "needs a `type` that includes UserAssigned. Remove it, or change `type`.");
        }
        _ => {}
    }
}
