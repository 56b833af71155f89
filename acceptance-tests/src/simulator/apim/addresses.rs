//! Where each location of a service sits, and when its addresses move.
//!
//! The causes are those in "IP addresses of Azure API Management", and MicrosoftDocs/azure-docs#121559 for a new
//! public IP. A "site" here is the service's `properties` or one of its additional locations.

use serde_json::{Value, json};

use super::{Tier, document};
use crate::simulator::azure::Azure;
use crate::simulator::json::{items, or, same, text};
use crate::simulator::network::subnets;
use crate::simulator::reply::{Answer, refuse_if};
use crate::simulator::{id, regions};

/// What is the same for all sites in one write.
struct Change {
    service: String,
    mode: String,
    mode_changed: bool,
    moved_by_tier: bool,
    has_addresses: bool,
}

fn subnet_of(site: &Value) -> &Value {
    &site["virtualNetworkConfiguration"]["subnetResourceId"]
}

/// The keys of the subnets that the service is in.
pub fn subnets_of(service: &Value) -> Vec<String> {
    let sites = items(&service["properties"]["additionalLocations"]).iter().chain([&service["properties"]]);
    sites.filter_map(|site| subnet_of(site).as_str()).map(id::key).collect()
}

pub fn assign(azure: &mut Azure, service: &mut Value, live: &Value) -> Answer<()> {
    let mode = &service["properties"]["virtualNetworkType"];
    let change = Change {
        service: id::of(service).into(),
        mode: text(mode).into(),
        mode_changed: *mode != live["properties"]["virtualNetworkType"],
        moved_by_tier: azure.behaviour.apim_tier_change_moves_addresses
            && service["sku"]["name"] != live["sku"]["name"],
        has_addresses: Tier::of(service)?.is_classic(),
    };
    let (region, rezoned) = (service["location"].clone(), zones(service) != zones(live));
    let properties = &mut service["properties"];
    place(azure, &change, properties, &live["properties"], &region, rezoned)?;
    properties["outboundPublicIPAddresses"] = properties["publicIPAddresses"].clone();

    let mut sites = items(&properties["additionalLocations"]).to_vec();
    for site in &mut sites {
        regions::check(&site["location"], None)?;
        let region = regions::display(&site["location"]);
        let before = items(&live["properties"]["additionalLocations"]).iter().find(|old| old["location"] == region);
        let before = before.unwrap_or(&Value::Null);
        let rezoned = zones(site) != zones(before);
        place(azure, &change, site, before, &region, rezoned)?;
        site["gatewayRegionalUrl"] = json!(document::regional_url(id::name(&change.service), &region));
        site["disableGateway"] = or(&site["disableGateway"], false);
        site["zones"] = Some(zones(site)).filter(|zones| !zones.is_empty()).into();
        site["location"] = region;
    }
    properties["additionalLocations"] = Some(sites).filter(|sites| !sites.is_empty()).into();
    Ok(())
}

fn zones(object: &Value) -> Vec<String> {
    let mut zones: Vec<_> = items(&object["zones"]).iter().map(|zone| text(zone).to_owned()).collect();
    zones.sort();
    zones
}

fn place(
    azure: &mut Azure,
    change: &Change,
    site: &mut Value,
    before: &Value,
    region: &Value,
    rezoned: bool,
) -> Answer<()> {
    site["virtualNetworkConfiguration"] = network(azure, change, site, region)?;
    site["publicIpAddressId"] = site["publicIpAddressId"].as_str().filter(|id| !id.is_empty()).into();
    let relocated = change.mode_changed || rezoned || !same(subnet_of(site), subnet_of(before));
    let own_address = site["publicIpAddressId"].as_str().map(String::from);
    let same_address = same(&site["publicIpAddressId"], &before["publicIpAddressId"]);
    refuse_if(
        relocated && own_address.is_some() && same_address && !azure.behaviour.apim_moves_with_same_public_ip,
        "InvalidParameters",
        "A change of subnet, network type or zones needs a different public IP address resource.",
    )?;
    let stays = !relocated && same_address && !change.moved_by_tier && !before["publicIPAddresses"].is_null();
    if stays {
        site["publicIPAddresses"] = before["publicIPAddresses"].clone();
        site["privateIPAddresses"] = before["privateIPAddresses"].clone();
        return Ok(());
    }
    site["publicIPAddresses"] = match own_address {
        _ if !change.has_addresses => Value::Null,
        Some(id) => {
            let found = azure.find(&id).map(|address| json!([address["properties"]["ipAddress"]]));
            refuse_if(found.is_none(), "InvalidParameters", format!("The public IP address '{id}' was not found."))?;
            found.into()
        }
        None => json!([azure.new_public_address()]),
    };
    // The old lease is kept, so that the new address always differs.
    site["privateIPAddresses"] = match change.mode.as_str() {
        "Internal" if !change.has_addresses && !relocated => before["privateIPAddresses"].clone(),
        "Internal" => json!([subnets::lease(azure, text(subnet_of(site)), &change.service, None)?]),
        _ => Value::Null,
    };
    Ok(())
}

fn network(azure: &Azure, change: &Change, site: &Value, region: &Value) -> Answer<Value> {
    let subnet = text(subnet_of(site));
    if change.mode == "None" {
        return Ok(Value::Null);
    }
    let network = azure.find(subnet).and(azure.find(id::top(subnet)));
    refuse_if(
        network.is_none_or(|network| regions::short(&network["location"]) != regions::short(region)),
        "InvalidParameters",
        format!("The network type {} needs a subnet in {region}, and '{subnet}' is not one.", change.mode),
    )?;
    let nil = uuid::Uuid::nil().to_string();
    Ok(json!({"subnetResourceId": azure.reference(subnet), "vnetid": nil, "subnetname": null}))
}
