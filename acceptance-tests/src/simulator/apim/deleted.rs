//! Soft deletion, as "API Management soft-delete" documents it: a deleted service holds its name until it is purged.

use serde_json::{Value, json};

use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{TIMESTAMP, items, same};
use crate::simulator::operations::Style;
use crate::simulator::reply::{Answer, Reply, refuse_if};
use crate::simulator::{id, regions, router};

fn record_id(service: &str, region: &Value) -> String {
    let provider = format!("{}/providers/Microsoft.ApiManagement", id::subscription(service));
    format!("{provider}/locations/{}/deletedservices/{}", regions::short(region), id::name(service))
}

pub fn soft_delete(azure: &mut Azure, service: &Value) {
    let (id, below) = (id::of(service), format!("{}/", id::key(id::of(service))));
    let children: Vec<_> =
        azure.objects.iter().filter(|(key, _)| key.starts_with(&below)).map(|(_, it)| it.clone()).collect();
    azure.remove(id);
    let record = record_id(id, &service["location"]);
    azure.hidden.insert(id::key(&record), json!({"service": service, "children": children}));
    azure.store(json!({
        "id": record, "name": service["name"], "type": "Microsoft.ApiManagement/deletedservices",
        "location": service["location"],
        "properties": {"serviceId": id, "deletionDate": TIMESTAMP, "scheduledPurgeDate": "2036-01-02T03:04:05.678Z"},
    }));
}

/// The service as it was, if the PUT asks for that. Everything else in such a PUT is ignored.
pub fn restore(azure: &mut Azure, request: &Request) -> Answer<Option<Value>> {
    let name = json!(id::name(&request.path));
    if request.body["properties"]["restore"] != true {
        if azure.hidden.values().any(|kept| same(&kept["service"]["name"], &name)) {
            let message = format!("The service {name} was soft-deleted. Restore it or purge it to use its name.");
            return Err(Reply::error(409, "ServiceAlreadyExistsInSoftDeletedState", message));
        }
        return Ok(None);
    }
    let record = record_id(&request.path, &request.body["location"]);
    let mut kept = azure.hidden.get(&id::key(&record)).cloned().unwrap_or_default();
    let restorable = id::of(&kept["service"]).eq_ignore_ascii_case(&request.path);
    refuse_if(!restorable, "ServiceNotFound", format!("No service {name} was deleted from this group and region."))?;
    azure.remove(&record);
    items(&kept["children"]).iter().for_each(|child| azure.store(child.clone()));
    Ok(Some(kept["service"].take()))
}

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let id = record_id(&request.path, &json!(id::name(id::parent(&request.path))));
    let missing = || Reply::error(404, "ServiceNotFound", format!("There is no deleted service '{}'.", id::name(&id)));
    let record = azure.find(&id).cloned().ok_or_else(missing)?;
    match request.method.as_str() {
        "GET" => Ok(Reply::ok(record)),
        "DELETE" => {
            let started = azure.begin(request, Style::Apim, move |azure, error| {
                if error.is_none() {
                    azure.remove(&id);
                }
            });
            Ok(started.with_location(Reply::new(202, record)))
        }
        _ => Err(router::unsupported(request)),
    }
}
