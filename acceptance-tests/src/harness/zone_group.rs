//! A private endpoint's DNS zone group, as the portal and Azure Policy reach it.

use serde_json::json;

use super::Arm;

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
