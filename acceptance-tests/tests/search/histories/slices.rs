//! The resources that are a slice of another's object. Here each counts as an object of its own, cut out of its host,
//! so that the invariants judge it as they judge any other.

use std::collections::BTreeMap;

use acceptance_tests::Prerequisites;
use azfix::value::Json;
use serde_json::json;

use super::configuration::LABEL;
use super::kind::{Argument, Host, Kind};
use super::truth::Truth;
use crate::cases::slices::VAULT;
use crate::cases::{ASSOCIATION, BUS_KEY, DOMAIN, HUBS_KEY};

/// A key has its namespace's ID, so histories add this to tell the two apart.
pub const KEY_SUFFIX: &str = "/encryption";
const DOMAIN_SUFFIX: &str = "/customdomains/default";
/// How the host names of a custom domain end, and those of a service's own block do not.
const DOMAIN_NAME: &str = ".example.org";
const GROUPS: &str = "/properties/applicationSecurityGroups";
const HOSTNAMES: &str = "/properties/hostnameConfigurations";

/// The ID of the object that requests for this ID go to.
pub fn object_of(id: &str) -> &str {
    let host = id.split_once('|').map(|(host, _)| host);
    host.or(id.strip_suffix(KEY_SUFFIX)).or(id.strip_suffix(DOMAIN_SUFFIX)).unwrap_or(id)
}

pub fn is_slice(id: &str) -> bool {
    object_of(id) != id
}

/// Azure cannot remove a key, and an endpoint that is `Disconnected` takes no write that would end an association.
pub fn cannot_be_removed(id: &str, truth: &Truth) -> bool {
    let is_disconnected = truth.picture(object_of(id)).0.to_string().contains("\"Disconnected\"");
    id.ends_with(KEY_SUFFIX) || (id.contains('|') && is_disconnected)
}

/// Takes the history's slices out of their hosts, and gives them by ID. Each has its host's provisioning state.
pub fn cut_out(objects: &mut BTreeMap<String, Json>) -> Vec<(String, Json)> {
    let mut slices = Vec::new();
    for (id, host) in objects {
        let mut found = Vec::new();
        for group in extract(host, GROUPS, |group| text(group, "id").contains(LABEL)) {
            found.push((format!("|{}", text(&group, "id").to_lowercase()), json!({})));
        }
        let encryption = host.pointer_mut("/properties/encryption").map(Json::take);
        found.extend(encryption.filter(Json::is_object).map(|encryption| (KEY_SUFFIX.into(), encryption)));
        let names = extract(host, HOSTNAMES, |entry| text(entry, "hostName").ends_with(DOMAIN_NAME));
        if !names.is_empty() {
            let of = |kind: &str| Json::from_iter(names.iter().filter(|entry| entry["type"] == kind).cloned());
            found.push((DOMAIN_SUFFIX.into(), json!({"gateway": of("Proxy"), "portal": of("DeveloperPortal")})));
        }
        for (suffix, mut properties) in found {
            for state in ["provisioningState", "targetProvisioningState"] {
                properties[state] = host["properties"][state].clone();
            }
            slices.push((format!("{id}{suffix}"), json!({"properties": properties})));
        }
    }
    slices
}

fn extract(host: &mut Json, list: &str, is_ours: impl Fn(&Json) -> bool) -> Vec<Json> {
    let items = host.pointer_mut(list).and_then(Json::as_array_mut);
    items.map(|items| items.extract_if(.., |item| is_ours(item)).collect()).unwrap_or_default()
}

fn text<'a>(object: &'a Json, member: &str) -> &'a str {
    object[member].as_str().unwrap_or_default()
}

pub fn association(it: &Prerequisites) -> Kind {
    let required = json!({
        "private_endpoint_id": it.id("Microsoft.Network/privateEndpoints/host-{label}"),
        "application_security_group_id": it.id("Microsoft.Network/applicationSecurityGroups/{label}"),
    });
    Kind {
        reference: Some(("/private_endpoint_id", &["private_endpoint"])),
        host: Some(Host { needs: json!({}), leaves_out: &[], takes_many: true }),
        drifts: vec![(GROUPS, json!([{"id": it.id("Microsoft.Network/asg/theirs")}]))],
        ..Kind::new(ASSOCIATION, "{private_endpoint_id}|{application_security_group_id}", required)
    }
}

fn key(name: &str, id: &'static str, required: Json, keys: Argument) -> Kind {
    let needs = json!({"sku": "Premium", "identity": [{"type": "SystemAssigned"}]});
    Kind {
        host: Some(Host { needs, leaves_out: &["/identity"], takes_many: false }),
        arguments: vec![keys],
        drifts: vec![("/properties/disableLocalAuth", json!(true))],
        ..Kind::new(name, id, required)
    }
}

const KEYS: &str = "/properties/keyVaultProperties";

fn url(key: &str) -> String {
    format!("{VAULT}/keys/{key}")
}

pub fn event_hubs_key(it: &Prerequisites) -> Kind {
    let values = [&["one"][..], &["two"], &["one", "two"]].map(|keys| {
        (keys.iter().map(|key| url(key)).collect(), keys.iter().map(|key| json!({"keyName": key})).collect())
    });
    let required = json!({"eventhub_namespace_id": it.id("Microsoft.EventHub/namespaces/host-{label}")});
    let keys = Argument::new("/key_vault_key_ids", KEYS, values);
    Kind {
        reference: Some(("/eventhub_namespace_id", &["eventhub_namespace"])),
        ..key(HUBS_KEY, "{eventhub_namespace_id}/encryption", required, keys)
    }
}

pub fn service_bus_key(it: &Prerequisites) -> Kind {
    let values = ["one", "two"].map(|key| (json!(url(key)), json!([{"keyName": key}])));
    let required = json!({"namespace_id": it.id("Microsoft.ServiceBus/namespaces/host-{label}")});
    Kind {
        reference: Some(("/namespace_id", &["servicebus_namespace"])),
        ..key(BUS_KEY, "{namespace_id}/encryption", required, Argument::new("/key_vault_key_id", KEYS, values))
    }
}

pub fn custom_domain(it: &Prerequisites) -> Kind {
    let named = |stem: &str| {
        let (name, secret) = (format!("{stem}{DOMAIN_NAME}"), format!("{VAULT}/secrets/tls"));
        (json!([{"host_name": name, "key_vault_certificate_id": secret}]), json!([{"hostName": name}]))
    };
    let required = json!({"api_management_id": it.id("Microsoft.ApiManagement/service/host-{label}")});
    Kind {
        reference: Some(("/api_management_id", &["api_management"])),
        host: Some(Host { needs: json!({}), leaves_out: &["/hostname_configuration"], takes_many: false }),
        arguments: vec![
            Argument::new("/gateway", "/properties/gateway", [named("api"), named("www")]),
            Argument::new("/developer_portal", "/properties/portal", [named("docs")]).or_else(json!([])),
        ],
        drifts: vec![("/properties/publisherName", json!("Theirs"))],
        ..Kind::new(DOMAIN, "{api_management_id}/customDomains/default", required)
    }
}
