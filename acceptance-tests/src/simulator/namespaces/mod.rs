//! Event Hubs and Service Bus namespaces, in the shapes recorded by Azure Service Operator.

mod children;
mod rules;

use serde_json::{Value, json};

use super::azure::Azure;
use super::json::{TIMESTAMP, members, or, overlay, text};
use super::operations::Style;
use super::reply::{Answer, Reply, refuse_if};
use super::{NamespaceReply, id, identity, regions, router, tags};
use crate::Request;

/// All that a Service Bus PATCH can carry in `properties`, by the specification. The rest is ignored.
const SERVICE_BUS_PATCHABLE: [&str; 3] = ["encryption", "disableLocalAuth", "alternateName"];

fn is_event_hubs(id: &str) -> bool {
    id::is_a(id::top(id), "Microsoft.EventHub/namespaces")
}

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let path = &request.path;
    let live = azure.find(id::top(path)).cloned().ok_or_else(|| {
        Reply::error(404, "NamespaceNotFound", format!("Namespace '{}' not found", id::name(id::top(path))))
    });
    if path != id::top(path) {
        return children::serve(azure, request, &live?);
    }
    if request.is_write() {
        require_idle(azure, path)?;
        rules::check_tls_version(azure, request)?;
    }
    match (request.method.as_str(), live) {
        ("PUT", Err(_)) => create(azure, request),
        ("DELETE", Err(_)) => Ok(Reply::empty(204)),
        ("GET", live) => live.map(Reply::ok),
        ("PUT" | "PATCH", live) => update(azure, request, live?),
        ("DELETE", _) => Ok(delete(azure, request)),
        _ => Err(router::unsupported(request)),
    }
}

/// Recorded by the Azure SDK for .NET: the code is "429", and there is no `Retry-After`.
fn require_idle(azure: &Azure, id: &str) -> Answer<()> {
    if azure.is_busy(id) { Err(Reply::error(429, "429", "Namespace provisioning in transition.")) } else { Ok(()) }
}

fn create(azure: &mut Azure, request: &Request) -> Answer {
    refuse_if(azure.name_is_taken(&request.path), "BadRequest", "The specified name is not available.")?;
    let mut namespace = from_put(azure, request, &Value::Null)?;
    namespace["properties"]["zoneRedundant"] = rules::zone_redundant_at_create(azure, &namespace)?.into();
    rules::check(azure, &namespace, &Value::Null)?;
    children::create(azure, id::of(&namespace));
    let behaviour = &azure.behaviour;
    let shape = if is_event_hubs(&request.path) { behaviour.event_hubs_reply } else { behaviour.service_bus_reply };
    let (status, state) = match shape {
        NamespaceReply::Activating => (200, ("Created", "Activating")),
        _ => (201, ("Creating", "Creating")),
    };
    set_state(&mut namespace, state);
    azure.store(namespace.clone());
    let id = request.path.clone();
    let started = azure.begin(request, Style::Namespace, move |azure, error| {
        azure.edit(&id, |namespace| set_state(namespace, if error.is_some() { FAILED } else { READY }));
    });
    let reply = Reply::new(status, namespace);
    Ok(if shape == NamespaceReply::WithHeaders { started.with_both(reply) } else { reply })
}

fn update(azure: &mut Azure, request: &Request, mut live: Value) -> Answer {
    rules::check_zone_flag(azure, request, &live)?;
    let mut namespace =
        if request.method == "PUT" { from_put(azure, request, &live)? } else { patched(azure, request, &live)? };
    namespace["properties"]["zoneRedundant"] = live["properties"]["zoneRedundant"].clone();
    rules::check(azure, &namespace, &live)?;
    // Recorded: each update moves `updatedAt`.
    namespace["properties"]["updatedAt"] = format!("2026-02-01T00:00:00.{:07}Z", azure.operations.len()).into();
    set_state(&mut namespace, ("Updating", "Activating"));
    azure.store(namespace.clone());
    let id = request.path.clone();
    let started = azure.begin(request, Style::Namespace, move |azure, error| match error {
        None => azure.edit(&id, |namespace| set_state(namespace, READY)),
        Some(_) if azure.behaviour.failed_namespace_update_shows_new_values => {
            azure.edit(&id, |namespace| set_state(namespace, FAILED));
        }
        Some(_) => {
            set_state(&mut live, FAILED);
            azure.store(live);
        }
    });
    // Recorded: the answer echoes the flag that was sent, and the next GET says otherwise.
    overlay(&mut namespace["properties"], &json!({"zoneRedundant": request.body["properties"]["zoneRedundant"]}));
    let has_headers = is_event_hubs(&request.path) && azure.behaviour.event_hubs_reply == NamespaceReply::WithHeaders;
    Ok(if has_headers { started.with_both(Reply::new(202, namespace)) } else { Reply::ok(namespace) })
}

