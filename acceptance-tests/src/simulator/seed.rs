//! The prerequisites that a fresh simulator holds.

use serde_json::json;

use super::{SUBSCRIPTION_ID, Simulator, id};
use crate::Prerequisites;

/// In mixed case, so that a resource provider that lowers it is noticed.
const GROUP: &str = "azfix-Simulated";

pub fn prerequisites() -> Prerequisites {
    let group = format!("/subscriptions/{SUBSCRIPTION_ID}/resourceGroups/{GROUP}");
    let id = |path: &str| format!("{group}/providers/Microsoft.{path}");
    Prerequisites {
        resource_group_id: group.clone(),
        resource_group_name: GROUP.into(),
        location: "westeurope".into(),
        suffix: "sim".into(),
        virtual_network_id: id("Network/virtualNetworks/network"),
        subnet_id: id("Network/virtualNetworks/network/subnets/endpoints"),
        other_subnet_id: id("Network/virtualNetworks/network/subnets/other-endpoints"),
        apim_subnet_id: id("Network/virtualNetworks/network/subnets/apim"),
        other_apim_subnet_id: id("Network/virtualNetworks/network/subnets/other-apim"),
        dns_zone_id: id("Network/privateDnsZones/privatelink.servicebus.windows.net"),
        other_dns_zone_id: id("Network/privateDnsZones/privatelink.redis.cache.windows.net"),
        target_id: id("EventHub/namespaces/target-sim"),
        other_target_id: id("EventHub/namespaces/other-target-sim"),
        redis_id: id("Cache/redis/cache-sim"),
        secondary_redis_id: id("Cache/redis/secondary-cache-sim"),
        public_ip_id: id("Network/publicIPAddresses/address-sim"),
        other_public_ip_id: id("Network/publicIPAddresses/other-address-sim"),
        identity_id: id("ManagedIdentity/userAssignedIdentities/identity"),
    }
}

pub fn plant(simulator: &Simulator) {
    let it = simulator.prerequisites();
    let location = &it.location;
    simulator.put(&it.resource_group_id, json!({"location": location}));
    simulator.put(&it.identity_id, json!({"location": location}));
    let space = json!({"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}});
    simulator.put(&it.virtual_network_id, json!({"location": location, "properties": space}));
    for (n, subnet) in (1..).zip([&it.subnet_id, &it.other_subnet_id, &it.apim_subnet_id, &it.other_apim_subnet_id]) {
        simulator.put(subnet, json!({"properties": {"addressPrefix": format!("10.0.{n}.0/24")}}));
    }
    for zone in [&it.dns_zone_id, &it.other_dns_zone_id] {
        simulator.put(zone, json!({"location": "global"}));
    }
    for target in [&it.target_id, &it.other_target_id] {
        simulator.put(target, json!({"location": location, "sku": {"name": "Standard"}}));
    }
    for (cache, location) in [(&it.redis_id, location.as_str()), (&it.secondary_redis_id, "northeurope")] {
        let sku = json!({"name": "Premium", "family": "P", "capacity": 1});
        simulator.put(cache, json!({"location": location, "properties": {"sku": sku}}));
    }
    for address in [&it.public_ip_id, &it.other_public_ip_id] {
        let properties =
            json!({"publicIPAllocationMethod": "Static", "dnsSettings": {"domainNameLabel": id::name(address)}});
        simulator.put(address, json!({"location": location, "sku": {"name": "Standard"}, "properties": properties}));
    }
}

impl Simulator {
    /// Links the prerequisites' two Redis caches, after which their endpoints can no longer be PUT.
    pub fn geo_replicate(&self) {
        let Prerequisites { redis_id, secondary_redis_id, .. } = self.prerequisites();
        let link = json!({"linkedRedisCacheId": secondary_redis_id, "serverRole": "Secondary"});
        self.put(&format!("{redis_id}/linkedServers/secondary"), json!({"properties": link}));
    }
}
