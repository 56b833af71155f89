//! Real objects: each is imported, its generated configuration plans empty, and an edit changes nothing else.
//!
//! The recordings are other projects' work and are not in this repository, so the test is ignored. `AZFIX_RECORDINGS`
//! names their folder, whose `bodies/` has JSON files of the form `{"type", "body", "children", "parent"}`.
//!
//! The simulator would bring a body into its own shape. So the server here has no rules, and the writes are judged.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use azfix::resources;
use azfix::schema::lens;
use azfix::value::Json;
use http::{Request, Response};
use serde_json::json;
use tokio_util::bytes::Bytes;

use crate::declarations::generated::generated;
use crate::rig::{Action, Core, Provider, configuration, paused};

/// Members that only Azure sets, and that no write may have.
const AZURES_OWN: [&str; 18] = [
    "clientId",
    "principalId",
    "tenantId",
    "systemData",
    "provisioningState",
    "createdAt",
    "updatedAt",
    "metricId",
    "serviceBusEndpoint",
    "replicaState",
    "resourceGuid",
    "networkInterfaces",
    "customDnsConfigs",
    "recordSets",
    "fqdn",
    "profileMonitorStatus",
    "endpointMonitorStatus",
    "gatewayRegionalUrl",
];

#[derive(Default)]
struct Store {
    /// By their IDs in lower case.
    objects: BTreeMap<String, Json>,
    /// The JSON pointer of each value that a write has changed, dropped or wrongly repeated.
    touched: Vec<String>,
}

impl Store {
    fn answer(&mut self, request: &Request<Bytes>) -> (u16, Json) {
        let path = request.uri().path().to_lowercase().replace("%20", " ");
        let sent: Json = serde_json::from_slice(request.body()).unwrap_or_default();
        if let Some(id) = path.strip_suffix("/providers/microsoft.resources/tags/default") {
            assert_eq!(sent["operation"], "Merge");
            let mut tags = json!({});
            merge(&mut tags, &self.objects[id]["tags"]);
            merge(&mut tags, &sent["properties"]["tags"]);
            return self.write(id, false, &json!({"tags": tags}));
        }
        match request.method().as_str() {
            "GET" if path.ends_with("/privatednszonegroups") => {
                let groups = self.objects.iter().filter(|(id, _)| id.starts_with(&path));
                (200, json!({"value": groups.map(|(_, group)| group).collect::<Vec<_>>()}))
            }
            "GET" => match self.objects.get(&path) {
                Some(object) => (200, object.clone()),
                None => (404, json!({"error": {"code": "ResourceNotFound", "message": "It was not recorded."}})),
            },
            "POST" => (200, json!({})),
            method => self.write(&path, method == "PUT", &sent),
        }
    }

    fn write(&mut self, id: &str, is_put: bool, sent: &Json) -> (u16, Json) {
        let object = self.objects.entry(id.to_owned()).or_default();
        let (before, after) = (leaves(object, ""), leaves(sent, ""));
        let is_azures = |pointer: &str| {
            pointer == "/properties/status" || pointer.split('/').any(|member| AZURES_OWN.contains(&member))
        };
        // A PATCH replaces each member, and each member of `properties`, that it has.
        let is_replaced = |pointer: &str| {
            let depth = if pointer.starts_with("/properties/") { 3 } else { 2 };
            is_put || sent.pointer(&pointer.split('/').take(depth).collect::<Vec<_>>().join("/")).is_some()
        };
        let changed = after.keys().filter(|&at| before.get(at) != after.get(at) || is_azures(at));
        let dropped = before.keys().filter(|&at| !after.contains_key(at) && is_replaced(at) && !is_azures(at));
        self.touched.extend(changed.chain(dropped).cloned());
        merge(object, sent);
        (200, object.clone())
    }
}

fn merge(object: &mut Json, sent: &Json) {
    for (name, value) in sent.as_object().into_iter().flatten() {
        match value {
            Json::Object(_) => merge(&mut object[name], value),
            _ => object[name] = value.clone(),
        }
    }
}

/// Each string, number and flag by its JSON pointer.
fn leaves(json: &Json, at: &str) -> BTreeMap<String, Json> {
    match json {
        Json::Null => BTreeMap::new(),
        Json::Object(members) => members.iter().flat_map(|(name, it)| leaves(it, &format!("{at}/{name}"))).collect(),
        Json::Array(items) => items.iter().enumerate().flat_map(|(n, it)| leaves(it, &format!("{at}/{n}"))).collect(),
        _ => BTreeMap::from([(at.to_owned(), json.clone())]),
    }
}

