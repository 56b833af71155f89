//! What scenarios and examples find already in the subscription.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Each field is also a Terraform variable of the same name, so this can be read from a configuration's outputs.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Prerequisites {
    pub resource_group_id: String,
    pub resource_group_name: String,
    /// A region with availability zones.
    pub location: String,
    /// Lower-case letters and digits, for names that must be unique in the world.
    pub suffix: String,
    /// 10.0.0.0/16
    pub virtual_network_id: String,
    /// 10.0.1.0/24, for private endpoints.
    pub subnet_id: String,
    /// 10.0.2.0/24, for private endpoints.
    pub other_subnet_id: String,
    /// 10.0.3.0/24
    pub apim_subnet_id: String,
    /// 10.0.4.0/24
    pub other_apim_subnet_id: String,
    /// `privatelink.servicebus.windows.net`, which is the targets' zone.
    pub dns_zone_id: String,
    /// `privatelink.redis.cache.windows.net`
    pub other_dns_zone_id: String,
    /// An Event Hubs namespace. Its subresource and its member are both named `namespace`.
    pub target_id: String,
    pub other_target_id: String,
    /// A Premium cache, not yet geo-replicated. Empty in a sandbox that has not opted in to Redis.
    #[serde(default)]
    pub redis_id: String,
    /// A Premium cache in North Europe, to link the first one to.
    #[serde(default)]
    pub secondary_redis_id: String,
    /// A static address with a DNS label.
    pub public_ip_id: String,
    pub other_public_ip_id: String,
    /// A user-assigned identity.
    pub identity_id: String,
}

impl Prerequisites {
    /// The ID of `path`, such as `Microsoft.Network/privateEndpoints/db`, in the resource group.
    pub fn id(&self, path: &str) -> String {
        format!("{}/providers/{path}", self.resource_group_id)
    }

    pub fn variables(&self) -> BTreeMap<String, String> {
        serde_json::to_value(self).and_then(serde_json::from_value).expect("every prerequisite is a string")
    }
}
