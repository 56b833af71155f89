//! The private DNS zone group of an endpoint, which the endpoint's own GET does not show.

use serde_json::{Value, json};

use super::{interface, invalid_reference, private_endpoint, require_idle, subnets};
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{items, same, text, weak_etag};
use crate::simulator::operations::Style;
use crate::simulator::reply::{Answer, Reply, nested_error, refuse_if};
use crate::simulator::{id, router, subscription};

const TYPE: &str = "Microsoft.Network/privateEndpoints/privateDnsZoneGroups";

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let path = &request.path;
    let Some(endpoint) = azure.find(id::top(path)).cloned() else { return azure.require(path).map(Reply::ok) };
    if request.is("GET", "privateDnsZoneGroups") {
        return Ok(subscription::page(azure, request, azure.children(path)));
    }
    match request.method.as_str() {
        _ if !request.is("*", "privateDnsZoneGroups/*") => Err(router::unsupported(request)),
        "GET" => azure.require(path).map(Reply::ok),
        "PUT" => put(azure, request, &endpoint),
        "DELETE" if azure.find(path).is_none() => Ok(Reply::empty(204)),
        "DELETE" => {
            admit(azure, path, &endpoint)?;
            let id = path.clone();
            azure.set_state(&id, "Deleting");
            let started = azure.begin(request, Style::Network, move |azure, error| match error {
                None => azure.remove(&id),
                Some(_) => azure.set_state(&id, "Failed"),
            });
            Ok(started.with_both(Reply::empty(202)))
        }
        _ => Err(router::unsupported(request)),
    }
}

/// azurerm#28715 shows the 409. That a busy subnet turns these writes away too is assumed.
fn admit(azure: &mut Azure, id: &str, endpoint: &Value) -> Answer<()> {
    require_idle(azure, id)?;
    require_idle(azure, id::of(endpoint))?;
    subnets::admit(azure, private_endpoint::subnet_of(endpoint), id)
}

fn put(azure: &mut Azure, request: &Request, endpoint: &Value) -> Answer {
    let id = format!("{}/privateDnsZoneGroups/{}", id::of(endpoint), id::name(&request.path));
    let sent = items(&request.body["properties"]["privateDnsZoneConfigs"]);
    check(azure, &id, sent)?;
    admit(azure, &id, endpoint)?;
    let etag = weak_etag();
    let configs = sent.iter().map(|config| {
        let zone = text(&config["properties"]["privateDnsZoneId"]);
        json!({
            "id": format!("{id}/privateDnsZoneConfigs/{}", text(&config["name"])), "name": config["name"],
            "type": format!("{TYPE}/privateDnsZoneConfigs"), "etag": etag,
            "properties": {
                "provisioningState": "Succeeded",
                "privateDnsZoneId": azure.reference(zone),
                "recordSets": record_sets(azure, endpoint, id::name(zone)),
            },
        })
    });
    let properties = json!({"provisioningState": "Updating", "privateDnsZoneConfigs": configs.collect::<Value>()});
    let group = json!({"id": id, "name": id::name(&id), "type": TYPE, "etag": etag, "properties": properties});
    let status = if azure.find(&id).is_some() { 200 } else { 201 };
    azure.store(group.clone());
    let started = azure.begin(request, Style::Network, move |azure, error| {
        azure.set_state(&id, if error.is_some() { "Failed" } else { "Succeeded" });
    });
    Ok(started.with_status_url(Reply::new(status, group)))
}

/// One group of at most five zones is documented. Except where cited, the codes are assumed.
fn check(azure: &Azure, id: &str, configs: &[Value]) -> Answer<()> {
    let groups = azure.children(&format!("{}/privateDnsZoneGroups", id::top(id)));
    refuse_if(
        groups.iter().any(|group| !id::of(group).eq_ignore_ascii_case(id)),
        "MoreThanOnePrivateDnsZoneGroupPerPrivateEndpointNotAllowed",
        format!("Cannot add {id}: more than one private DNS zone group per private endpoint is not allowed."),
    )?;
    refuse_if(!(1..=5).contains(&configs.len()), "InvalidRequestFormat", "A zone group holds one to five zones.")?;
    let live = groups.first().map_or(&[][..], |group| items(&group["properties"]["privateDnsZoneConfigs"]));
    for config in configs {
        let (name, zone) = (&config["name"], &config["properties"]["privateDnsZoneId"]);
        // azurerm#28966
        if configs.iter().filter(|other| same(&other["name"], name)).count() > 1 {
            let message = format!("There are two zone configurations named {name}.");
            return Err(Reply::new(400, nested_error("InvalidRequestFormat", "DuplicateResourceName", &message)));
        }
        azure.find(text(zone)).ok_or_else(|| invalid_reference(text(zone), id))?;
        refuse_if(
            live.iter().any(|old| same(&old["name"], name) && !same(&old["properties"]["privateDnsZoneId"], zone)),
            "UpdatingPrivateDnsZoneIdOnPrivateDnsZoneConfigNotAllowed",
            format!("The zone of the configuration {name} cannot be changed."),
        )?;
    }
    Ok(())
}

/// A zone gets records only for the names that belong in it.
fn record_sets(azure: &Azure, endpoint: &Value, zone: &str) -> Vec<Value> {
    let record = |(fqdn, address): (String, Value)| {
        let (host, domain) = fqdn.split_once('.')?;
        let domain = domain.replace("vault.azure.net", "vaultcore.azure.net");
        zone.eq_ignore_ascii_case(&format!("privatelink.{domain}")).then(|| {
            json!({
                "recordType": "A", "recordSetName": host, "fqdn": format!("{host}.{zone}"), "ttl": 10,
                "provisioningState": "Succeeded", "ipAddresses": [address],
            })
        })
    };
    interface::names(azure, endpoint).into_iter().filter_map(record).collect()
}
