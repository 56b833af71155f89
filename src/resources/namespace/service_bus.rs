//! `azfix_servicebus_namespace`, the resource and the data source.

use serde_json::json;

use super::encryption::{self, READER, of_first_key};
use super::{KEY_NAMES, firewall, is_tier, lens, local_authentication, name_check, namespace};
use crate::resources::common::computed_tags;
use crate::resources::identity::{self, USER_ASSIGNED};
use crate::schema::{
    DataSource, Equivalence, Field, Lens, Omitted, Removal, Requirement, Resource, Update, block, bool, check, number,
    set, string,
};
use crate::value::{Diagnostic, Diagnostics, Path, Value};

const KEY_BLOCK: &str = "customer_managed_key";

const PREMIUM: Requirement =
    Requirement { needs: "the Premium tier", holds: |namespace| is_tier(namespace, "Premium") };

pub(crate) fn resource() -> Resource {
    // This PATCH cannot carry most settings. The PUT echoes `zoneRedundant`, which Azure refuses to see changed.
    let mut resource = Resource {
        name: "servicebus_namespace",
        noun: "Service Bus namespace",
        description: "A Service Bus namespace. `zone_redundant` can be asked for, and never causes a diff.",
        schema_version: 1,
        ..namespace("Microsoft.ServiceBus", name_check(), Update::Put { without: &[] }, fields(), None)
    };
    resource.validators.push(validate);
    resource
}

pub(crate) fn data_source() -> DataSource {
    let shared =
        [&["location", "sku", "capacity", "premium_messaging_partitions", "endpoint"][..], &KEY_NAMES].concat();
    DataSource::of(resource(), "An existing Service Bus namespace.", &shared, [computed_tags()])
}

fn fields() -> Vec<Field> {
    // Premium namespaces from before partitioning report 0, and have one.
    let at_least_one = |count: &Value| count.as_int().unwrap_or(0).max(1).into();
    vec![
        number("capacity", "Messaging units. If omitted on Premium, 1 at create, and then whatever the namespace has.")
            .at("sku/capacity")
            .when_omitted(Omitted::Rule(capacity))
            .check(check::among(&[1, 2, 4, 8, 16]))
            .needs(PREMIUM),
        number("premium_messaging_partitions", "The number of partitions.")
            .at("properties/premiumMessagingPartitions")
            .when_omitted(Omitted::Assigned)
            .check(check::among(&[1, 2, 4]))
            .needs(PREMIUM)
            .requires_replace()
            .equivalence(Equivalence::By(at_least_one)),
        local_authentication("local_auth_enabled"),
        customer_managed_key(),
        rule_set(),
        string("endpoint", "The namespace's URL.").at("properties/serviceBusEndpoint").computed(),
    ]
}

fn capacity(config: &Value, prior: &Value) -> Value {
    match is_tier(config, "Premium") {
        // Each partition needs a unit.
        Some(true) => match (prior.as_int().filter(|&units| units > 0), &config["premium_messaging_partitions"]) {
            (Some(units), _) => units.into(),
            (None, Value::Unknown) => Value::Unknown,
            (None, partitions) => partitions.as_int().unwrap_or(1).max(1).into(),
        },
        Some(false) => 0.into(),
        None => Value::Unknown,
    }
}

fn rule_set() -> Field {
    let masks = Lens::from("ipRules")
        .convert_each(|rule| rule["ipMask"].clone(), |mask| json!({"ipMask": mask, "action": "Allow"}));
    let members = [
        firewall::default_action().default("Allow"),
        firewall::trusted_services("trusted_services_allowed"),
        firewall::address_range(set("ip_rules", "Addresses that are allowed.").at(masks)),
        firewall::subnet_rules("network_rules", "ignore_missing_vnet_service_endpoint").needs(PREMIUM),
    ];
    firewall::rule_set(firewall::SERVICE_BUS_NAME, members)
}

fn customer_managed_key() -> Field {
    let reader = Lens::new(|key| lens::get(key, READER).clone(), encryption::set_reader);
    let members = [
        encryption::key_ids(string("key_vault_key_id", "The key.")).required().at(of_first_key(encryption::key_id())),
        string(
            "identity_id",
            "The one of `identity.identity_ids` that reads the key, or else the system-assigned one.",
        )
        .at(of_first_key(reader))
        .id_of(USER_ASSIGNED),
        bool("infrastructure_encryption_enabled", "Whether data is encrypted twice. Azure cannot turn it off.")
            .at("requireInfrastructureEncryption")
            .secure_when(true),
    ];
    let reason = "Azure cannot go back to its own keys. Put the block back, or `terraform taint` the namespace to \
                  replace it, which loses its messages.";
    block(KEY_BLOCK, "Encryption with your own key.", members)
        .at(encryption::lens())
        .by_choice(Removal::Refused(reason))
        .protects()
        .needs(PREMIUM)
}

fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    if let Some(suffix) =
        ["-sb", "-mgmt"].into_iter().find(|suffix| config["name"].text().to_lowercase().ends_with(suffix))
    {
        diagnostics.error("name", format!("must not end in `{suffix}`, which Azure reserves."));
    }
    if let (Some(units @ 1..), Some(partitions)) =
        (config["capacity"].as_int(), config["premium_messaging_partitions"].as_int())
        && units < partitions
    {
        diagnostics.warn(
            "capacity",
            format!("is {units}, and each of the {partitions} `premium_messaging_partitions` needs a unit. Raise it."),
        );
    }
    if config["capacity"] == Value::Int(0) && is_tier(config, "Premium") == Some(true) {
        let detail = "`capacity` is 0, which the Premium tier does not have, so it counts as omitted. A new namespace \
                      buys one messaging unit for each partition, and an existing one keeps its units. Set `capacity`.";
        diagnostics.push(Diagnostic::warning("A Premium namespace has at least one unit", detail).at("capacity"));
    }
    validate_key_reader(config, diagnostics);
}

fn validate_key_reader(config: &Value, diagnostics: &mut Diagnostics) {
    let path = Path::from(KEY_BLOCK).index(0).attribute("identity_id");
    let (reader, assigned) = (&config[KEY_BLOCK][0]["identity_id"], &config["identity"][0]["identity_ids"]);
    if config[KEY_BLOCK].is_set() && reader.is_empty() && identity::has_system_identity(config) == Some(false) {
        diagnostics.error(path, "is needed unless `identity.type` includes SystemAssigned. Give either.");
    } else if reader.is_set()
        && !assigned.has_unknown()
        && !assigned.items().iter().any(|id| id.text().eq_ignore_ascii_case(reader.text()))
    {
        diagnostics.error(path, "must be an identity that the namespace has. Add it to `identity.identity_ids`.");
    }
}
