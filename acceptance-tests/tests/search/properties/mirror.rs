//! An Azure that has no rules and stores just what it is sent, so that it takes any configuration.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use azfix::schema::Resource;
use azfix::value::Json;
use http::Response;
use serde_json::json;

use crate::declarations::candidates;
use crate::rig::Provider;

/// Collections, and children that exist without being created.
const LISTS: [&str; 4] = ["/privatednszonegroups", "/locations", "/apis", "/products"];
const SETTINGS: [&str; 3] = ["/networkrulesets/", "/portalsettings/", "/tenant/"];

/// For a slice, each host that a configuration may name, with each identity that it may name.
fn hosts(resource: &Resource) -> BTreeMap<String, Json> {
    let values = |name: &str| -> Vec<String> {
        let named = resource.fields.iter().filter(|field| field.name == name);
        named.flat_map(candidates::of).map(|id| id.text().to_lowercase()).collect()
    };
    let assigned: Json = values("user_assigned_identity_id").into_iter().map(|id| (id, json!({}))).collect();
    let identity = json!({"type": "SystemAssigned, UserAssigned", "userAssignedIdentities": assigned});
    let ids = resource.slice().into_iter().flat_map(|slice| values(slice.host_argument));
    ids.map(|id| (id, json!({"identity": identity, "properties": {}}))).collect()
}

pub fn provider(resource: &Resource) -> Arc<Provider> {
    let objects = Mutex::new(hosts(resource));
    let server = move |request: http::Request<tokio_util::bytes::Bytes>| {
        let body = serde_json::from_slice(request.body()).unwrap_or_default();
        let found = answer(&mut objects.lock().unwrap(), request.method().as_str(), request.uri().path(), body);
        let (status, body) = found.map_or((404, json!({"error": {"code": "ResourceNotFound"}})), |body| (200, body));
        Response::builder().status(status).body(body.to_string()).ok()
    };
    Provider::new("mirror.test", &json!({}), server, || "token".into())
}

fn answer(objects: &mut BTreeMap<String, Json>, method: &str, path: &str, mut body: Json) -> Option<Json> {
    let key = path.to_lowercase();
    let is_below = |other: &str| other.starts_with(&format!("{key}/"));
    if let Some(tagged) = key.strip_suffix("/providers/microsoft.resources/tags/default") {
        let tags = &mut objects.get_mut(tagged)?["tags"];
        if body["operation"] != "Merge" {
            *tags = json!({});
        }
        merge(tags, body["properties"]["tags"].take());
        return Some(json!({}));
    }
    if method != "POST" && SETTINGS.iter().any(|setting| key.contains(setting)) {
        objects.entry(key.clone()).or_insert(json!({"properties": {}}));
    }
    match method {
        "GET" if LISTS.iter().any(|list| key.ends_with(list)) => {
            let below = objects.iter().filter(|(other, _)| is_below(other));
            let items: Vec<_> = below.map(|(_, object)| object).collect();
            Some(json!({"value": items}))
        }
        "GET" => objects.get(&key).cloned(),
        "PUT" => {
            merge(&mut body, json!({"id": path, "name": path.rsplit('/').next()}));
            objects.insert(key, body.clone());
            Some(body)
        }
        "PATCH" => {
            let object = objects.get_mut(&key)?;
            merge(&mut object["properties"], body.as_object_mut()?.remove("properties").unwrap_or_default());
            merge(object, body);
            Some(object.clone())
        }
        "DELETE" => {
            objects.retain(|other, _| *other != key && !is_below(other));
            Some(json!({}))
        }
        // Secrets are the properties of the object that they are listed on.
        _ => Some(objects.get(key.rsplit_once('/')?.0).map_or(json!({}), |object| object["properties"].clone())),
    }
}

fn merge(object: &mut Json, members: Json) {
    members.as_object().into_iter().flatten().for_each(|(name, member)| object[name] = member.clone());
}
