//! Regions, their display names and their zones.

use serde_json::{Value, json};

use super::id;
use super::json::text;
use super::reply::{Answer, Reply, refuse_if};
use crate::Request;

/// Display names, and whether the region has availability zones.
const REGIONS: [(&str, bool); 12] = [
    ("West Europe", true),
    ("North Europe", true),
    ("UK South", true),
    ("Sweden Central", true),
    ("East US", true),
    ("East US 2", true),
    ("West US 2", true),
    ("South Central US", true),
    ("Central India", true),
    ("West Central US", false),
    ("West US", false),
    ("UK West", false),
];

/// `westeurope`, from any spelling.
pub fn short(region: &Value) -> String {
    text(region).replace(' ', "").to_lowercase()
}

fn find(region: &Value) -> Option<(&'static str, bool)> {
    REGIONS.into_iter().find(|(name, _)| short(&json!(name)) == short(region))
}

/// `West Europe`, from any spelling.
pub fn display(region: &Value) -> Value {
    find(region).map_or_else(|| region.clone(), |(name, _)| json!(name))
}

pub fn has_zones(region: &Value) -> bool {
    find(region).is_some_and(|(_, zones)| zones)
}

/// A PUT must name a known region, and the one that the object is already in.
pub fn check(region: &Value, live: Option<&Value>) -> Answer<()> {
    refuse_if(text(region).is_empty(), "LocationRequired", "The location property is required for this definition.")?;
    let known = REGIONS.map(|(name, _)| short(&json!(name))).join(", ");
    refuse_if(
        find(region).is_none() && short(region) != "global",
        "LocationNotAvailableForResourceType",
        format!("The location {region} is not available. The simulator has: {known}."),
    )?;
    match live.map(|live| &live["location"]).filter(|current| short(current) != short(region)) {
        Some(current) => Err(Reply::error(409, "InvalidResourceLocation", format!("It already exists in {current}."))),
        None => Ok(()),
    }
}

pub fn list(request: &Request) -> Reply {
    let describe = |(display, has_zones): (&str, bool)| {
        let name = short(&json!(display));
        let id = format!("{}/locations/{name}", id::subscription(&request.path));
        let mut region = json!({"id": id, "name": name, "type": "Region", "displayName": display});
        if has_zones {
            let zone = |zone: u8| json!({"logicalZone": zone.to_string(), "physicalZone": format!("{name}-az{zone}")});
            region["availabilityZoneMappings"] = (1..=3).map(zone).collect();
        }
        region
    };
    Reply::ok(json!({"value": REGIONS.map(describe)}))
}
