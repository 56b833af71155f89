//! Traffic Manager, the namespaces and API Management, each with what it requires, and the blocks that they share.

use super::{Declared, GROUP, LOCATION, block};

/// A profile with `Priority` routing that checks TCP port 443.
pub fn profile(label: &str) -> Declared {
    let (dns, monitor) = (dns_config(label, 60), block("monitor_config", &[r#"protocol = "TCP""#, "port = 443"]));
    Declared::new("traffic_manager_profile", label, &[GROUP, r#"traffic_routing_method = "Priority""#, &dns, &monitor])
}

pub fn dns_config(stem: &str, ttl: u32) -> String {
    block("dns_config", &[&format!(r#"relative_name = "{stem}-${{var.suffix}}""#), &format!("ttl = {ttl}")])
}

/// A `monitor_config` that checks HTTPS on port 443, with further `members`.
pub fn https_monitor(members: &[&str]) -> String {
    block("monitor_config", &[&[r#"protocol = "HTTPS""#, "port = 443"], members].concat())
}

pub fn custom_header(name: &str, value: &str) -> String {
    block("custom_header", &[&format!("name = {name:?}"), &format!("value = {value:?}")])
}

pub fn external_endpoint(label: &str, profile: &str) -> Declared {
    endpoint("external", label, profile, &[&format!(r#"target = "{label}.example.com""#)])
}

pub fn azure_endpoint(label: &str, profile: &str) -> Declared {
    endpoint("azure", label, profile, &["target_resource_id = var.public_ip_id"])
}

pub fn nested_endpoint(label: &str, profile: &str, child: &str) -> Declared {
    endpoint("nested", label, profile, &[&format!("target_resource_id = {child}.id"), "minimum_child_endpoints = 1"])
}

fn endpoint(kind: &str, label: &str, profile: &str, own: &[&str]) -> Declared {
    let profile = format!("profile_id = {profile}.id");
    Declared::new(&format!("traffic_manager_{kind}_endpoint"), label, &[&[profile.as_str()], own].concat())
}

/// A Standard namespace.
pub fn event_hubs(label: &str) -> Declared {
    Declared::new("eventhub_namespace", label, &[GROUP, LOCATION, r#"sku = "Standard""#])
}

/// A Standard namespace.
pub fn service_bus(label: &str) -> Declared {
    Declared::new("servicebus_namespace", label, &[GROUP, LOCATION, r#"sku = "Standard""#])
}

/// A Developer service.
pub fn api_management(label: &str) -> Declared {
    let own =
        [r#"publisher_name = "Example""#, r#"publisher_email = "apis@example.com""#, r#"sku_name = "Developer_1""#];
    Declared::new("api_management", label, &[&[GROUP, LOCATION], &own[..]].concat())
}

/// Puts an API Management service in the subnet that the expression `subnet` gives.
pub fn in_network(mode: &str, subnet: &str) -> String {
    format!("virtual_network_type = {mode:?}\n{}", in_subnet(subnet))
}

pub fn in_subnet(subnet: &str) -> String {
    format!("virtual_network_configuration {{ subnet_id = {subnet} }}\n")
}

/// An `identity` block. Where the type calls for one, the user-assigned identity is the prerequisites'.
pub fn identity(kind: &str) -> String {
    let ids = if kind.contains("UserAssigned") { "identity_ids = [var.identity_id]" } else { "" };
    block("identity", &[&format!("type = {kind:?}"), ids])
}
