//! `azfix_api_management`, the resource and the data source.

mod access;
mod certificates;
pub(super) mod custom_domain;
mod default_binding;
mod extension;
mod hostnames;
mod network;
mod portal;
mod samples;
mod soft_delete;
mod stored_switches;
mod switches;
mod tier;

use std::time::Duration;

pub(super) use extension::{ApiManagement, task};

use super::common::{self, also_optional, computed_tags};
use super::identity;
use crate::id::ResourceType;
use crate::schema::{DataSource, Field, Omitted, Resource, TagRoute, Update, bool, check, string, tags};

const API_VERSION: &str = "2024-05-01";
/// For the service's children and for deleted services.
const CHILD_API_VERSION: &str = "2022-08-01";

const URLS: [(&str, &str, &str); 6] = [
    ("gateway_url", "gatewayUrl", "gateway"),
    ("gateway_regional_url", "gatewayRegionalUrl", "gateway in the primary region"),
    ("management_api_url", "managementApiUrl", "management API"),
    ("portal_url", "portalUrl", "publisher portal"),
    ("developer_portal_url", "developerPortalUrl", "developer portal"),
    ("scm_url", "scmUrl", "Git repository"),
];

/// Within the members that a PATCH sends whole.
const READ_ONLY: &[&str] = &[
    "properties/virtualNetworkConfiguration/vnetid",
    "properties/virtualNetworkConfiguration/subnetname",
    "properties/additionalLocations/*/virtualNetworkConfiguration/vnetid",
    "properties/additionalLocations/*/virtualNetworkConfiguration/subnetname",
    "properties/additionalLocations/*/publicIPAddresses",
    "properties/additionalLocations/*/privateIPAddresses",
    "properties/additionalLocations/*/outboundPublicIPAddresses",
    "properties/additionalLocations/*/gatewayRegionalUrl",
    "properties/additionalLocations/*/platformVersion",
    "properties/hostnameConfigurations/*/certificateStatus",
];

pub(super) fn resource() -> Resource {
    // Unlike a PUT, a PATCH needs no rights on a subnet that does not change.
    let update = Update::Patch { together: network::SENT_TOGETHER };
    let kind = ResourceType { namespace: "Microsoft.ApiManagement", levels: &["service"] };
    Resource {
        name: "api_management",
        noun: "API Management service",
        description: "An API Management service. Its addresses are unknown in a plan exactly when they may move.",
        timeout: Duration::from_secs(3 * 60 * 60),
        sub_resources: portal::sub_resources(),
        tag_routes: &[TagRoute::Patch, TagRoute::TagsApi],
        validators: vec![
            identity::validate,
            network::validate,
            hostnames::validate,
            switches::validate,
            portal::validate,
        ],
        plan_checks: vec![
            network::check_plan,
            access::check_plan,
            certificates::check_plan,
            default_binding::check_plan,
        ],
        read_only: READ_ONLY,
        unfinished_marker: Some("portal_url"),
        is_costly: true,
        created_as: access::open_at_first,
        create_tasks: |_| vec![samples::TASK],
        ..Resource::new(kind, API_VERSION, update, fields())
    }
}

pub(super) fn data_source() -> DataSource {
    let settings =
        ["location", "sku_name", "publisher_name", "publisher_email", "notification_sender_email", "tenant_access"];
    let addresses = ["public_ip_address_id", "public_ip_addresses", "private_ip_addresses"];
    let shared = [&settings[..], &addresses, &URLS.map(|(name, ..)| name)].concat();
    let own = [
        identity::field().narrowed_to(&["type", "identity_ids", "principal_id", "tenant_id"]).computed(),
        network::computed_locations(),
        hostnames::computed(),
        also_optional(computed_tags()),
    ];
    DataSource::of(resource(), "An existing API Management service.", &shared, own)
}

fn fields() -> Vec<Field> {
    let own = [
        common::name(check::matches("1 to 50 letters, digits and hyphens", "[A-Za-z0-9-]{1,50}")),
        common::resource_group_name(),
        common::location(),
        tier::sku_name(),
        string("publisher_name", "The publisher's name.")
            .required()
            .at("properties/publisherName")
            .check(check::length(1..=100)),
        string("publisher_email", "The publisher's email address.")
            .required()
            .at("properties/publisherEmail")
            .check(check::matches("an email address of at most 100 characters", r"\S{1,100}")),
        string("notification_sender_email", "The address that notifications come from.")
            .at("properties/notificationSenderEmail")
            .when_omitted(Omitted::Assigned),
        bool("client_certificate_enabled", "Whether the gateway asks every client for a certificate.")
            .at("properties/enableClientCertificate")
            .secure_when(true)
            .needs(tier::CONSUMPTION),
        string("min_api_version", "The oldest version of the control-plane API that the service answers.")
            .at("properties/apiVersionConstraint/minApiVersion"),
        access::field(),
        identity::field(),
        certificates::field(),
        hostnames::field(),
    ];
    let url = |(name, member, of)| {
        string(name, format!("The URL of the {of}.")).at(format!("properties/{member}").as_str()).computed()
    };
    let mut fields = Vec::from(own);
    fields.extend(network::fields());
    fields.extend(switches::fields());
    fields.extend(portal::fields());
    fields.extend(URLS.map(url));
    fields.extend(tags::fields());
    fields
}
