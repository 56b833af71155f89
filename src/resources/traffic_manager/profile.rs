//! `azfix_traffic_manager_profile`, the resource and the data source.

use serde_json::json;

use super::{API_VERSION, PROFILE, custom_headers};
use crate::resources::common::{self, also_optional, computed_tags};
use crate::schema::{
    DataSource, Equivalence, Field, Lens, Resource, TagRoute, Update, block, bool, check, lens, list, number, string,
    tags,
};
use crate::value::{Diagnostics, Json, Path, Value};

pub(crate) fn resource() -> Resource {
    // A PUT replaces the list of endpoints. A PATCH cannot even carry it.
    let update = Update::Patch { together: &[] };
    let tag_names = check::string("ASCII without a space, `#` or `:`, not beginning with a digit", |name| {
        !name.starts_with(|c: char| c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_graphic() && !"#:".contains(c))
    });
    Resource {
        name: "traffic_manager_profile",
        noun: "Traffic Manager profile",
        description: "A Traffic Manager profile. An edit keeps every endpoint, whether Terraform manages it or not.",
        fixed_body: json!({"location": "global"}),
        tag_routes: &[TagRoute::Patch, TagRoute::TagsApi],
        is_costly: true,
        tag_names: Some(tag_names),
        validators: vec![validate],
        read_only: &[
            "properties/dnsConfig/fqdn",
            "properties/monitorConfig/profileMonitorStatus",
            "properties/endpoints/*/properties/endpointMonitorStatus",
        ],
        ..Resource::new(PROFILE, API_VERSION, update, fields())
    }
}

pub(crate) fn data_source() -> DataSource {
    let shared = ["fqdn", "profile_status", "traffic_routing_method", "dns_config", "monitor_config"];
    DataSource::of(
        resource(),
        "An existing Traffic Manager profile.",
        &shared,
        [computed_tags(), traffic_view()].map(also_optional),
    )
}

fn fields() -> Vec<Field> {
    let dns = [
        string("relative_name", "The profile's name under `trafficmanager.net`.")
            .required()
            .at("relativeName")
            .ignore_case()
            .check(check::not_blank())
            .requires_replace(),
        number("ttl", "How long resolvers may cache an answer, in seconds.")
            .required()
            .at("ttl")
            .check(check::between(0..=i32::MAX.into())),
    ];
    let mut fields = vec![
        common::name(check::segment()),
        common::resource_group_name(),
        string("traffic_routing_method", "How an endpoint is chosen.")
            .required()
            .at("properties/trafficRoutingMethod")
            .one_of(&["Geographic", "MultiValue", "Performance", "Priority", "Subnet", "Weighted"]),
        string("profile_status", "Whether the profile answers.")
            .default("Enabled")
            .at("properties/profileStatus")
            .one_of(&["Enabled", "Disabled"]),
        number("max_return", "The most endpoints in one answer. `MultiValue` routing needs it.")
            .at("properties/maxReturn")
            .check(check::between(1..=8)),
        traffic_view(),
        block("dns_config", "The profile's DNS name.", dns).required().at("properties/dnsConfig"),
        block("monitor_config", "The health checks.", monitor()).required().at("properties/monitorConfig"),
        string("fqdn", "The profile's full DNS name.").at("properties/dnsConfig/fqdn").computed(),
    ];
    fields.extend(tags::fields());
    fields
}

fn traffic_view() -> Field {
    bool("traffic_view_enabled", "Whether Traffic View collects data.")
        .at(lens::enabled("properties/trafficViewEnrollmentStatus"))
}

fn monitor() -> [Field; 8] {
    let to_text = |range: Json| json!(format!("{}-{}", range["min"], range["max"]));
    let to_bounds = |range: Json| {
        range.as_str().and_then(status_range).map_or(Json::Null, |(min, max)| json!({"min": min, "max": max}))
    };
    let canonical =
        |range: &Value| status_range(range.text()).map_or(range.clone(), |(min, max)| format!("{min}-{max}").into());
    [
        string("protocol", "The protocol to check with.").required().at("protocol").one_of(&["HTTP", "HTTPS", "TCP"]),
        number("port", "The port to check.").required().at("port").check(check::between(1..=65535)),
        string("path", "The path to check, for HTTP and HTTPS.").at("path").cleared_as(json!("")),
        number("interval_in_seconds", "The time between checks.")
            .default(30)
            .at("intervalInSeconds")
            .check(check::among(&[10, 30])),
        number("timeout_in_seconds", "How long a check may take. It must be less than the interval.")
            .default(10)
            .at("timeoutInSeconds")
            .check(check::between(5..=10)),
        number("tolerated_number_of_failures", "How many checks may fail in a row.")
            .default(3)
            .at("toleratedNumberOfFailures")
            .check(check::between(0..=9)),
        list("expected_status_code_ranges", "The statuses that count as healthy.")
            .at(Lens::from("expectedStatusCodeRanges").convert_each(to_text, to_bounds))
            .equivalence(Equivalence::By(canonical))
            .check(check::string("a range within 100 to 999, such as `200-299`", |range| {
                status_range(range).is_some()
            })),
        custom_headers("customHeaders"),
    ]
}

fn status_range(text: &str) -> Option<(u16, u16)> {
    let (min, max) = text.split_once('-')?;
    let (min, max) = (min.trim().parse().ok()?, max.trim().parse().ok()?);
    (100 <= min && min <= max && max <= 999).then_some((min, max))
}

fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    let is_multi_value = config["traffic_routing_method"].text().eq_ignore_ascii_case("MultiValue");
    if is_multi_value && matches!(config["max_return"], Value::Null | Value::Int(0)) {
        diagnostics.error("max_return", "is needed with `MultiValue` routing. Set it to a number from 1 to 8.");
    }
    let monitor = &config["monitor_config"][0];
    if monitor["interval_in_seconds"] == Value::Int(10)
        && matches!(monitor["timeout_in_seconds"], Value::Null | Value::Int(10))
    {
        let path = Path::from("monitor_config").index(0).attribute("timeout_in_seconds");
        diagnostics.error(path, "must be from 5 to 9 when `interval_in_seconds` is 10. Its default is 10, so set it.");
    }
}
