//! Virtual networks, zones and regions, and the addresses that move with them.

use serde_json::json;

use super::tier::{self, PREMIUM, Tier};
use crate::resources::common::{SUBNET, network, region};
use crate::schema::{
    Change, ChangedBy, Field, Lens, Omitted, Requirement, block, blocks, bool, check, lens, list, number, set, string,
};
use crate::value::{Diagnostic, Diagnostics, Json, Path, Value};

const MODE: &str = "virtual_network_type";
const NETWORK: &str = "virtual_network_configuration";
const PUBLIC_IP: &str = "public_ip_address_id";
const LOCATIONS: &str = "additional_location";

pub(super) const SENT_TOGETHER: &[&str] =
    &["properties/virtualNetworkType", "properties/virtualNetworkConfiguration", "properties/publicIpAddressId"];

const SEVERAL_REGIONS: Requirement = Requirement {
    needs: "an `additional_location` to take the traffic",
    holds: |service| (!service[LOCATIONS].is_unknown()).then(|| service[LOCATIONS].is_set()),
};
const OWN_ADDRESS: Requirement = Requirement {
    needs: "the Developer or Premium tier",
    holds: |service| tier::is_in(service, &[Tier::Developer, Tier::Premium]),
};

pub(super) fn fields() -> Vec<Field> {
    let description = "How the service joins a virtual network. A change is made in place, except to or from \
                       `Internal` on PremiumV2.";
    let mode = string(MODE, description)
        .default("None")
        .at("properties/virtualNetworkType")
        .one_of(&["None", "External", "Internal"])
        .weaker_if(|declared, stored| stored.text() == "None" || declared.text().eq_ignore_ascii_case("Internal"))
        .requires_replace_if(changes_injection);
    let [subnet, public_ip, zones, gateway_disabled, public, private] = placement("properties/");
    vec![
        mode,
        subnet,
        public_ip.needs(OWN_ADDRESS),
        zones.needs(PREMIUM),
        gateway_disabled.needs(SEVERAL_REGIONS),
        public,
        private,
        locations(),
    ]
}

/// What the primary region and each additional one have alike. `prefix` leads to their members, zones aside.
fn placement(prefix: &str) -> [Field; 6] {
    let at = |member: &str| Lens::from(format!("{prefix}{member}").as_str());
    let subnet_id = string("subnet_id", "The subnet. A move to another is made in place.")
        .required()
        .at("subnetResourceId")
        .id_of(SUBNET);
    // The other members describe the subnet that the service is leaving.
    let subnet_only = |network: Json| json!({"subnetResourceId": lens::get(&network, "subnetResourceId")});
    let if_joined =
        |network: Json| if lens::text(&network, "subnetResourceId").is_empty() { Json::Null } else { network };
    let addresses = |name, kind: &str, member| {
        let description = format!(
            "The {kind} addresses. They are unknown in a plan that changes the network mode, the subnet, the zones, \
             the public IP or the tier."
        );
        list(name, description).at(at(member)).once_settled().recomputed(ChangedBy::When(may_move))
    };
    [
        block(NETWORK, format!("The subnet to join. Needed exactly when `{MODE}` is not `None`."), [subnet_id])
            .at(at("virtualNetworkConfiguration").convert(if_joined, subnet_only)),
        string(PUBLIC_IP, "A public IP address of your own.")
            .at(at("publicIpAddressId"))
            .id_of(network(&["publicIPAddresses"])),
        set("zones", "The availability zones.").at("zones").check(check::not_blank()),
        bool("gateway_disabled", "Whether the gateway in this region is off.").at(at("disableGateway")),
        addresses("public_ip_addresses", "public", "publicIPAddresses"),
        addresses("private_ip_addresses", "private", "privateIPAddresses"),
    ]
}

fn locations() -> Field {
    let capacity = |service: &Value, prior: &Value| {
        prior.as_int().filter(|&units| units > 0).or(tier::capacity(service)).map_or(Value::Unknown, Value::from)
    };
    let own = [
        region("location", "The region.", "location").required(),
        number("capacity", "Its units. If omitted, as many as the primary region has when it is added.")
            .at("sku/capacity")
            .when_omitted(Omitted::Rule(capacity))
            .check(check::between(0..=50)),
        string("gateway_regional_url", "The URL of its gateway.").at("gatewayRegionalUrl").computed(),
    ];
    let as_premium = |mut location: Json| {
        lens::put(&mut location, "sku/name", json!("Premium"));
        location
    };
    blocks(LOCATIONS, "More regions to run the gateway in.", [&own[..], &placement("")].concat())
        .at(Lens::from("properties/additionalLocations").finish_each(as_premium))
        .keyed_by(&["location"])
        .needs(PREMIUM)
}

