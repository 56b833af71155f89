//! The least write that makes an edit.

use serde_json::json;

use super::overlay::Overlay;
use super::{Edit, Live, members, tags};
use crate::schema::{Field, Resource, Update, lens, tags::Policy};
use crate::value::Json;

/// What only Azure sets in a resource of any type.
const ALWAYS_READ_ONLY: &[&str] = &[
    "systemData",
    "properties/provisioningState",
    "identity/principalId",
    "identity/tenantId",
    "identity/userAssignedIdentities/*/clientId",
    "identity/userAssignedIdentities/*/principalId",
];

/// The body of the PUT that creates the resource.
pub fn create_body(edit: &Edit, live: &Live, policy: &Policy) -> Json {
    let fields: Vec<&Field> = edit.resource.fields.iter().filter(|field| field.sub_resource.is_none()).collect();
    let mut body = edit.resource.fixed_body.clone();
    Overlay::new(edit, live).apply(&fields, &mut body, true);
    tags::overlay(edit, policy, &mut body);
    body
}

/// The body that brings `current`, the JSON of a sub-resource or with `None` of the resource, into line with the edit.
/// `None` if it is in line but for the tags.
pub fn update(
    edit: &Edit,
    live: &Live,
    sub_resource: Option<&str>,
    current: &Json,
    how: Update,
    policy: &Policy,
) -> Option<Json> {
    let mut desired = current.clone();
    Overlay::new(edit, live).apply(&edit.changed(sub_resource), &mut desired, false);
    if let Some(remove) = edit.removal {
        remove(&mut desired, &live.id);
    }
    if without_nulls(desired.clone()) == without_nulls(current.clone()) {
        return None;
    }
    Some(write(edit, sub_resource, current, desired, how, policy))
}

/// The body that sends the edit again to a resource which shows it already, but whose operation has failed.
pub fn rewrite(edit: &Edit, live: &Live, how: Update, policy: &Policy) -> Json {
    let reverse = Edit { prior: edit.planned.clone(), planned: edit.prior.clone(), ..edit.clone() };
    let mut before = live.body.clone();
    Overlay::new(&reverse, live).apply(&edit.changed(None), &mut before, false);
    let body = write(edit, None, &before, live.body.clone(), how, policy);
    // Any PATCH has Azure provision the resource again, and this one changes nothing.
    if body == json!({}) { json!({"tags": tags::of(&live.body).to_json()}) } else { body }
}

/// The body that turns `current` into `desired`. A write of the resource itself takes the tags along.
fn write(
    edit: &Edit,
    sub_resource: Option<&str>,
    current: &Json,
    mut desired: Json,
    how: Update,
    policy: &Policy,
) -> Json {
    if sub_resource.is_none() {
        tags::overlay(edit, policy, &mut desired);
    }
    match how {
        Update::Patch { together } => writable(edit.resource, difference(together, current, &desired)),
        Update::Put { without } => {
            without.iter().for_each(|path| drop(lens::take(&mut desired, path)));
            writable(edit.resource, without_nulls(desired))
        }
    }
}

/// A body for the resource or for one of its children, less what only Azure may set.
pub fn writable(resource: &Resource, mut body: Json) -> Json {
    for path in ALWAYS_READ_ONLY.iter().chain(resource.host().read_only) {
        lens::remove_all(&mut body, path);
    }
    body
}

/// The body for the one child that `field` describes, laid over the child in `children` that has its name.
pub fn singleton_child_body(edit: &Edit, live: &Live, field: &Field, children: &Json) -> Json {
    let mut desired = children.clone();
    Overlay::new(edit, live).apply(&[field], &mut desired, false);
    lens::get(&desired, "0").clone()
}

fn difference(together: &[&str], current: &Json, desired: &Json) -> Json {
    let mut paths = members::paths(desired);
    paths.retain(|path| lens::get(current, path) != lens::get(desired, path));

    if paths.iter().any(|path| together.iter().any(|other| other.eq_ignore_ascii_case(path))) {
        paths.extend(together.iter().filter(|path| !lens::get(desired, path).is_null()).map(ToString::to_string));
    }
    let mut body = json!({});
    paths.iter().for_each(|path| lens::put(&mut body, path, lens::get(desired, path).clone()));
    body
}

/// In a PUT, leaving a member out clears it, and every resource provider takes that.
fn without_nulls(json: Json) -> Json {
    match json {
        Json::Object(members) => members
            .into_iter()
            .filter(|(_, json)| !json.is_null())
            .map(|(key, json)| (key, without_nulls(json)))
            .collect(),
        Json::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}
