//! The three kinds of Traffic Manager endpoint.

use serde_json::json;

use super::{API_VERSION, PROFILE, custom_headers, priorities};
use crate::id::ResourceType;
use crate::resources::common::{self, network, region};
use crate::schema::{Address, Field, Lens, Omitted, Resource, Update, blocks, bool, check, lens, list, number, string};
use crate::value::{Diagnostics, Json, Path, Value};

pub(crate) fn azure() -> Resource {
    let target = target_resource("The Azure resource to send traffic to, such as a public IP address.").any_id();
    // Azure works both out from the target, so echoing them would contradict a new one.
    let derived = &["properties/target", "properties/endpointLocation"];
    Resource {
        name: "traffic_manager_azure_endpoint",
        description: "A Traffic Manager endpoint that is an Azure resource.",
        ..endpoint(network(&["trafficManagerProfiles", "AzureEndpoints"]), derived, vec![target, always_serve()])
    }
}

pub(crate) fn external() -> Resource {
    let target = string("target", "The DNS name or IP address to send traffic to.")
        .required()
        .at("properties/target")
        .ignore_case()
        .check(check::not_blank());
    Resource {
        name: "traffic_manager_external_endpoint",
        description: "A Traffic Manager endpoint that is a DNS name or an IP address.",
        ..endpoint(
            network(&["trafficManagerProfiles", "ExternalEndpoints"]),
            &[],
            vec![target, always_serve(), location()],
        )
    }
}

pub(crate) fn nested() -> Resource {
    let minimum = |name, of: &str, path: &str| {
        number(name, format!("How many {of} of the child profile must be healthy.")).at(path).check(check::at_least(1))
    };
    let own = vec![
        target_resource("The child profile.").id_of(PROFILE),
        string("target", "The child profile's DNS name.")
            .at("properties/target")
            .ignore_case()
            .check(check::not_blank())
            .when_omitted(Omitted::DerivedFrom("target_resource_id")),
        minimum("minimum_child_endpoints", "endpoints", "properties/minChildEndpoints").required(),
        minimum("minimum_required_child_endpoints_ipv4", "IPv4 endpoints", "properties/minChildEndpointsIPv4"),
        minimum("minimum_required_child_endpoints_ipv6", "IPv6 endpoints", "properties/minChildEndpointsIPv6"),
        location(),
    ];
    Resource {
        name: "traffic_manager_nested_endpoint",
        description: "A Traffic Manager endpoint that is another profile.",
        ..endpoint(network(&["trafficManagerProfiles", "NestedEndpoints"]), &[], own)
    }
}

fn endpoint(kind: ResourceType, derived: &'static [&'static str], own: Vec<Field>) -> Resource {
    let profile = string("profile_id", "The profile.")
        .required()
        .from_id(|id| id.object.outermost().to_string())
        .id_of(PROFILE)
        .requires_replace();
    let shared = [
        bool("enabled", "Whether the endpoint is checked and gets traffic.")
            .default(true)
            .at(lens::enabled("properties/endpointStatus")),
        number("weight", "Its share under `Weighted` routing.")
            .default(1)
            .at("properties/weight")
            .check(check::between(1..=1000)),
        number(
            priorities::ARGUMENT,
            "Its rank under `Priority` routing, unique in the profile. Two endpoints can swap in one apply.",
        )
        .at(priorities::PATH)
        .when_omitted(Omitted::Assigned)
        .check(check::between(priorities::RANGE)),
        list("geo_mappings", "The codes of its regions under `Geographic` routing.")
            .at("properties/geoMapping")
            .quotable()
            .ignore_case()
            .cleared_as(Json::Null),
        custom_headers("properties/customHeaders").cleared_as(Json::Null),
        subnets(),
    ];
    let fields = [common::name(check::segment()), profile].into_iter().chain(own).chain(shared).collect();
    Resource {
        noun: "Traffic Manager endpoint",
        address: Address::InParent {
            argument: "profile_id",
            identity: "profile_name",
            children: "properties/endpoints",
        },
        fixed_body: json!({"type": format!("{}/{}", kind.namespace, kind.levels.join("/"))}),
        validators: vec![validate],
        is_listed_alike: true,
        read_only: &["properties/endpointMonitorStatus"],
        ..Resource::new(kind, API_VERSION, Update::Put { without: derived }, fields)
    }
}

fn target_resource(description: &str) -> Field {
    string("target_resource_id", description).required().at("properties/targetResourceId")
}

fn always_serve() -> Field {
    bool("always_serve_enabled", "Whether it gets traffic without health checks.")
        .at(lens::enabled("properties/alwaysServe"))
}

fn location() -> Field {
    region("endpoint_location", "Its region, which `Performance` routing needs.", "properties/endpointLocation")
        .when_omitted(Omitted::Assigned)
}

fn subnets() -> Field {
    let members = [
        string("first", "The first address.").required().at("first").ignore_case().check(check::ip_address()),
        string("last", "The last address.").at("last").ignore_case().check(check::ip_address()),
        number("scope", "The prefix length, instead of `last`.").at("scope").check(check::between(0..=128)),
    ];
    blocks("subnet", "The clients that it serves under `Subnet` routing.", members)
        .at(Lens::from("properties/subnets").finish_each(with_catch_all_scope))
        .keyed_by(&["first"])
        .cleared_as(Json::Null)
}

/// A scope of 0 stands for "not set", except in the range that covers every address.
fn with_catch_all_scope(mut subnet: Json) -> Json {
    if matches!(lens::text(&subnet, "first"), "0.0.0.0" | "::") && subnet["last"].is_null() && subnet["scope"].is_null()
    {
        lens::put(&mut subnet, "scope", json!(0));
    }
    subnet
}

fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    for (position, subnet) in config["subnet"].items().iter().enumerate() {
        let (path, scope) =
            (Path::from("subnet").index(position).attribute("scope"), subnet["scope"].as_int().unwrap_or(0));
        if scope > 0 && subnet["last"].is_set() {
            diagnostics.error(path, "and `last` both say where the range ends. Give one of them.");
        } else if scope > 32 && subnet["first"].text().contains('.') {
            diagnostics.error(path, format!("must be from 0 to 32 for an IPv4 address. It is {scope}."));
        }
    }
}