fn delete(azure: &mut Azure, request: &Request) -> Reply {
    let id = request.path.clone();
    azure.edit(&id, |namespace| set_state(namespace, ("Deleting", "Removing")));
    let started = azure.begin(request, Style::Namespace, move |azure, error| match error {
        None => azure.remove(&id),
        Some(_) => azure.edit(&id, |namespace| set_state(namespace, READY)),
    });
    let behaviour = &azure.behaviour;
    match if is_event_hubs(&request.path) { behaviour.event_hubs_reply } else { behaviour.service_bus_reply } {
        NamespaceReply::Activating => started.with_location(Reply::empty(202)),
        _ => started.with_both(Reply::empty(202)),
    }
}

const READY: (&str, &str) = ("Succeeded", "Active");
const FAILED: (&str, &str) = ("Failed", "Active");

fn set_state(namespace: &mut Value, (state, status): (&str, &str)) {
    overlay(&mut namespace["properties"], &json!({"provisioningState": state, "status": status}));
}

/// A PUT returns whatever it leaves out to its default.
fn from_put(azure: &Azure, request: &Request, live: &Value) -> Answer<Value> {
    let Request { path, body, .. } = request;
    let provider = if is_event_hubs(path) { "Microsoft.EventHub" } else { "Microsoft.ServiceBus" };
    let (name, region) = (id::name(path), regions::short(&body["location"]));
    let replica = json!({"locationName": region, "roleType": "Primary"});
    let mut properties = json!({
        "geoDataReplication": {"maxReplicationLagDurationInSeconds": 0, "locations": [replica]},
        "minimumTlsVersion": "1.2", "publicNetworkAccess": "Enabled", "disableLocalAuth": false,
        "metricId": format!("{}:{}", id::name(id::subscription(path)), name.to_lowercase()),
        "serviceBusEndpoint": format!("https://{name}.servicebus.windows.net:443/"),
        "createdAt": TIMESTAMP, "updatedAt": TIMESTAMP,
    });
    let own_defaults = if is_event_hubs(path) {
        json!({"isAutoInflateEnabled": false, "maximumThroughputUnits": 0, "kafkaEnabled": true})
    } else {
        json!({"premiumMessagingPartitions": or(&live["properties"]["premiumMessagingPartitions"], 0)})
    };
    overlay(&mut properties, &own_defaults);
    overlay(&mut properties, &body["properties"]);
    // Read-only by the specification.
    for replica in properties["geoDataReplication"]["locations"].as_array_mut().into_iter().flatten() {
        replica["replicaState"] = json!("Ready");
    }
    // Both spellings of the region are recorded.
    let location = if is_event_hubs(path) { regions::display(&body["location"]) } else { json!(region) };
    let mut namespace = json!({
        "id": or(&live["id"], id::canonical(path, &format!("{provider}/namespaces"))), "name": name,
        "type": format!("{provider}/Namespaces"), "location": location, "tags": tags::stored(azure, &body["tags"]),
        "sku": or(&body["sku"], json!({"name": "Standard"})), "properties": properties,
    });
    overlay(&mut namespace, &json!({"identity": identity::stored(azure, request, &live["identity"])?}));
    tidy(&mut namespace);
    Ok(namespace)
}

fn patched(azure: &Azure, request: &Request, live: &Value) -> Answer<Value> {
    let (body, mut namespace) = (&request.body, live.clone());
    let carried = |name: &str| is_event_hubs(&request.path) || SERVICE_BUS_PATCHABLE.contains(&name);
    let sent = members(&body["properties"]).filter(|(name, _)| carried(name));
    overlay(&mut namespace["properties"], &sent.map(|(name, value)| (name, value.clone())).collect());
    overlay(&mut namespace["sku"], &body["sku"]);
    if !body["tags"].is_null() {
        namespace["tags"] = tags::stored(azure, &body["tags"]);
    }
    if !body["identity"].is_null() {
        super::json::remove(&mut namespace, "identity");
        overlay(&mut namespace, &json!({"identity": identity::stored(azure, request, &live["identity"])?}));
    }
    tidy(&mut namespace);
    Ok(namespace)
}

/// Recorded: Service Bus has a capacity only in Premium.
fn tidy(namespace: &mut Value) {
    let tier = text(&namespace["sku"]["name"]);
    let tier = ["Basic", "Standard", "Premium"].into_iter().find(|known| known.eq_ignore_ascii_case(tier));
    let mut sku = json!({"name": tier, "tier": tier});
    if is_event_hubs(id::of(namespace)) || tier == Some("Premium") {
        sku["capacity"] = or(&namespace["sku"]["capacity"], 1);
    }
    namespace["sku"] = sku;
    // Assumed from azurerm's reports of replacement: Premium has one partition unless more were asked for.
    if tier == Some("Premium") && namespace["properties"]["premiumMessagingPartitions"] == 0 {
        namespace["properties"]["premiumMessagingPartitions"] = json!(1);
    }
}