/// The additional locations as the data source has them.
pub(super) fn computed_locations() -> Field {
    let members = [
        "location",
        "capacity",
        "zones",
        "gateway_regional_url",
        PUBLIC_IP,
        "public_ip_addresses",
        "private_ip_addresses",
    ];
    locations().narrowed_to(&members).computed()
}

/// A new public IP moves the private address too. Azure does not list the tier, which counts here to be safe.
fn may_move(region: &Change, service: &Change) -> bool {
    region.touches(&[NETWORK, PUBLIC_IP, "zones"]) || service.touches(&[MODE]) || tier::changes(service)
}

/// PremiumV2 is injected into a network at creation or never.
fn changes_injection(service: &Change, _: &Change) -> bool {
    let is_internal = |side: &Value| side[MODE].text().eq_ignore_ascii_case("Internal");
    Tier::of(service.planned) == Some(Tier::PremiumV2)
        && !service.planned[MODE].is_unknown()
        && is_internal(service.prior) != is_internal(service.planned)
}

pub(super) fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    let mode = if config[MODE].is_empty() { "None" } else { config[MODE].text() };
    let (tiers, names): (&[Tier], _) = match mode.to_lowercase().as_str() {
        "internal" => (&[Tier::Developer, Tier::Premium, Tier::PremiumV2], "Developer, Premium or PremiumV2"),
        "external" => (
            &[Tier::Developer, Tier::Premium, Tier::StandardV2, Tier::PremiumV2],
            "Developer, Premium, StandardV2 or PremiumV2",
        ),
        "none" => (&[], ""),
        _ => return,
    };
    let is_joined = !tiers.is_empty();
    if is_joined && tier::is_in(config, tiers) == Some(false) {
        diagnostics.error(MODE, format!("is {mode:?}, which needs the {names} tier. Change it or `sku_name`."));
    }

    let additional = config[LOCATIONS].items().iter().enumerate();
    let regions = additional.map(|(position, region)| (Path::from(LOCATIONS).index(position), region));
    for (path, region) in regions.chain([(Path::default(), config)]) {
        if is_joined && region[NETWORK].is_empty() {
            diagnostics.error(
                path.attribute(NETWORK),
                format!("is needed when `{MODE}` is {mode:?}. Add the block with its `subnet_id`."),
            );
        } else if !is_joined && region[NETWORK].is_set() {
            let problem = format!(
                "is ignored by Azure while `{MODE}` is \"None\". Set that to \"External\" or \"Internal\", or remove \
                 the block."
            );
            diagnostics.error(path.attribute(NETWORK), problem);
        }
    }

    let names: Vec<String> = (config[LOCATIONS].items().iter().chain([config]))
        .filter_map(|region| Some(region["location"].as_str()?.to_lowercase().replace(' ', "")))
        .collect();
    if let Some(name) = names.iter().find(|name| names.iter().filter(|other| other == name).count() > 1) {
        diagnostics
            .error(LOCATIONS, format!("repeats the region {name}. Name each region once, and not the primary one."));
    }
}

/// Warns of what Azure does not allow around a move out of a subnet.
pub(super) fn check_plan(service: &Change, diagnostics: &mut Diagnostics) {
    let mut regions = vec![*service];
    for nested in service.fields.iter().filter(|field| field.name == LOCATIONS).filter_map(Field::nested) {
        let pairs = nested.paired(&service.prior[LOCATIONS], &service.planned[LOCATIONS]);
        regions.extend(pairs.map(|(prior, planned)| Change { fields: &nested.fields, prior, planned }));
    }
    for region in regions {
        if let Some(subnet) = region.prior[NETWORK][0]["subnet_id"].as_str().filter(|_| region.touches(&[NETWORK])) {
            let detail = format!(
                "The service may leave {subnet}, and its addresses then change. Azure lets no one edit or delete a \
                 subnet that API Management uses, and holds it for up to some hours after a move.\n\nSo do not change, \
                 replace or delete that subnet in this apply. Add a new subnet, move the service to it, and delete \
                 the old subnet in a later apply."
            );
            diagnostics.push(Diagnostic::warning("API Management keeps its old subnet in use for a while", detail));
        }
        let keeps_own_address = region.planned[PUBLIC_IP].is_set() && !region.touches(&[PUBLIC_IP]);
        if keeps_own_address && (region.touches(&[NETWORK, "zones"]) || service.touches(&[MODE])) {
            let detail = format!(
                "Azure's documentation asks for a different public IP resource when the subnet, the network mode or \
                 the zones change. If Azure refuses this update, change `{PUBLIC_IP}` in the same apply."
            );
            diagnostics.push(Diagnostic::warning("This change may need another public IP address", detail));
        }
    }
}
