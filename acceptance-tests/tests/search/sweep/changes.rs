//! The changes that the sweep makes.

use acceptance_tests::simulator::TagsApiReply;
use azfix::value::Json;
use serde_json::json;

use crate::cases::{ASSOCIATION, BUS_KEY, Case, DOMAIN, HUBS_KEY};
use crate::rig::paused;

pub struct Change {
    pub name: &'static str,
    /// Sets the scene, and gives the configurations to apply in turn. The fault strikes the last. Null destroys.
    pub steps: fn(&Case) -> Vec<Json>,
}

pub const CREATE: Change = Change { name: "create", steps: |case| vec![case.first.clone()] };
const UPDATE: Change = Change { name: "update", steps: |case| vec![case.first.clone(), case.second()] };
const RETAG: Change = Change { name: "tag edit", steps: |case| vec![case.first.clone(), case.retagged()] };
pub const DELETE: Change = Change { name: "delete", steps: |case| vec![case.first.clone(), Json::Null] };

const EDIT_ZONES: Change = Change {
    name: "zone edit, and tags by a polled Tags API",
    steps: |case| {
        case.azure.behave(|it| it.tags_api_reply = TagsApiReply::Accepted);
        let mut edited = case.retagged();
        edited["private_dns_zone_group"][0]["private_dns_zone_ids"] =
            json!([case.azure.prerequisites().other_dns_zone_id]);
        vec![case.first.clone(), edited]
    },
};

const RESTORE: Change = Change {
    name: "restore",
    steps: |case| {
        paused(case.created());
        case.azure.delete(&case.id());
        vec![case.second()]
    },
};

pub fn of(kind: &str) -> Vec<Change> {
    let own = match kind {
        // An association has nothing to update, and the delete of a key sends nothing.
        ASSOCIATION => return vec![CREATE, DELETE],
        HUBS_KEY | BUS_KEY => return vec![CREATE, UPDATE],
        DOMAIN => vec![],
        "private_endpoint" => vec![RETAG, EDIT_ZONES],
        "api_management" => vec![RETAG, RESTORE],
        _ if kind.ends_with("_endpoint") => vec![],
        _ => vec![RETAG],
    };
    [CREATE, UPDATE, DELETE].into_iter().chain(own).collect()
}
