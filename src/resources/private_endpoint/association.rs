//! `azfix_private_endpoint_application_security_group_association`.

use std::time::Duration;

use serde_json::json;

use crate::id::ResourceType;
use crate::resources::common::network;
use crate::schema::{Deletion, Lens, Resource, Slice, Suffix, TerraformId, lens, string};
use crate::value::Json;

const GROUP: ResourceType = network(&["applicationSecurityGroups"]);
const GROUPS: &str = "properties/applicationSecurityGroups";
const ARGUMENT: &str = "application_security_group_id";

pub(crate) fn resource() -> Resource {
    let slice = Slice {
        host: super::resource(),
        host_argument: "private_endpoint_id",
        suffix: Suffix::Joined { argument: ARGUMENT, kind: GROUP },
        exists: |endpoint, id| groups(endpoint).iter().any(|group| is(group, id.joined())),
        is_built_in: |_| false,
        check_host: None,
        deletion: Deletion::Removes(leave),
    };
    let group = string(ARGUMENT, "The application security group.")
        .required()
        .at(Lens::new(|_| Json::Null, join))
        .from_id(|id| id.joined().to_owned())
        .id_of(GROUP)
        .requires_replace();
    Resource {
        name: "private_endpoint_application_security_group_association",
        noun: "security group association",
        description: "Puts a private endpoint in an application security group. A busy subnet or target is waited for.",
        timeout: Duration::from_secs(30 * 60),
        unfinished_marker: Some("id"),
        ..Resource::slice_of(slice, vec![group])
    }
}

fn groups(endpoint: &Json) -> &[Json] {
    lens::items(lens::get(endpoint, GROUPS))
}

fn is(group: &Json, id: &str) -> bool {
    lens::text(group, "id").eq_ignore_ascii_case(id)
}

fn join(endpoint: &mut Json, id: Json) {
    if id.as_str().is_some_and(|id| !groups(endpoint).iter().any(|group| is(group, id))) {
        lens::put(endpoint, GROUPS, [groups(endpoint), &[json!({"id": id})]].concat().into());
    }
}

fn leave(endpoint: &mut Json, id: &TerraformId) {
    let others: Vec<Json> = groups(endpoint).iter().filter(|group| !is(group, id.joined())).cloned().collect();
    if others.len() < groups(endpoint).len() {
        lens::put(endpoint, GROUPS, others.into());
    }
}
