//! The configuration of a private endpoint, which most scenarios vary by an argument or two.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::json;

use crate::harness::Arm;
use crate::{Prerequisites, Workspace};

/// An automatic connection to the prerequisites' target, until told otherwise. Values are HCL expressions.
#[derive(Clone, Debug)]
pub struct Endpoint {
    label: String,
    arguments: BTreeMap<&'static str, String>,
    connection: BTreeMap<&'static str, String>,
    blocks: Vec<String>,
}

impl Endpoint {
    /// `azfix_private_endpoint.{label}`, which is named `{label}-{suffix}` in Azure.
    pub fn new(label: impl ToString) -> Self {
        let label = label.to_string();
        let name = format!("\"{label}-${{var.suffix}}\"");
        Self { label, arguments: BTreeMap::new(), connection: BTreeMap::new(), blocks: Vec::new() }
            .set("name", name)
            .set("location", "var.location")
            .set("resource_group_name", "var.resource_group_name")
            .set("subnet_id", "var.subnet_id")
            .connection("name", "\"target\"")
            .connection("is_manual_connection", "false")
            .target("var.target_id", "namespace")
    }

    pub fn address(&self) -> String {
        format!("azfix_private_endpoint.{}", self.label)
    }

    /// The ID that it has or would have, unless it was given another name.
    pub fn id(&self, prerequisites: &Prerequisites) -> String {
        prerequisites.id(&format!("Microsoft.Network/privateEndpoints/{}-{}", self.label, prerequisites.suffix))
    }

    /// The path that lists its DNS zone groups.
    pub fn zone_groups(&self, prerequisites: &Prerequisites) -> String {
        format!("{}/privateDnsZoneGroups", self.id(prerequisites))
    }

    pub fn set(&self, argument: &'static str, value: impl ToString) -> Self {
        let mut changed = self.clone();
        changed.arguments.insert(argument, value.to_string());
        changed
    }

    /// Sets an argument of `private_service_connection`.
    pub fn connection(&self, argument: &'static str, value: impl ToString) -> Self {
        let mut changed = self.clone();
        changed.connection.insert(argument, value.to_string());
        changed
    }

    /// Adds a nested block, given whole.
    pub fn block(&self, hcl: impl ToString) -> Self {
        let mut changed = self.clone();
        changed.blocks.push(hcl.to_string());
        changed
    }

    /// `entries` is what stands between the braces.
    pub fn tags(&self, entries: &str) -> Self {
        self.set("tags", format!("{{ {entries} }}"))
    }

    pub fn target(&self, id: &str, subresource: &str) -> Self {
        self.connection("private_connection_resource_id", id)
            .connection("subresource_names", format!("[{subresource:?}]"))
    }

    pub fn manual(&self) -> Self {
        self.connection("is_manual_connection", "true")
    }

    /// Makes the connection a manual one with this message, whose edit is the simplest that takes a PUT.
    pub fn message(&self, text: &str) -> Self {
        self.manual().connection("request_message", format!("{text:?}"))
    }

    pub fn zone_group(&self, name: &str, zones: &[&str]) -> Self {
        let zones = zones.join(", ");
        self.block(format!("private_dns_zone_group {{\nname = {name:?}\nprivate_dns_zone_ids = [{zones}]\n}}"))
    }

    /// Adds a zone group with the target's zone alone.
    pub fn in_dns(&self, group: &str) -> Self {
        self.zone_group(group, &["var.dns_zone_id"])
    }

    /// Adds a static address for an Event Hubs target.
    pub fn pin(&self, name: &str, address: &str) -> Self {
        self.block(format!(
            "ip_configuration {{\nname = {name:?}\nprivate_ip_address = {address:?}\nsubresource_name = \"namespace\"\n}}"
        ))
    }

    pub fn timeout(&self, operation: &str, duration: &str) -> Self {
        self.block(format!("timeouts {{ {operation} = {duration:?} }}"))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "resource \"azfix_private_endpoint\" {:?} {{", self.label)?;
        self.arguments.iter().try_for_each(|(name, value)| writeln!(f, "{name} = {value}"))?;
        writeln!(f, "private_service_connection {{")?;
        self.connection.iter().try_for_each(|(name, value)| writeln!(f, "{name} = {value}"))?;
        writeln!(f, "}}\n{}\n}}", self.blocks.join("\n"))
    }
}

impl Arm {
    /// Writes an endpoint's DNS zone group as Azure Policy would.
    #[track_caller]
    pub fn attach_zone_group(&self, endpoint: &str, name: &str, zone: &str) {
        let configs = json!([{"name": "attached", "properties": {"privateDnsZoneId": zone}}]);
        let body = json!({"properties": {"privateDnsZoneConfigs": configs}});
        self.put(&format!("{endpoint}/privateDnsZoneGroups/{name}"), body);
    }

    /// The name of an endpoint's DNS zone group, and the IDs of its zones in lower case.
    #[track_caller]
    pub fn zone_group(&self, endpoint: &str) -> Option<(String, Vec<String>)> {
        let group = self.list(&format!("{endpoint}/privateDnsZoneGroups")).pop()?;
        let configs = group["properties"]["privateDnsZoneConfigs"].as_array()?;
        let zones = configs.iter().filter_map(|config| config["properties"]["privateDnsZoneId"].as_str());
        Some((group["name"].as_str()?.into(), zones.map(str::to_lowercase).collect()))
    }
}

impl Workspace {
    /// Replaces `main.tf` with these declarations.
    pub fn declare(&mut self, declarations: impl IntoIterator<Item = impl fmt::Display>) -> &mut Self {
        self.config(declarations.into_iter().map(|declaration| format!("{declaration}\n")).collect::<String>())
    }
}
