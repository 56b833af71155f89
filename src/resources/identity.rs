//! The `identity` block of namespaces and API Management.

use serde_json::json;

use crate::arm::{self, Request};
use crate::id::ResourceType;
use crate::schema::{Change, ChangedBy, Field, Lens, block, lens, set, string};
use crate::value::{Diagnostics, Json, Path, Value};

pub(super) const USER_ASSIGNED: ResourceType =
    ResourceType { namespace: "Microsoft.ManagedIdentity", levels: &["userAssignedIdentities"] };

const IDS: &str = "userAssignedIdentities";

pub(super) fn field() -> Field {
    let ids = Lens::from(IDS).convert(
        |map| assigned(&map).collect(),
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
    block("identity", "Managed identities.", members).at(Lens::new(read, write)).cleared_as(json!({"type": "None"}))
}

fn read(resource: &Json) -> Json {
    let identity = lens::get(resource, "identity");
    let is_none = matches!(lens::text(identity, "type").to_lowercase().as_str(), "" | "none");
    if is_none { Json::Null } else { identity.clone() }
}

/// Many resource providers merge a PATCH into the map of identities, so one that goes is named with null.
fn write(resource: &mut Json, identity: Json) {
    let mut sent = json!({"type": identity["type"]});
    let kept: Vec<&str> = assigned(lens::get(&identity, IDS)).collect();
    for &id in &kept {
        sent[IDS][id] = json!({});
    }
    if !kept.is_empty() {
        let live = assigned(lens::get(lens::get(resource, "identity"), IDS));
        for id in live.filter(|id| !kept.iter().any(|other| other.eq_ignore_ascii_case(id))) {
            sent[IDS][id] = Json::Null;
        }
    }
    lens::put(resource, "identity", sent);
}

/// The IDs in a map of identities, less those that it removes.
fn assigned(map: &Json) -> impl Iterator<Item = &str> {
    let entries = map.as_object().into_iter().flatten();
    entries.filter(|(_, details)| !details.is_null()).map(|(id, _)| id.as_str())
}

/// The refused PATCH with no null entry in its map. Some resource providers replace the map, and refuse such an entry.
pub(super) fn without_removals(refused: &Request, error: &arm::Error) -> Option<(&'static str, Request)> {
    if !error.has_status(400) {
        return None;
    }
    let amended = refused.patched(|body| {
        if let Some(Json::Object(map)) = body.pointer_mut(&format!("/identity/{IDS}")) {
            map.retain(|_, details| !details.is_null());
        }
    });
    Some(("without naming the identities that go", amended?))
}

/// Whether the type includes `kind`, unless it is unknown.
fn includes(identity: &Value, kind: &str) -> Option<bool> {
    Some(identity["type"].as_str()?.to_lowercase().contains(kind))
}

/// Whether the resource has a system-assigned identity, unless that is unknown.
pub(super) fn has_system_identity(resource: &Value) -> Option<bool> {
    let identity = &resource["identity"][0];
    if identity.is_null() { Some(false) } else { includes(identity, "system") }
}

fn toggles_system_identity(here: &Change, _: &Change) -> bool {
    includes(here.prior, "system") != includes(here.planned, "system")
}

pub(super) fn validate(config: &Value, diagnostics: &mut Diagnostics) {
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
