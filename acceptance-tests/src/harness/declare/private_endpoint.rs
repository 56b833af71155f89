//! A private endpoint, and shorthands for the members that most of its tests vary.

use super::{Declared, GROUP, LOCATION, block};
use crate::Prerequisites;

const CONNECTION: &str = "private_service_connection";

/// An automatic connection to the prerequisites' target.
pub fn private_endpoint(label: impl ToString) -> Declared {
    let connection = block(CONNECTION, &[r#"name = "target""#, "is_manual_connection = false"]);
    let required = [GROUP, LOCATION, "subnet_id = var.subnet_id", &connection];
    Declared::new("private_endpoint", &label.to_string(), &required).target("var.target_id", "namespace")
}

/// For a private endpoint alone.
impl Declared {
    /// The ID that it has or would have, unless it was given another name.
    pub fn id(&self, prerequisites: &Prerequisites) -> String {
        let label = self.address.strip_prefix("azfix_private_endpoint.").expect("not a private endpoint");
        prerequisites.id(&format!("Microsoft.Network/privateEndpoints/{label}-{}", prerequisites.suffix))
    }

    /// The path that lists its DNS zone groups.
    pub fn zone_groups(&self, prerequisites: &Prerequisites) -> String {
        format!("{}/privateDnsZoneGroups", self.id(prerequisites))
    }

    /// Sets arguments of `private_service_connection`.
    pub fn connection(&self, hcl: impl AsRef<str>) -> Self {
        self.inside(CONNECTION, hcl.as_ref())
    }

    /// `id` is an HCL expression.
    pub fn target(&self, id: &str, subresource: &str) -> Self {
        self.connection(format!("private_connection_resource_id = {id}\nsubresource_names = [{subresource:?}]"))
    }

    pub fn manual(&self) -> Self {
        self.connection("is_manual_connection = true")
    }

    /// Makes the connection a manual one with this message, whose edit is the simplest that takes a PUT.
    pub fn message(&self, text: &str) -> Self {
        self.manual().connection(format!("request_message = {text:?}"))
    }

    /// `zones` are HCL expressions.
    pub fn zone_group(&self, name: &str, zones: &[&str]) -> Self {
        let zones = format!("private_dns_zone_ids = [{}]", zones.join(", "));
        self.and(block("private_dns_zone_group", &[&format!("name = {name:?}"), &zones]))
    }

    /// Gives it a zone group with the target's zone alone.
    pub fn in_dns(&self, group: &str) -> Self {
        self.zone_group(group, &["var.dns_zone_id"])
    }

    /// Gives it a static address, for an Event Hubs target.
    pub fn pin(&self, name: &str, address: &str) -> Self {
        let (name, address) = (format!("name = {name:?}"), format!("private_ip_address = {address:?}"));
        self.and(block("ip_configuration", &[&name, &address, r#"subresource_name = "namespace""#]))
    }
}
