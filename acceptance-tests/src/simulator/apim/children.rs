//! What is under a service: portal settings, tenant access, and the sample API and products.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Value, json};

use super::{Tier, require_idle};
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{overlay, remove, secret, text};
use crate::simulator::reply::{Answer, Reply, refuse_if};
use crate::simulator::{generic, id, router};

/// Gives a classic service the settings that it lacks and, if it is new, the samples. Sign-up begins switched on.
pub fn create(azure: &mut Azure, service: &Value, is_new: bool) {
    if !Tier::of(service).is_ok_and(Tier::is_classic) {
        return;
    }
    let terms = json!({"enabled": false, "text": null, "consentRequired": false});
    let off = json!({"enabled": false});
    let mut children = vec![
        ("portalsettings/signin", off.clone()),
        ("portalsettings/signup", json!({"enabled": true, "termsOfService": terms})),
        ("portalsettings/delegation", json!({"url": null, "subscriptions": off, "userRegistration": off})),
        ("tenant/access", json!({"principalId": "integration", "enabled": false})),
    ];
    if is_new {
        children.push(("apis/echo-api", json!({"displayName": "Echo API", "path": "echo", "isCurrent": true})));
        children.push(("products/starter", json!({"displayName": "Starter", "state": "published"})));
        children.push(("products/unlimited", json!({"displayName": "Unlimited", "state": "published"})));
    }
    for (path, properties) in children {
        let id = format!("{}/{path}", id::of(service));
        if azure.find(&id).is_none() {
            azure.store(json!({"id": id, "name": id::name(&id), "type": id::type_of(&id), "properties": properties}));
        }
    }
    let keys = json!({"primaryKey": secret(), "secondaryKey": secret()});
    azure.hidden.entry(id::key(&format!("{}/tenant/access", id::of(service)))).or_insert(keys);
}

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let service = azure.require(id::top(&request.path))?;
    if request.is_write() {
        require_idle(azure, id::of(&service))?;
    }
    let below = id::below_top(&request.path);
    if below.starts_with("portalsettings/") || below.starts_with("tenant/") {
        // azurerm skips these outside the classic tiers. The refusal is assumed.
        let message = "Method not allowed in this pricing tier.";
        refuse_if(!Tier::of(&service)?.is_classic(), "MethodNotAllowedInPricingTier", message)?;
        return setting(azure, request);
    }
    // By the specification, a product that has subscriptions goes only together with them.
    let orphans =
        request.is("DELETE", "products/*") && request.parameter("deleteSubscriptions").as_deref() != Some("true");
    refuse_if(orphans, "ValidationError", "A product with subscriptions needs 'deleteSubscriptions=true'.")?;
    generic::serve(azure, request)
}

/// Secrets are kept aside, and come back only from `listSecrets`.
fn setting(azure: &mut Azure, request: &Request) -> Answer {
    let mut setting = azure.require(id::prefix(&request.path, 10))?;
    let key = id::key(id::of(&setting));
    // By the specification, a setting has its etag in a header alone.
    let etag = format!("\"{:x}\"", BuildHasherDefault::<DefaultHasher>::new().hash_one(setting.to_string()));
    // azurerm 3.51 sends an empty `If-Match` here, so that cannot be a precondition.
    if request.header("if-match").is_some_and(|sent| !["", "*", &etag].contains(&sent)) {
        return Err(Reply::error(412, "PreconditionFailed", "The resource was modified since the last retrieval."));
    }
    match request.method.as_str() {
        "GET" => Ok(Reply::ok(setting).header("etag", etag)),
        "POST" if request.is("POST", "listSecrets") => {
            let is_access = key.ends_with("tenant/access");
            let mut secrets = if is_access { setting["properties"].take() } else { json!({"validationKey": null}) };
            if is_access {
                // Recorded: only `listSecrets` has the `id`.
                secrets["id"] = json!("access");
            }
            overlay(&mut secrets, azure.hidden.get(&key).unwrap_or(&Value::Null));
            Ok(Reply::ok(secrets))
        }
        "PUT" | "PATCH" => {
            let mut sent = request.body["properties"].clone();
            let secrets = ["validationKey", "primaryKey", "secondaryKey"].map(|name| (name, remove(&mut sent, name)));
            overlay(azure.hidden.entry(key).or_default(), &secrets.into_iter().collect());
            overlay(&mut setting["properties"], &sent);
            let properties = &setting["properties"];
            let delegates =
                properties["subscriptions"]["enabled"] == true || properties["userRegistration"]["enabled"] == true;
            refuse_if(delegates && text(&properties["url"]).is_empty(), "ValidationError", "Delegation needs a URL.")?;
            azure.store(setting.clone());
            Ok(Reply::ok(setting))
        }
        _ => Err(router::unsupported(request)),
    }
}
