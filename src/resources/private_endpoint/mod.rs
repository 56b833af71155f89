//! `azfix_private_endpoint` and the data source `azfix_private_endpoint_connection`.

mod addresses;
pub(super) mod association;
mod busy_subnet;
mod connection;
mod extension;
mod interface;
mod zone_group;
mod zone_group_writer;

use std::time::Duration;

pub(super) use extension::PrivateEndpoint;
use serde_json::json;
pub(super) use zone_group::WAIT;
pub(super) use zone_group_writer::AwaitZoneGroup;

use super::common::{self, SUBNET, network, short_name};
use crate::id;
use crate::schema::{
    Access, ChangedBy, Check, DataSource, Equivalence, Field, Lens, Omitted, Resource, SubResource, TagRoute, Update,
    blocks, check, lens, list, string, tags,
};
use crate::value::Json;

const API_VERSION: &str = "2025-01-01";
const INTERFACE: &str = "network interface";

/// Of an endpoint and of its DNS zone group.
const READ_ONLY: &[&str] = &[
    "properties/resourceGuid",
    "properties/networkInterfaces",
    "properties/customDnsConfigs",
    "properties/privateLinkServiceConnections/*/properties/provisioningState",
    "properties/manualPrivateLinkServiceConnections/*/properties/provisioningState",
    "properties/ipConfigurations/*/properties/provisioningState",
    "properties/privateDnsZoneConfigs/*/properties/provisioningState",
    "properties/privateDnsZoneConfigs/*/properties/recordSets",
];

pub(super) fn resource() -> Resource {
    let update = Update::Put { without: &[] };
    let sub_resource =
        |name, path, access| SubResource { name, path, access, api_version: API_VERSION, requirement: None };
    Resource {
        name: "private_endpoint",
        noun: "private endpoint",
        description: "A private endpoint. A tag edit sends tags alone, and a busy subnet or target is waited for.",
        timeout: Duration::from_secs(60 * 60),
        sub_resources: vec![
            sub_resource(INTERFACE, "properties/networkInterfaces/0/id", Access::Linked),
            sub_resource(zone_group::SUB_RESOURCE, zone_group::COLLECTION, Access::SingletonChild),
        ],
        // Azure checks a PUT with the endpoint's target, which may refuse it even if only the tags differ.
        tag_routes: &[TagRoute::TagsApi, TagRoute::Patch, TagRoute::Put],
        validators: vec![connection::validate, zone_group::validate],
        plan_checks: vec![connection::check_plan, zone_group::check_plan],
        is_listed_alike: true,
        read_only: READ_ONLY,
        unfinished_marker: Some("private_dns_zone_configs"),
        create_tasks: |planned| Vec::from_iter(planned[WAIT].is_true().then_some(WAIT)),
        ..Resource::new(network(&["privateEndpoints"]), API_VERSION, update, fields())
    }
}

pub(super) fn data_source() -> DataSource {
    let description = "The connection and the address of an existing private endpoint.";
    let source = DataSource::of(resource(), description, &["location", "network_interface"], [connection::computed()]);
    DataSource { name: "private_endpoint_connection", ..source }
}

fn fields() -> Vec<Field> {
    let edge_zone = Lens::from("extendedLocation")
        .convert(|zone| short_name(zone["name"].clone()), |name| json!({"name": short_name(name), "type": "EdgeZone"}));
    let interface_name = Lens::reading(|interface: &Json| json!(id::last_segment(lens::text(interface, "id"))));
    let interface = [
        string("id", "Its ID.").at("id").id_of(network(&["networkInterfaces"])),
        string("name", "Its name.").at(interface_name),
    ];
    let dns_config = [string("fqdn", "The name.").at("fqdn"), list("ip_addresses", "Its addresses.").at("ipAddresses")];

    let mut fields = vec![
        common::name(link_name()),
        common::resource_group_name(),
        common::location(),
        string("subnet_id", "The subnet that the endpoint takes its addresses from.")
            .required()
            .at("properties/subnet/id")
            .id_of(SUBNET)
            .requires_replace(),
        // Omitting these two asks for no particular value, so it is no reason to replace an endpoint that has one.
        string("edge_zone", "The edge zone, by its name or its display name.")
            .at(edge_zone)
            .equivalence(Equivalence::Words)
            .when_omitted(Omitted::Kept)
            .requires_replace(),
        string("custom_network_interface_name", "The name of the endpoint's network interface.")
            .at("properties/customNetworkInterfaceName")
            .ignore_case()
            .when_omitted(Omitted::Kept)
            .requires_replace(),
        connection::field(),
        addresses::field(),
        blocks("network_interface", "The endpoint's network interface.", interface)
            .at("properties/networkInterfaces")
            .computed(),
        blocks("custom_dns_configs", "The DNS records that the endpoint needs.", dns_config)
            .at("properties/customDnsConfigs")
            .recomputed(ChangedBy::When(zone_group::changes_records)),
    ];
    fields.extend(zone_group::fields());
    fields.extend(tags::fields());
    fields
}

fn link_name() -> Check {
    let expects = "1 to 80 letters, digits and `_.-`, beginning with a letter or digit and not ending in `.` or `-`";
    check::matches(expects, r"[A-Za-z0-9]([\w.-]{0,78}\w)?")
}
