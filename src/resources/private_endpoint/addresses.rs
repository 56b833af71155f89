//! Static addresses. Azure lets an endpoint pin the addresses that it has, and never change them.

use super::link_name;
use crate::schema::{Change, Field, Lens, Omitted, blocks, check, lens, string};
use crate::value::{Json, Value};

const BLOCK: &str = "ip_configuration";
const ADDRESS: &str = "private_ip_address";

pub(super) fn field() -> Field {
    let members = [
        string("name", "The configuration's name.").required().at("name").ignore_case().check(link_name()),
        string(ADDRESS, "The address.")
            .required()
            .at("properties/privateIPAddress")
            .ignore_case()
            .check(check::ip_address()),
        string("subresource_name", "The part of the target that the address is for.")
            .at("properties/groupId")
            .ignore_case(),
        string("member_name", "The member of that part. A new block that omits it sends `subresource_name`.")
            .at("properties/memberName")
            .ignore_case()
            .when_omitted(Omitted::Assigned),
    ];
    let description = "Static addresses. Pinning the present addresses, renaming a block and removing one are updates. \
                       Any other address needs a new endpoint.";
    blocks(BLOCK, description, members)
        .at(Lens::from("properties/ipConfigurations").finish_each(with_member))
        .keyed_by(&[ADDRESS])
        .requires_replace_if(needs_other_addresses)
}

fn with_member(mut configuration: Json) -> Json {
    let group = lens::get(&configuration, "properties/groupId").clone();
    if lens::text(&configuration, "properties/memberName").is_empty() && !group.is_null() {
        lens::put(&mut configuration, "properties/memberName", group);
    }
    configuration
}

fn needs_other_addresses(endpoint: &Change, _: &Change) -> bool {
    let (pinned, planned) = (endpoint.prior[BLOCK].items(), &endpoint.planned[BLOCK]);
    let is_held = |wanted: &Value| match pinned.iter().find(|had| had[ADDRESS] == wanted[ADDRESS]) {
        Some(had) => ["subresource_name", "member_name"].into_iter().all(|name| agree(&had[name], &wanted[name])),
        None => known_addresses(endpoint.prior).any(|address| *address == wanted[ADDRESS]),
    };
    planned.is_unknown() || !planned.items().iter().all(is_held)
}

fn agree(had: &Value, wanted: &Value) -> bool {
    !had.is_set() || !wanted.is_set() || had.text().eq_ignore_ascii_case(wanted.text())
}

fn known_addresses(endpoint: &Value) -> impl Iterator<Item = &Value> {
    let in_zones = endpoint["private_dns_zone_configs"].items().iter().flat_map(|zone| zone["record_sets"].items());
    let records = endpoint["custom_dns_configs"].items().iter().chain(in_zones);
    records
        .flat_map(|record| record["ip_addresses"].items())
        .chain([&endpoint["private_service_connection"][0][ADDRESS]])
}

/// Whether an address that was pinned no longer is, so that Azure is free to give another.
pub(super) fn are_released(_: &Change, endpoint: &Change) -> bool {
    let is_kept = |had: &Value| endpoint.planned[BLOCK].items().iter().any(|wanted| wanted[ADDRESS] == had[ADDRESS]);
    !endpoint.prior[BLOCK].items().iter().all(is_kept)
}
