//! The subscription: its resource providers, its resource groups and paged lists.

use serde_json::{Value, json};

use super::azure::Azure;
use super::json::{members, or, text};
use super::operations::Style;
use super::reply::{Answer, Reply};
use super::{TENANT_ID, id, regions, router};
use crate::Request;

const PROVIDERS: [&str; 9] = [
    "Microsoft.ApiManagement",
    "Microsoft.Cache",
    "Microsoft.EventHub",
    "Microsoft.KeyVault",
    "Microsoft.ManagedIdentity",
    "Microsoft.Network",
    "Microsoft.Resources",
    "Microsoft.ServiceBus",
    "Microsoft.Storage",
];

pub fn describe(request: &Request) -> Reply {
    let id = &request.path;
    Reply::ok(json!({
        "id": id, "subscriptionId": id::name(id), "tenantId": TENANT_ID, "displayName": "Simulated", "state": "Enabled",
    }))
}

pub fn providers(azure: &Azure, request: &Request) -> Reply {
    page(azure, request, PROVIDERS.iter().map(|namespace| provider(azure, request, namespace).body).collect())
}

pub fn provider(azure: &Azure, request: &Request, namespace: &str) -> Reply {
    let namespace = spelled(namespace);
    let state = if azure.unregistered.contains(&id::key(namespace)) { "NotRegistered" } else { "Registered" };
    let id = format!("{}/providers/{namespace}", id::subscription(&request.path));
    Reply::ok(json!({"id": id, "namespace": namespace, "registrationState": state, "resourceTypes": []}))
}

/// The answer says `Registering`, and the next read `Registered`.
pub fn register(azure: &mut Azure, request: &Request, namespace: &str) -> Reply {
    let mut reply = provider(azure, request, namespace);
    if azure.unregistered.remove(namespace) {
        reply.body["registrationState"] = json!("Registering");
    }
    reply
}

pub fn require_registration(azure: &Azure, namespace: &str) -> Answer<()> {
    if !azure.unregistered.contains(namespace) {
        return Ok(());
    }
    let (code, namespace) = ("MissingSubscriptionRegistration", spelled(namespace));
    let message = format!("The subscription is not registered to use namespace '{namespace}'.");
    let details = json!([{"code": code, "target": namespace, "message": message}]);
    Err(Reply::new(409, json!({"error": {"code": code, "message": message, "details": details}})))
}

fn spelled(namespace: &str) -> &str {
    PROVIDERS.into_iter().find(|known| known.eq_ignore_ascii_case(namespace)).unwrap_or(namespace)
}

pub fn require_group(azure: &Azure, id: &str) -> Answer<Value> {
    let message = || format!("Resource group '{}' could not be found.", id::name(id::group(id)));
    azure.find(id::group(id)).cloned().ok_or_else(|| Reply::error(404, "ResourceGroupNotFound", message()))
}

pub fn group(azure: &mut Azure, request: &Request) -> Answer {
    let Request { path, body, .. } = request;
    let live = require_group(azure, path);
    match request.method.as_str() {
        "GET" => live.map(Reply::ok),
        "HEAD" => Ok(Reply::empty(if live.is_ok() { 204 } else { 404 })),
        "PUT" => {
            regions::check(&body["location"], live.as_ref().ok())?;
            let group = json!({
                "id": format!("{}/resourceGroups/{}", id::subscription(path), id::name(path)),
                "name": id::name(path),
                "type": "Microsoft.Resources/resourceGroups",
                "location": regions::short(&body["location"]),
                "tags": or(&body["tags"], json!({})),
                "properties": {"provisioningState": "Succeeded"},
            });
            azure.store(group.clone());
            Ok(Reply::new(if live.is_ok() { 200 } else { 201 }, group))
        }
        "PATCH" => {
            azure.edit(path, |group| group["tags"] = or(&body["tags"], group["tags"].clone()));
            require_group(azure, path).map(Reply::ok)
        }
        "DELETE" => {
            let id = id::of(&live?).to_owned();
            azure.set_state(&id, "Deleting");
            let started = azure.begin(request, Style::Resources, move |azure, error| match error {
                None => azure.remove(&id),
                Some(_) => azure.set_state(&id, "Succeeded"),
            });
            Ok(started.with_location(Reply::empty(202)))
        }
        _ => Err(router::unsupported(request)),
    }
}

/// Understands `$filter=tagName eq 'a'`, with or without `and tagValue eq 'b'`.
pub fn groups(azure: &Azure, request: &Request) -> Reply {
    let filter = request.parameter("$filter").unwrap_or_default();
    let quoted: Vec<_> = filter.split('\'').skip(1).step_by(2).collect();
    let mut groups = azure.children(&request.path);
    if let Some(name) = quoted.first() {
        let has_value = |value: &Value| quoted.get(1).is_none_or(|wanted| text(value) == *wanted);
        groups.retain(|group| {
            members(&group["tags"]).any(|(tag, value)| tag.eq_ignore_ascii_case(name) && has_value(value))
        });
    }
    page(azure, request, groups)
}

pub fn resources(azure: &Azure, request: &Request) -> Reply {
    let group = id::key(id::group(&request.path));
    let is_member = |key: &str| id::group(key) == group && key != group && id::top(key) == key;
    let summary = |object: &Value| {
        ["id", "name", "type", "location", "tags"].into_iter().map(|name| (name, object[name].clone())).collect()
    };
    page(azure, request, azure.objects.iter().filter(|(key, _)| is_member(key)).map(|(_, it)| summary(it)).collect())
}

/// The objects of one type in `scope`, which is the key of a subscription or a resource group.
pub fn list(azure: &Azure, request: &Request, scope: &str, resource_type: &str) -> Reply {
    let in_scope = |object: &&Value| id::key(id::of(object)).starts_with(&format!("{scope}/"));
    page(azure, request, azure.all(resource_type).filter(in_scope).cloned().collect())
}

pub fn page(azure: &Azure, request: &Request, all: Vec<Value>) -> Reply {
    let token = request.parameter("$skiptoken").and_then(|token| token.strip_suffix("==")?.parse().ok());
    let is_empty_page = token.is_none() && azure.behaviour.empty_first_page;
    let start: usize = token.unwrap_or(0);
    let end = if is_empty_page { 0 } else { start + azure.behaviour.page_size };
    let mut body = json!({"value": all.get(start..end.min(all.len())).unwrap_or_default()});
    if is_empty_page || end < all.len() {
        let query = request.query.split("&%24skiptoken").next().unwrap_or_default();
        body["nextLink"] = json!(format!("{}{}?{query}&%24skiptoken={end}%3d%3d", azure.url, request.path));
    }
    Reply::ok(body)
}
