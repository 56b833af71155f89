//! What Event Hubs and Service Bus namespaces share.

pub(super) mod customer_managed_key;
mod encryption;
pub(super) mod event_hubs;
mod extension;
mod firewall;
pub(super) mod service_bus;

pub(super) use extension::{EventHubs, ServiceBus};

use super::{common, identity};
use crate::id::ResourceType;
use crate::schema::{
    Access, Change, Check, Field, Lens, Omitted, Requirement, Resource, SubResource, TagRoute, Update, bool, check,
    lens, string, tags,
};
use crate::value::{Diagnostic, Diagnostics, Value};

const API_VERSION: &str = "2024-01-01";
const KEYS: &str = "access keys";
const ZONE_REDUNDANT: &str = "properties/zoneRedundant";
const TLS: &str = "minimum_tls_version";

/// Of a namespace and of its rule set.
const READ_ONLY: &[&str] = &[
    "properties/createdAt",
    "properties/updatedAt",
    "properties/status",
    "properties/metricId",
    "properties/serviceBusEndpoint",
    "properties/geoDataReplication/locations/*/replicaState",
    "properties/privateEndpointConnections/*/properties/provisioningState",
];

/// The attributes that hold the keys of the namespace's default rule.
const KEY_NAMES: [&str; 4] = [
    "default_primary_key",
    "default_secondary_key",
    "default_primary_connection_string",
    "default_secondary_connection_string",
];

/// `firewall` is what a namespace needs in order to have a network rule set.
fn namespace(
    provider: &'static str,
    name: Check,
    update: Update,
    own: Vec<Field>,
    firewall: Option<Requirement>,
) -> Resource {
    let key_members = ["primaryKey", "secondaryKey", "primaryConnectionString", "secondaryConnectionString"];
    let mut fields = vec![common::name(name), common::resource_group_name(), common::location(), sku()];
    fields.extend(own);
    fields.extend(settings());
    fields.extend(KEY_NAMES.into_iter().zip(key_members).map(|(name, member)| key(name, member)));
    fields.extend(tags::fields());
    let sub_resource =
        |name, path, access, requirement| SubResource { name, path, api_version: API_VERSION, access, requirement };
    Resource {
        sub_resources: vec![
            sub_resource(
                firewall::SUB_RESOURCE,
                "networkRuleSets/default",
                Access::Setting(Update::Put { without: &[] }),
                firewall,
            ),
            sub_resource(KEYS, "authorizationRules/RootManageSharedAccessKey/listKeys", Access::Secrets, None),
        ],
        unfinished_marker: Some("zone_redundant_reported"),
        is_costly: true,
        created_as: firewall::closed_at_first,
        // A geo-recovery secondary refuses its own PATCH, and the portal is said to tag it all the same.
        tag_routes: &[TagRoute::Patch, TagRoute::TagsApi],
        validators: vec![identity::validate, firewall::validate],
        plan_checks: vec![firewall::check_plan, check_tls_version],
        read_only: READ_ONLY,
        ..Resource::new(ResourceType { namespace: provider, levels: &["namespaces"] }, API_VERSION, update, fields)
    }
}

fn name_check() -> Check {
    let expects = "6 to 50 letters, digits and hyphens, beginning with a letter and not ending in a hyphen";
    check::matches(expects, "[A-Za-z][A-Za-z0-9-]{4,48}[A-Za-z0-9]")
}

fn sku() -> Field {
    let name_and_tier = Lens::new(
        |namespace| lens::get(namespace, "sku/name").clone(),
        |namespace, tier| {
            ["sku/name", "sku/tier"].into_iter().for_each(|path| lens::put(namespace, path, tier.clone()))
        },
    );
    string("sku", "The tier. A move to or from Premium needs a new namespace.")
        .required()
        .at(name_and_tier)
        .one_of(&["Basic", "Standard", "Premium"])
        .requires_replace_if(crosses_premium)
}

/// Whether the namespace is of this tier, unless that is unknown.
fn is_tier(namespace: &Value, tier: &str) -> Option<bool> {
    Some(namespace["sku"].as_str()?.trim().eq_ignore_ascii_case(tier))
}

/// An unknown tier is planned in place. If it turns out to cross, Terraform stops before anything is destroyed.
fn crosses_premium(namespace: &Change, _: &Change) -> bool {
    is_tier(namespace.planned, "Premium").is_some_and(|planned| Some(planned) != is_tier(namespace.prior, "Premium"))
}

fn settings() -> [Field; 5] {
    // Omitting the argument never weakens a namespace that already demands more than the default.
    let at_least_1_2 = |_: &Value, prior: &Value| prior.text().max("1.2").into();
    [
        identity::field(),
        firewall::public_access(),
        string(
            TLS,
            "The oldest TLS version that clients may use. If omitted, 1.2, or any newer one that the namespace has.",
        )
        .default("1.2")
        .at("properties/minimumTlsVersion")
        .one_of(&["1.0", "1.1", "1.2", "1.3"])
        .when_omitted(Omitted::Rule(at_least_1_2))
        .weaker_if(|declared, stored| stored.text() < declared.text()),
        bool(
            "zone_redundant",
            "Asks for zone redundancy. If omitted, the namespace is zone redundant wherever the region allows.",
        )
        .at(ZONE_REDUNDANT)
        .create_only(),
        bool(
            "zone_redundant_reported",
            "Azure's own flag. It is unreliable: a zone-redundant namespace may report `false`.",
        )
        .at(ZONE_REDUNDANT)
        .computed(),
    ]
}

fn check_tls_version(namespace: &Change, diagnostics: &mut Diagnostics) {
    if let version @ ("1.0" | "1.1") = namespace.planned[TLS].text() {
        let detail = format!(
            "`{TLS}` is {version:?}. Azure is retiring TLS 1.0 and 1.1, so it may refuse this value, or turn such \
             clients away all the same. Move the clients to TLS 1.2, and remove the argument."
        );
        diagnostics.push(Diagnostic::warning(format!("TLS {version} is outdated"), detail).at(TLS));
    }
}

fn local_authentication(name: &'static str) -> Field {
    bool(name, "Whether access keys are accepted.")
        .default(true)
        .at(lens::inverted("properties/disableLocalAuth"))
        .secure_when(false)
}

fn key(name: &'static str, member: &str) -> Field {
    let what = name.trim_start_matches("default_").replace('_', " ");
    string(name, format!("The {what} of the rule RootManageSharedAccessKey."))
        .in_sub_resource(KEYS, member)
        .sensitive()
        .computed()
}