/// Edits one argument, and gives the places in Azure's JSON that may change for it.
fn edit(kind: &str, config: &mut Json, state: &Json) -> &'static [&'static str] {
    let flip = |flag: &mut Json| *flag = json!(*flag == false);
    match kind {
        "private_endpoint" => return edit_endpoint(config, state),
        "traffic_manager_profile" => config["dns_config"][0]["ttl"] = json!(777),
        "eventhub_namespace" => flip(&mut config["local_authentication_enabled"]),
        "servicebus_namespace" => flip(&mut config["local_auth_enabled"]),
        "api_management" => config["publisher_name"] = json!("Edited"),
        _ => config["weight"] = json!(777),
    }
    match kind {
        "traffic_manager_profile" => &["/properties/dnsConfig/ttl"],
        "eventhub_namespace" | "servicebus_namespace" => &["/properties/disableLocalAuth"],
        "api_management" => &["/properties/publisherName"],
        // Azure works out the last two from the target.
        "traffic_manager_azure_endpoint" => {
            &["/properties/weight", "/properties/target", "/properties/endpointLocation"]
        }
        _ => &["/properties/weight"],
    }
}

/// Little of an endpoint can change in place, so the edit depends on what it has.
fn edit_endpoint(config: &mut Json, state: &Json) -> &'static [&'static str] {
    let address = &state["custom_dns_configs"][0]["ip_addresses"][0];
    if state["private_service_connection"][0]["is_manual_connection"] == true {
        config["private_service_connection"][0]["request_message"] = json!("Edited");
        &["/properties/manualPrivateLinkServiceConnections/0/properties/requestMessage"]
    } else if !state["ip_configuration"][0].is_null() {
        config["ip_configuration"][0]["name"] = json!("edited");
        &["/properties/ipConfigurations/0/name"]
    } else if address.is_string() {
        config["ip_configuration"] = json!([{"name": "pinned", "private_ip_address": address}]);
        &["/properties/ipConfigurations/0"]
    } else {
        let zone = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/privateDnsZones/edited.example.com";
        let name = state["private_dns_zone_group"][0]["name"].as_str().unwrap_or("edited");
        config["private_dns_zone_group"] = json!([{"name": name, "private_dns_zone_ids": [zone]}]);
        &["/name", "/properties/privateDnsZoneConfigs/0"]
    }
}

async fn check(recorded: &Json) {
    let (kind, id) = (lens::text(recorded, "type"), lens::text(recorded, "body/id"));
    let resource = resources::find(&format!("azfix_{kind}")).unwrap();
    let objects = lens::items(&recorded["children"]).iter().chain([&recorded["body"], &recorded["parent"]]);
    let objects = objects.map(|object| (lens::text(object, "id").to_lowercase(), object.clone())).collect();
    let store = Arc::new(Mutex::new(Store { objects, ..Store::default() }));
    let served = store.clone();
    let server = move |request: Request<Bytes>| {
        let (status, body) = served.lock().unwrap().answer(&request);
        Response::builder().status(status).body(body.to_string()).ok()
    };
    let block = json!({"subscription_id": id.split('/').nth(2)});
    let mut core = Core::new(&Provider::new("recordings.invalid", &block, server, || "token".into()), resource);

    core.import(id).await.assert_success();
    let mut config = generated(&resource.fields, &core.state).to_json();
    let (plan, said) = core.plan(&configuration(resource, &config), false);
    said.assert_success();
    assert_eq!(plan.action, Action::Keep);

    let state = core.state.to_json();
    let mut apply = async |config: &Json, expected: &[&str]| {
        let config = configuration(resource, config);
        assert_eq!(core.plan(&config, false).0.action, Action::Update);
        core.apply(&config).await.assert_success();
        core.assert_settled(&config).await;
        let touched = std::mem::take(&mut store.lock().unwrap().touched);
        let is_expected = |at: &String| expected.iter().any(|place| format!("{at}/").starts_with(&format!("{place}/")));
        assert!(!touched.is_empty() && touched.iter().all(is_expected), "expected {expected:?}, and got {touched:?}");
    };
    if resource.has_tags() {
        config["tags"]["edited"] = json!("yes");
        apply(&config, &["/tags/edited"]).await;
    }
    let expected = edit(kind, &mut config, &state);
    apply(&config, expected).await;
}

#[test]
#[ignore = "needs recordings of Azure; .ci/run runs it where they are"]
fn each_real_object_is_imported_and_takes_edits_that_change_nothing_else() {
    let folder = env::var_os("AZFIX_RECORDINGS").expect("set AZFIX_RECORDINGS, or pass `--skip recordings::`");
    let files: Vec<_> = fs::read_dir(Path::new(&folder).join("bodies")).unwrap().map(|it| it.unwrap().path()).collect();
    let mut failed = Vec::new();
    for file in &files {
        let recorded: Json = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        if catch_unwind(AssertUnwindSafe(|| paused(check(&recorded)))).is_err() {
            println!("That was {}.", file.display());
            failed.push(file.file_name());
        }
    }
    println!("{} of {} objects pass.", files.len() - failed.len(), files.len());
    assert!(!files.is_empty() && failed.is_empty(), "{failed:?}");
}
