//! `azfix_eventhub_namespace`, the resource and the data source.

use serde_json::json;

use super::{KEY_NAMES, firewall, is_tier, key, local_authentication, name_check, namespace};
use crate::id::ResourceType;
use crate::resources::common::computed_tags;
use crate::schema::{
    Change, DataSource, Equivalence, Field, Lens, Omitted, Requirement, Resource, Update, blocks, bool, check, lens,
    number, string,
};
use crate::value::{Diagnostics, Json, Value};

const PROVIDER: &str = "Microsoft.EventHub";
const AUTO_INFLATE: &str = "properties/isAutoInflateEnabled";
const MAXIMUM_UNITS: &str = "properties/maximumThroughputUnits";
const CLUSTER: &str = "properties/clusterArmId";
const MAXIMUM: &str = "maximum_throughput_units";
const ALIAS_NAMES: [&str; 2] = ["default_primary_connection_string_alias", "default_secondary_connection_string_alias"];

const ABOVE_BASIC: Requirement =
    Requirement { needs: "the Standard or Premium tier", holds: |namespace| Some(!is_tier(namespace, "Basic")?) };
const STANDARD: Requirement =
    Requirement { needs: "the Standard tier", holds: |namespace| is_tier(namespace, "Standard") };
const INFLATING: Requirement = Requirement {
    needs: "`auto_inflate_enabled = true`",
    holds: |namespace| namespace["auto_inflate_enabled"].or(&Value::Bool(false)).as_bool(),
};

pub(crate) fn resource() -> Resource {
    // A PUT would have to repeat `encryption`, which belongs to another resource.
    let update = Update::Patch { together: &[AUTO_INFLATE, MAXIMUM_UNITS] };
    let mut resource = Resource {
        name: "eventhub_namespace",
        noun: "Event Hubs namespace",
        description: "An Event Hubs namespace. `zone_redundant` can be asked for, and never causes a diff.",
        ..namespace(PROVIDER, name_check(), update, fields(), Some(ABOVE_BASIC))
    };
    resource.validators.push(validate);
    resource.plan_checks.push(check_plan);
    resource
}

pub(crate) fn data_source() -> DataSource {
    let settings =
        ["location", "sku", "capacity", "auto_inflate_enabled", "maximum_throughput_units", "dedicated_cluster_id"];
    let kafka = bool("kafka_enabled", "Whether it speaks the Kafka protocol.").at("properties/kafkaEnabled").computed();
    let shared = [&settings[..], &KEY_NAMES, &ALIAS_NAMES].concat();
    DataSource::of(resource(), "An existing Event Hubs namespace.", &shared, [kafka, computed_tags()])
}

fn fields() -> Vec<Field> {
    vec![
        number("capacity", "Throughput or processing units. If omitted, 1, or as many as auto-inflate has reached.")
            .default(1)
            .at("sku/capacity")
            .when_omitted(Omitted::Rule(capacity))
            .check(check::at_least(0)),
        bool("auto_inflate_enabled", "Whether Azure adds throughput units under load.")
            .at(AUTO_INFLATE)
            .needs(STANDARD),
        number(MAXIMUM, "How far auto-inflate may go.")
            .at(MAXIMUM_UNITS)
            .cleared_as(json!(0))
            .check(check::between(0..=40))
            .needs(ABOVE_BASIC)
            .effective_with(INFLATING),
        string("dedicated_cluster_id", "The dedicated cluster that hosts the namespace.")
            .at(Lens::new(cluster, |namespace, id| lens::put(namespace, CLUSTER, id)))
            .id_of(ResourceType { namespace: PROVIDER, levels: &["clusters"] })
            .requires_replace(),
        local_authentication("local_authentication_enabled"),
        rule_set(),
        key(ALIAS_NAMES[0], "aliasPrimaryConnectionString"),
        key(ALIAS_NAMES[1], "aliasSecondaryConnectionString"),
    ]
}

/// A geo-replicated namespace has a cluster in each of its regions instead. Its own stays the same after a failover.
fn cluster(namespace: &Json) -> Json {
    if !lens::text(namespace, CLUSTER).is_empty() {
        return lens::get(namespace, CLUSTER).clone();
    }
    let home = Value::from(lens::text(namespace, "location"));
    let is_home = |replica: &&Json| Equivalence::Words.same(&lens::text(replica, "locationName").into(), &home);
    let replica = lens::items(lens::get(namespace, "properties/geoDataReplication/locations")).iter().find(is_home);
    let id = replica.map(|replica| lens::text(replica, "clusterArmId"));
    id.filter(|id| !id.is_empty()).into()
}

/// With auto-inflate on, Azure owns the capacity.
fn capacity(config: &Value, prior: &Value) -> Value {
    match (prior.as_int().filter(|&units| units > 1), &config["auto_inflate_enabled"]) {
        (Some(units), Value::Bool(true)) => units.into(),
        (Some(_), Value::Unknown) => Value::Unknown,
        _ => 1.into(),
    }
}

/// An attribute, as in azurerm, so that it can be written as blocks, as `dynamic` blocks or as `= [{...}]`.
fn rule_set() -> Field {
    let ip_rule = [
        firewall::address_range(string("ip_mask", "The address or range.").required().at("ipMask")),
        string("action", "What the rule does.").default("Allow").at("action").one_of(&["Allow"]),
    ];
    let members = [
        firewall::default_action().required(),
        firewall::trusted_services("trusted_service_access_enabled"),
        blocks("ip_rule", "Addresses that are allowed.", ip_rule).at("ipRules").keyed_by(&["ip_mask"]).into_attribute(),
        firewall::subnet_rules("virtual_network_rule", "ignore_missing_virtual_network_service_endpoint")
            .into_attribute(),
    ];
    firewall::rule_set(firewall::EVENT_HUBS_NAME, members).into_attribute().needs(ABOVE_BASIC).shown_in_every_tier()
}

/// An omitted `capacity` stays where auto-inflate has put it, which only a plan knows.
fn check_plan(Change { planned, .. }: &Change, diagnostics: &mut Diagnostics) {
    if let (Some(capacity), Some(maximum)) = (planned["capacity"].as_int(), planned[MAXIMUM].as_int())
        && planned["auto_inflate_enabled"].is_true()
        && maximum < capacity
    {
        let problem =
            format!("is below the {capacity} units that auto-inflate has reached. Set `capacity` to lower those too.");
        diagnostics.error(MAXIMUM, problem);
    }
}

fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    let Some(maximum) = config[MAXIMUM].or(&Value::Int(0)).as_int() else { return };
    let capacity = config["capacity"].as_int().unwrap_or(1);
    if config["auto_inflate_enabled"].is_true() && maximum < capacity {
        let problem =
            format!("must be at least the `capacity` of {capacity} when `auto_inflate_enabled` is true. Set it.");
        diagnostics.error(MAXIMUM, problem);
    }
}
