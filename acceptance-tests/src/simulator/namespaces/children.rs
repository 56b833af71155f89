//! A namespace's network rule set and its root access keys.

use serde_json::{Value, json};

use super::{is_event_hubs, require_idle};
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{items, or, overlay, secret, text};
use crate::simulator::reply::{Answer, Reply, refuse_if};
use crate::simulator::{generic, id, router};

const ROOT_RULE: &str = "RootManageSharedAccessKey";

pub fn create(azure: &mut Azure, namespace: &str) {
    let id = format!("{namespace}/authorizationRules/{ROOT_RULE}");
    azure.store(json!({"id": id, "name": ROOT_RULE, "properties": {"rights": ["Listen", "Manage", "Send"]}}));
    azure.hidden.insert(id::key(&id), json!({"primary": secret(), "secondary": secret()}));
    azure.store(rule_set(namespace, &Value::Null));
}

pub fn serve(azure: &mut Azure, request: &Request, namespace: &Value) -> Answer {
    match (request.method.as_str(), id::below_top(&request.path).as_str()) {
        ("GET", "networkrulesets/default") => {
            let mut rules = azure.require(&request.path)?;
            if azure.behaviour.rule_set_shares_public_access {
                rules["properties"]["publicNetworkAccess"] = namespace["properties"]["publicNetworkAccess"].clone();
            }
            Ok(Reply::ok(rules))
        }
        ("PUT", "networkrulesets/default") => put_rule_set(azure, request, namespace),
        (_, "networkrulesets/default") => Err(router::unsupported(request)),
        ("POST", "authorizationrules/rootmanagesharedaccesskey/listkeys") => list_keys(azure, request, namespace),
        _ => generic::serve(azure, request),
    }
}

fn rule_set(namespace: &str, sent: &Value) -> Value {
    let mut properties = json!({
        "publicNetworkAccess": "Enabled", "defaultAction": "Allow", "virtualNetworkRules": [], "ipRules": [],
        "trustedServiceAccessEnabled": false,
    });
    overlay(&mut properties, sent);
    let kind = format!("{}/NetworkRuleSets", id::type_of(namespace));
    let id = format!("{namespace}/networkRuleSets/default");
    json!({"id": id, "name": "default", "type": kind, "properties": properties})
}

/// Synchronous, by the specification. The quirks are those that azurerm works around.
fn put_rule_set(azure: &mut Azure, request: &Request, namespace: &Value) -> Answer {
    let (id, tier) = (id::of(namespace), text(&namespace["sku"]["name"]));
    require_idle(azure, id)?;
    refuse_if(is_event_hubs(id) && tier == "Basic", "BadRequest", "The Basic tier has no network rules.")?;
    let mut rules = rule_set(id, &request.body["properties"]);
    let properties = &mut rules["properties"];
    let subnets = items(&properties["virtualNetworkRules"]).iter().rev().map(|rule| subnet_rule(azure, rule));
    let subnets: Vec<_> = subnets.collect::<Answer<_>>()?;
    let needs_premium = !is_event_hubs(id) && tier != "Premium" && !subnets.is_empty();
    refuse_if(needs_premium, "BadRequest", "Virtual network rules need the Premium tier.")?;
    let address_rule = |rule: &Value| json!({"ipMask": rule["ipMask"], "action": or(&rule["action"], "Allow")});
    let addresses: Vec<_> = items(&properties["ipRules"]).iter().map(address_rule).collect();
    let access = properties["publicNetworkAccess"].clone();
    let keeps_deny = access == "Disabled" && azure.behaviour.deny_without_rules_kept_when_private;
    if subnets.is_empty() && addresses.is_empty() && !keeps_deny {
        properties["defaultAction"] = json!("Allow");
    }
    overlay(properties, &json!({"virtualNetworkRules": subnets, "ipRules": addresses}));
    if azure.behaviour.rule_set_shares_public_access {
        azure.edit(id, |namespace| namespace["properties"]["publicNetworkAccess"] = access);
    }
    azure.store(rules.clone());
    Ok(Reply::ok(rules))
}

/// Subnet IDs come back partly in lower case.
fn subnet_rule(azure: &Azure, sent: &Value) -> Answer<Value> {
    let subnet = id::of(&sent["subnet"]);
    refuse_if(azure.find(subnet).is_none(), "BadRequest", format!("The subnet '{subnet}' was not found."))?;
    Ok(json!({
        "subnet": {"id": id::with_group_as(subnet, str::to_lowercase)},
        "ignoreMissingVnetServiceEndpoint": or(&sent["ignoreMissingVnetServiceEndpoint"], false),
    }))
}

fn list_keys(azure: &Azure, request: &Request, namespace: &Value) -> Answer {
    let missing = || Reply::error(404, "NotFound", format!("The authorization rule '{ROOT_RULE}' does not exist."));
    let keys = azure.hidden.get(&id::key(id::prefix(&request.path, 10))).ok_or_else(missing)?;
    let refused = namespace["properties"]["disableLocalAuth"] == true && !azure.behaviour.list_keys_without_local_auth;
    refuse_if(refused, "BadRequest", "Keys cannot be listed while local authentication is disabled.")?;
    let connection = |host: &Value, key: &Value| {
        let (host, key) = (text(host), text(key));
        format!("Endpoint=sb://{host}.servicebus.windows.net/;SharedAccessKeyName={ROOT_RULE};SharedAccessKey={key}")
    };
    let mut body = json!({
        "keyName": ROOT_RULE, "primaryKey": keys["primary"], "secondaryKey": keys["secondary"],
        "primaryConnectionString": connection(&namespace["name"], &keys["primary"]),
        "secondaryConnectionString": connection(&namespace["name"], &keys["secondary"]),
    });
    // By the specification, only a paired namespace has these.
    if let Some(alias) = azure.children(&format!("{}/disasterRecoveryConfigs", id::of(namespace))).first() {
        body["aliasPrimaryConnectionString"] = json!(connection(&alias["name"], &keys["primary"]));
        body["aliasSecondaryConnectionString"] = json!(connection(&alias["name"], &keys["secondary"]));
    }
    Ok(Reply::ok(body))
}
