//! What a namespace refuses, and what becomes of `zoneRedundant`.

use serde_json::Value;

use super::is_event_hubs;
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{items, same, text};
use crate::simulator::reply::{Answer, refuse_if};
use crate::simulator::{id, regions};

const IMMUTABLE: &str = "MergeNamespaceFailedWithImmutablePropertyUpdate";

pub fn zone_redundant_at_create(azure: &Azure, namespace: &Value) -> Answer<bool> {
    let (behaviour, sent) = (&azure.behaviour, namespace["properties"]["zoneRedundant"].as_bool());
    let event_hubs = is_event_hubs(id::of(namespace));
    let has_zones = regions::has_zones(&namespace["location"]);
    // azurerm#18542: the region decides for Premium Event Hubs, whatever was sent.
    if event_hubs && namespace["sku"]["name"] == "Premium" {
        return Ok(has_zones);
    }
    let refused = sent == Some(true) && !has_zones && behaviour.zone_redundant_refused_without_zones;
    refuse_if(refused, "BadRequest", "Zone redundancy is not supported in a region without availability zones.")?;
    Ok(has_zones
        && if event_hubs {
            sent.unwrap_or(behaviour.event_hubs_zone_redundant_by_default)
        } else {
            behaviour.service_bus_always_zone_redundant || sent == Some(true)
        })
}

/// azurerm#27239: a flag that was left out counted as `false`, and so as a change.
pub fn check_zone_flag(azure: &Azure, request: &Request, live: &Value) -> Answer<()> {
    let demanded = if is_event_hubs(&request.path) {
        let only_tags = ["properties", "sku", "identity"].iter().all(|part| request.body[part].is_null());
        azure.behaviour.event_hubs_patch_demands_zone_flag && !only_tags
    } else {
        azure.behaviour.service_bus_put_demands_zone_flag && request.method == "PUT"
    };
    let differs =
        (request.body["properties"]["zoneRedundant"] == true) != (live["properties"]["zoneRedundant"] == true);
    refuse_if(demanded && differs, IMMUTABLE, "ZoneRedundant is an immutable property and cannot be updated.")
}

/// The specification has TLS 1.3 from 2026-01-01. A request without a version is a test's own.
pub fn check_tls_version(azure: &Azure, request: &Request) -> Answer<()> {
    let is_too_old = request.parameter("api-version").is_some_and(|version| version.as_str() < "2026-01-01");
    let is_named = request.body["properties"]["minimumTlsVersion"] == "1.3";
    let refused = is_named && is_too_old && azure.behaviour.tls_1_3_needs_newer_api;
    refuse_if(refused, "InvalidMinTLSValue", "The minimum TLS version must be 1.0, 1.1 or 1.2.")
}

/// The rules are documented or relied on by azurerm (azurerm#10244). The wording is assumed.
pub fn check(azure: &Azure, namespace: &Value, live: &Value) -> Answer<()> {
    let (properties, tier) = (&namespace["properties"], text(&namespace["sku"]["name"]));
    let capacity = namespace["sku"]["capacity"].as_u64().unwrap_or(1);
    let refuse = |condition, message: &str| refuse_if(condition, "BadRequest", message);
    refuse(tier.is_empty(), "The sku must be Basic, Standard or Premium.")?;
    if tier == "Premium" {
        refuse(![1, 2, 4, 6, 8, 10, 12, 16].contains(&capacity), "That is not a capacity of the Premium tier.")?;
    }
    if is_event_hubs(id::of(namespace)) {
        let (inflates, maximum) =
            (properties["isAutoInflateEnabled"] == true, properties["maximumThroughputUnits"].as_u64());
        refuse(!(1..=40).contains(&capacity), "The capacity must be between 1 and 40.")?;
        refuse(inflates && tier != "Standard", "Auto-inflate is available only in the Standard tier.")?;
        refuse(inflates && maximum < Some(capacity), "MaximumThroughputUnits cannot be less than the capacity.")?;
        refuse(!inflates && maximum > Some(0), "Cannot set MaximumThroughputUnits if AutoInflate is not enabled.")?;
    } else {
        let partitions = properties["premiumMessagingPartitions"].as_u64().unwrap_or(0);
        refuse(tier != "Premium" && partitions > 1, "Only the Premium tier has messaging partitions.")?;
        refuse(!capacity.is_multiple_of(partitions.max(1)), "The capacity must be a multiple of the partitions.")?;
    }
    if has_key(namespace) {
        refuse(
            tier != "Premium" && properties["clusterArmId"].is_null(),
            "Customer-managed keys need the Premium tier.",
        )?;
        refuse(namespace["identity"].is_null(), "Customer-managed keys need a managed identity.")?;
    }
    if live.is_null() { Ok(()) } else { check_change(azure, namespace, live) }
}

fn check_change(azure: &Azure, namespace: &Value, live: &Value) -> Answer<()> {
    let (new, old) = (&namespace["properties"], &live["properties"]);
    let is_premium = |it: &Value| it["sku"]["name"] == "Premium";
    let doubly_encrypted = |it: &Value| it["encryption"]["requireInfrastructureEncryption"] == true;
    let is_changed = doubly_encrypted(new) != doubly_encrypted(old);
    let may_turn_on = doubly_encrypted(new) && azure.behaviour.infrastructure_encryption_turns_on_later;
    let changes = [
        (is_premium(namespace) != is_premium(live), "A move to or from the Premium tier"),
        (new["premiumMessagingPartitions"] != old["premiumMessagingPartitions"], "A change of partitions"),
        (!same(&new["clusterArmId"], &old["clusterArmId"]), "A change of cluster"),
        (has_key(live) && !has_key(namespace), "Removing a customer-managed key"),
        // "Configure customer-managed keys" says that it can be enabled only while switching to such a key, that it
        // can be enabled later, and that it cannot be disabled.
        (has_key(live) && is_changed && !may_turn_on, "A change of infrastructure encryption"),
    ];
    let refuse = |(changed, what)| refuse_if(changed, "BadRequest", format!("{what} needs a new namespace."));
    changes.into_iter().try_for_each(refuse)
}

fn has_key(namespace: &Value) -> bool {
    !items(&namespace["properties"]["encryption"]["keyVaultProperties"]).is_empty()
}
