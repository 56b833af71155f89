//! Event Hubs and Service Bus namespaces.

mod arguments;
mod firewall;
mod zone_redundancy;

use crate::declare::{Declared, event_hubs, service_bus};

pub fn all() -> Vec<super::Scenario> {
    [arguments::all(), firewall::all(), zone_redundancy::all()].concat()
}

pub const PREMIUM: &str = "sku = \"Premium\"\n";

/// One namespace of each kind. Their names differ, as both kinds share one DNS zone.
pub fn both(stem: &str) -> [Declared; 2] {
    [event_hubs(&format!("{stem}-hubs")), service_bus(&format!("{stem}-bus"))]
}

/// The ID of a namespace's network rule set.
pub fn rule_set(namespace: &str) -> String {
    format!("{namespace}/networkRuleSets/default")
}
