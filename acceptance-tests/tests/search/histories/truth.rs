//! What Azure really holds, whatever its reads show, and what others do to it.

use std::collections::BTreeMap;

use acceptance_tests::Simulator;
use azfix::value::Json;
use serde_json::json;

use super::configuration::LABEL;
use super::kind::{at, put};
use super::slices;

const ENDPOINTS: &str = "/properties/endpoints";

/// Members that Azure changes by itself.
const AZURES_OWN: [&str; 9] = [
    "etag",
    "updatedAt",
    "hidden",
    "provisioningState",
    "targetProvisioningState",
    "status",
    "endpointMonitorStatus",
    "profileMonitorStatus",
    "customDnsConfigs",
];

/// Every object, by its ID in lower case.
pub struct Truth(BTreeMap<String, Json>);

/// An object with each child under the child's path in lower case, or null if there is none.
pub struct Picture(pub Json);

impl Truth {
    pub fn of(azure: &Simulator) -> Self {
        let mut objects = azure.objects();
        let mut ours = Vec::new();
        // The history's own endpoints stand by themselves. Anyone else's remain a part of their profile.
        for endpoints in objects.values_mut().filter_map(|object| object.pointer_mut(ENDPOINTS)?.as_array_mut()) {
            ours.extend(endpoints.extract_if(.., |endpoint| text(&endpoint["name"]).starts_with(LABEL)));
        }
        objects.extend(ours.into_iter().map(|endpoint| (text(&endpoint["id"]).to_lowercase(), endpoint)));
        let slices = slices::cut_out(&mut objects);
        objects.extend(slices);
        Self(objects)
    }

    /// The IDs of the resources that the history has made.
    pub fn made(&self) -> impl Iterator<Item = &str> {
        let ids = self.0.keys().map(String::as_str).filter(|id| is_ours(id));
        // Azure makes the first with an endpoint. The second are left by a delete, which is all that was asked for.
        ids.filter(|id| !id.contains("/networkinterfaces/") && !id.contains("/deletedservices/"))
    }

    pub fn picture(&self, id: &str) -> Picture {
        let Some(mut picture) = self.0.get(id).cloned() else { return Picture(Json::Null) };
        let prefix = format!("{id}/");
        let below = self.0.range(prefix.clone()..).map_while(|(id, child)| Some((id.strip_prefix(&prefix)?, child)));
        for (path, child) in below.filter(|(path, _)| !is_ours(&format!("{prefix}{path}"))) {
            *path.split('/').fold(&mut picture, |parent, segment| &mut parent[segment]) = child.clone();
        }
        // The simulator keeps this copy of the namespace's own setting only for when the two are not one.
        put(&mut picture, "/networkrulesets/default/properties/publicNetworkAccess", Json::Null);
        Picture(picture)
    }
}

impl Picture {
    pub fn exists(&self) -> bool {
        !self.0.is_null()
    }

    pub fn is_healthy(&self) -> bool {
        self.exists() && self.0["properties"]["provisioningState"] != "Failed"
    }

    /// Whether no operation is under way on it or on a child.
    pub fn is_at_rest(&self) -> bool {
        leaves(&self.0).iter().all(|(pointer, value)| {
            let is_state = pointer.ends_with("/provisioningState") || pointer.ends_with("/targetProvisioningState");
            !is_state || ["", "Succeeded", "Failed"].contains(&text(value))
        })
    }

    pub fn has_dns(&self) -> bool {
        let mut groups = self.0["privatednszonegroups"].as_object().into_iter().flatten();
        groups.any(|(_, group)| group["properties"]["provisioningState"] != "Deleting")
    }

    pub fn priority(&self) -> Option<i64> {
        self.0["properties"]["priority"].as_i64()
    }

    /// Each member that differs in `later`, with both values.
    pub fn changes<'a>(&'a self, later: &'a Self) -> Vec<(String, &'a Json, &'a Json)> {
        let (before, after) = (leaves(&self.0), leaves(&later.0));
        let pointers = before.keys().chain(after.keys().filter(|pointer| !before.contains_key(*pointer)));
        pointers
            .filter(|pointer| !pointer.split('/').any(|name| AZURES_OWN.contains(&name)))
            .map(|pointer| (pointer.clone(), at(&self.0, pointer), at(&later.0, pointer)))
            .filter(|(_, before, after)| !holds(after, before) || !holds(before, after))
            .collect()
    }
}

/// Whether `actual` has all that `expected` names. As in Azure, letter case and the order of a list mean nothing.
pub fn holds(actual: &Json, expected: &Json) -> bool {
    match (actual, expected) {
        (_, Json::Object(members)) => members.iter().all(|(name, expected)| holds(&actual[name], expected)),
        (Json::Array(found), Json::Array(items)) => {
            found.len() == items.len() && items.iter().all(|item| found.iter().any(|it| holds(it, item)))
        }
        (Json::String(found), Json::String(text)) => found.eq_ignore_ascii_case(text),
        _ => actual == expected,
    }
}

/// Someone else sets a member of a resource that is at rest, or with null deletes the object there.
pub fn drift(azure: &Simulator, id: &str, pointer: &str, value: &Json) -> bool {
    let truth = Truth::of(azure);
    let picture = truth.picture(id);
    if !picture.exists() || !picture.is_at_rest() {
        return false;
    }
    let path = format!("{id}{}", pointer.to_lowercase());
    if value.is_null() {
        let children = format!("{path}/privatednszonegroups/");
        let doomed = truth.0.keys().rev().filter(|id| **id == path || id.starts_with(&children));
        return doomed.map(|id| azure.delete(id)).count() > 0;
    }

    let is_owner = |owner: &&String| path.starts_with(&format!("{owner}/"));
    let owner = truth.0.keys().rfind(is_owner).expect("the resource itself is one");
    let pointer = &pointer[owner.len() - id.len()..];
    let change = |object: &mut Json| {
        if pointer.starts_with("/tags/") && object["tags"].is_null() {
            object["tags"] = json!({});
        }
        put(object, pointer, value.clone());
    };
    match owner.rsplitn(3, '/').nth(2).filter(|_| picture.priority().is_some()) {
        Some(profile) => azure.edit(profile, |profile| {
            let endpoints = profile.pointer_mut(ENDPOINTS).and_then(Json::as_array_mut).into_iter().flatten();
            endpoints.filter(|endpoint| text(&endpoint["id"]).eq_ignore_ascii_case(id)).for_each(change);
        }),
        None => azure.edit(owner, change),
    }
    true
}

fn is_ours(id: &str) -> bool {
    slices::is_slice(id) || id.rsplit('/').next().is_some_and(|name| name.starts_with(LABEL))
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

/// Each value that is neither null, an object nor a list, by its pointer.
fn leaves(json: &Json) -> BTreeMap<String, &Json> {
    fn walk<'a>(json: &'a Json, pointer: String, found: &mut BTreeMap<String, &'a Json>) {
        match json {
            Json::Object(members) => members.iter().for_each(|(name, it)| walk(it, format!("{pointer}/{name}"), found)),
            Json::Array(items) => items.iter().zip(0..).for_each(|(it, n)| walk(it, format!("{pointer}/{n}"), found)),
            Json::Null => {}
            _ => drop(found.insert(pointer, json)),
        }
    }
    let mut found = BTreeMap::new();
    walk(json, String::new(), &mut found);
    found
}
