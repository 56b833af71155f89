//! The DNS zone group: a child of the endpoint, which Azure Policy often attaches.

use serde_json::json;

use super::{addresses, link_name};
use crate::id;
use crate::resources::common::{network, whole};
use crate::schema::{Change, ChangedBy, Field, Lens, Removal, Strays, blocks, bool, lens, list, number, string};
use crate::value::{Diagnostic, Diagnostics, Json, Path, Value};

pub(super) const SUB_RESOURCE: &str = "DNS zone group";
pub(super) const COLLECTION: &str = "privateDnsZoneGroups";
pub(crate) const WAIT: &str = "wait_for_private_dns_zone_group";

pub(super) const BLOCK: &str = "private_dns_zone_group";
const ZONES: &str = "private_dns_zone_ids";
const CONFIGS: &str = "properties/privateDnsZoneConfigs";
const ZONE_ID: &str = "properties/privateDnsZoneId";

pub(super) fn fields() -> [Field; 3] {
    let group = [
        string("name", "The group's name. Azure renames a group by deleting it and making another.")
            .required()
            .at("name")
            .ignore_case()
            .check(link_name()),
        list(ZONES, "The private DNS zones to keep records in: at most five, of different names.")
            .required()
            .at(Lens::new(zone_ids, set_zones))
            .id_of(network(&["privateDnsZones"])),
        string("id", "The group's ID.").at("id").id_of(network(&["privateEndpoints", COLLECTION])).computed(),
    ];
    let record = [
        string("name", "The record's name.").at("recordSetName"),
        string("type", "Its type.").at("recordType"),
        string("fqdn", "Its full name.").at("fqdn"),
        number("ttl", "Its time to live, in seconds.").at("ttl"),
        list("ip_addresses", "Its addresses.").at("ipAddresses"),
    ];
    let config = [
        string("name", "The configuration's name.").at("name"),
        string("id", "Its ID.").at("id").id_of(network(&["privateEndpoints", COLLECTION, "privateDnsZoneConfigs"])),
        string("private_dns_zone_id", "The zone.").at(ZONE_ID).id_of(network(&["privateDnsZones"])),
        blocks("record_sets", "The records in the zone.", record).at("properties/recordSets"),
    ];
    [
        blocks(BLOCK, "The DNS zone group. Writing it never writes the endpoint.", group)
            .at_most(1)
            .in_sub_resource(SUB_RESOURCE, whole())
            .keyed_by(&["name"])
            .strays(Strays::Foreign)
            .by_choice(Removal::Deletes { unless_named: "deployedByPolicy" }),
        bool(
            WAIT,
            "Makes create wait, within its timeout, until something else such as Azure Policy has attached a DNS zone \
             group.",
        ),
        blocks("private_dns_zone_configs", "The zones of the endpoint's DNS zone group, whoever attached it.", config)
            .in_sub_resource(
                SUB_RESOURCE,
                Lens::reading(|groups| lens::items(groups).iter().flat_map(configs).cloned().collect()),
            )
            .recomputed(ChangedBy::When(changes_records)),
    ]
}

fn configs(group: &Json) -> &[Json] {
    lens::items(lens::get(group, CONFIGS))
}

/// A group whose write has failed lists its zones and keeps no records. It reads as having none, so that the next
/// plan writes it again.
fn zone_ids(group: &Json) -> Json {
    let has_failed = lens::text(group, "properties/provisioningState").eq_ignore_ascii_case("Failed");
    configs(group).iter().filter(|_| !has_failed).map(|config| lens::get(config, ZONE_ID).clone()).collect()
}

/// A zone that stays keeps its configuration. Azure cannot point a configuration at another zone, so a new zone never
/// takes a name that is in use.
fn set_zones(group: &mut Json, zones: Json) {
    let existing = configs(group).to_vec();
    let config_for = |zone: &str| {
        let has =
            |path: &str, text: &str| existing.iter().find(|config| lens::text(config, path).eq_ignore_ascii_case(text));
        if let Some(config) = has(ZONE_ID, zone) {
            return config.clone();
        }
        let mut name = id::last_segment(zone).to_owned();
        while has("name", &name).is_some() {
            name += "-2";
        }
        json!({"name": name, "properties": {"privateDnsZoneId": zone}})
    };
    lens::put(group, CONFIGS, lens::items(&zones).iter().filter_map(Json::as_str).map(config_for).collect());
}

pub(super) fn changes_records(here: &Change, endpoint: &Change) -> bool {
    endpoint.touches(&[BLOCK]) || addresses::are_released(here, endpoint)
}

pub(super) fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    let path = Path::from(BLOCK).index(0).attribute(ZONES);
    let zones = config[BLOCK][0][ZONES].items();
    if config[BLOCK][0][ZONES] == Value::List(Vec::new()) {
        diagnostics.warn(
            path.clone(),
            "is empty, so the group would keep no records. Give it at least one zone, or remove the block.",
        );
    } else if zones.len() > 5 {
        diagnostics
            .error(path.clone(), format!("has {} zones, and Azure takes at most 5. Remove the rest.", zones.len()));
    }
    let names: Vec<String> =
        zones.iter().filter_map(Value::as_str).map(|zone| id::last_segment(zone).to_lowercase()).collect();
    if let Some(name) = names.iter().find(|name| names.iter().filter(|other| other == name).count() > 1) {
        diagnostics.error(path, format!("has the zone {name:?} twice, and Azure takes one zone of a name. Keep one."));
    }
    if config[WAIT].is_true() && config[BLOCK].is_set() {
        diagnostics.error(
            WAIT,
            format!(
                "waits for someone else's group, and `{BLOCK}` declares one. Azure allows one only, so remove either."
            ),
        );
    }
}

pub(super) fn check_plan(change: &Change, diagnostics: &mut Diagnostics) {
    let Some(wanted) = change.planned[BLOCK][0]["name"].as_str() else { return };
    let is_other = |name: &&str| !name.eq_ignore_ascii_case(wanted);
    if let Some(had) = change.prior[BLOCK][0]["name"].as_str() {
        if is_other(&had) {
            let detail = format!(
                "Azure cannot rename a DNS zone group, so {had:?} is deleted before {wanted:?} is created. In between, \
                 the endpoint has no DNS records. If the new group fails, azfix puts the old one back."
            );
            diagnostics.push(Diagnostic::warning("Renaming the DNS zone group leaves a gap in DNS", detail).at(BLOCK));
        }
    } else if let Some(occupant) = attached_group(change.prior).filter(is_other) {
        diagnostics.harmful(BLOCK, occupied(occupant));
    }
}

/// Why the block cannot be applied beside someone else's group. It continues the block's name.
pub(super) fn occupied(occupant: &str) -> String {
    format!(
        "cannot be applied: the {SUB_RESOURCE} {occupant:?} is already there, perhaps from Azure Policy, and Azure \
         allows only one. azfix leaves alone what it did not create. Remove the block, declare {occupant:?} exactly as \
         it is, or delete it in Azure."
    )
}

/// The name of the group that the last refresh saw, from the ID `.../GROUP/privateDnsZoneConfigs/CONFIG`.
fn attached_group(endpoint: &Value) -> Option<&str> {
    endpoint["private_dns_zone_configs"][0]["id"].as_str()?.rsplit('/').nth(2)
}
