//! Two configurations of each resource, which between them use each of its parts and routes.

pub mod slices;

use acceptance_tests::Simulator;
use acceptance_tests::estate::CERTIFICATE;
use azfix::resources;
use azfix::schema::Resource;
use azfix::value::{Json, Value};
use serde_json::json;

use crate::rig::{Core, Provider, configuration};

/// The resources that have an object of their own.
pub const KINDS: [&str; 8] = [
    "private_endpoint",
    "traffic_manager_profile",
    "traffic_manager_azure_endpoint",
    "traffic_manager_external_endpoint",
    "traffic_manager_nested_endpoint",
    "eventhub_namespace",
    "servicebus_namespace",
    "api_management",
];

pub const ENDPOINT: &str = "private_endpoint";
pub const PROFILE: &str = "traffic_manager_profile";
pub const EXTERNAL: &str = "traffic_manager_external_endpoint";
pub const EVENT_HUBS: &str = "eventhub_namespace";
pub const SERVICE_BUS: &str = "servicebus_namespace";
pub const APIM: &str = "api_management";

/// The types that lie directly in a resource group. These are also the ones with tags.
pub const TOP_LEVEL: [&str; 5] = [ENDPOINT, PROFILE, EVENT_HUBS, SERVICE_BUS, APIM];
/// The types whose writes are long operations.
pub const SLOW: [&str; 4] = [ENDPOINT, EVENT_HUBS, SERVICE_BUS, APIM];

pub const ASSOCIATION: &str = "private_endpoint_application_security_group_association";
pub const HUBS_KEY: &str = "eventhub_namespace_customer_managed_key";
pub const BUS_KEY: &str = "servicebus_namespace_customer_managed_key";
pub const DOMAIN: &str = "api_management_custom_domain";
/// The resources that are slices of another's object. A case of one has that host in Azure already.
pub const SLICES: [&str; 4] = [ASSOCIATION, HUBS_KEY, BUS_KEY, DOMAIN];

pub fn every_kind() -> impl Iterator<Item = &'static str> {
    KINDS.into_iter().chain(SLICES)
}

/// One test for each of [`KINDS`], which calls `$check` with it.
macro_rules! test_each_resource {
    ($check:ident) => {
        $crate::cases::test_each_resource!($check:
            private_endpoint traffic_manager_profile traffic_manager_azure_endpoint traffic_manager_external_endpoint
            traffic_manager_nested_endpoint eventhub_namespace servicebus_namespace api_management
        );
    };
    ($check:ident: $($kind:ident)*) => {$(
        #[test]
        fn $kind() {
            $check(stringify!($kind));
        }
    )*};
}

/// One test for each of [`SLICES`].
macro_rules! test_each_slice {
    ($check:ident) => {
        $crate::cases::test_each_resource!($check:
            private_endpoint_application_security_group_association eventhub_namespace_customer_managed_key
            servicebus_namespace_customer_managed_key api_management_custom_domain
        );
    };
}
pub(crate) use {test_each_resource, test_each_slice};

pub const PARENT_PROFILE: &str = "Microsoft.Network/trafficManagerProfiles/parent";
const CHILD_PROFILE: &str = "Microsoft.Network/trafficManagerProfiles/child";

/// One resource in a simulator of its own.
pub struct Case {
    pub azure: Simulator,
    pub resource: &'static Resource,
    /// As in a `.tf.json` file.
    pub first: Json,
    /// What an update changes.
    changes: Json,
}

impl Case {
    pub fn new(kind: &str) -> Self {
        let azure = Simulator::start();
        if kind.ends_with("_endpoint") && kind != "private_endpoint" {
            for name in [PARENT_PROFILE, CHILD_PROFILE] {
                let dns = json!({"relativeName": name.rsplit('/').next(), "ttl": 60});
                let monitor = json!({"protocol": "TCP", "port": 443});
                let properties =
                    json!({"trafficRoutingMethod": "Priority", "dnsConfig": dns, "monitorConfig": monitor});
                azure.put(&azure.id(name), json!({"location": "global", "properties": properties}));
            }
        }
        if SLICES.contains(&kind) {
            slices::plant_host(&azure, kind, &slices::host_id(&azure, kind));
        }
        Self::beside(&azure, kind)
    }

    /// In a simulator that has the profiles or the host already, if the resource needs them.
    pub fn beside(azure: &Simulator, kind: &str) -> Self {
        let resource = resources::find(&format!("azfix_{kind}")).unwrap();
        let (own, changes) = arguments(azure, kind);
        let it = azure.prerequisites();
        let shared = json!({
            "name": "subject", "resource_group_name": it.resource_group_name, "location": it.location,
            "profile_id": azure.id(PARENT_PROFILE), "tags": {"team": "red", "stage": "test"},
        });
        let mut first = with(&shared, &own);
        first.as_object_mut().unwrap().retain(|name, _| resource.fields.iter().any(|field| field.name == name));
        Self { azure: azure.clone(), resource, first, changes }
    }

    /// Whether a replacement loses nothing, as with private endpoints and Traffic Manager endpoints.
    pub fn is_cheap(&self) -> bool {
        self.resource.name.ends_with("_endpoint")
    }

    pub fn second(&self) -> Json {
        with(&self.retagged(), &self.changes)
    }

    /// The first configuration, with one tag changed and one removed, if the resource has tags.
    pub fn retagged(&self) -> Json {
        if self.resource.has_tags() { self.first_with(json!({"tags": {"team": "blue"}})) } else { self.first.clone() }
    }

    pub fn first_with(&self, changes: Json) -> Json {
        with(&self.first, &changes)
    }

    pub fn config(&self, json: &Json) -> Value {
        configuration(self.resource, json)
    }

    pub fn id(&self) -> String {
        self.resource
            .id_for(acceptance_tests::simulator::SUBSCRIPTION_ID, &self.config(&self.first))
            .unwrap()
            .to_string()
    }

    /// The ID of the object that is written, which for a slice is its host.
    pub fn object_id(&self) -> String {
        self.resource.parse_id(&self.id()).unwrap().object.to_string()
    }

    /// Whether Azure has the resource, by a look that does not go through the provider.
    pub fn exists(&self) -> bool {
        let object = self.azure.find(&self.object_id());
        let kind = self.resource.name;
        object.is_some_and(|object| !SLICES.contains(&kind) || !slices::shown_by(&object, kind).is_empty())
    }

    /// Empty state, under a new provider.
    pub fn core(&self) -> Core {
        Core::new(&Provider::of(&self.azure), self.resource)
    }

    /// State with the first configuration applied.
    pub async fn created(&self) -> Core {
        let mut core = self.core();
        core.apply(&self.config(&self.first)).await.assert_success();
        core.provider.link.take();
        core
    }
}

fn with(object: &Json, changes: &Json) -> Json {
    [object, changes].into_iter().flat_map(|members| members.as_object().unwrap().clone()).collect()
}

/// The first configuration's own arguments, and the changes.
fn arguments(azure: &Simulator, kind: &str) -> (Json, Json) {
    let it = azure.prerequisites();
    match kind {
        _ if SLICES.contains(&kind) => slices::arguments(azure, kind),
        "private_endpoint" => {
            let side = |message: &str, group: &str, zone: &str| {
                json!({
                    "subnet_id": it.subnet_id,
                    "private_service_connection": [{
                        "name": "target", "private_connection_resource_id": it.target_id,
                        "subresource_names": ["namespace"], "is_manual_connection": true, "request_message": message,
                    }],
                    "private_dns_zone_group": [{"name": group, "private_dns_zone_ids": [zone]}],
                })
            };
            (side("First", "first", &it.dns_zone_id), side("Second", "second", &it.other_dns_zone_id))
        }
        "traffic_manager_profile" => (
            json!({
                "traffic_routing_method": "Weighted",
                "dns_config": [{"relative_name": "subject", "ttl": 60}],
                "monitor_config": [{
                    "protocol": "HTTPS", "port": 443, "path": "/", "expected_status_code_ranges": ["200-204"],
                }],
            }),
            json!({"monitor_config": [{"protocol": "HTTPS", "port": 443, "path": "/health"}]}),
        ),
        "traffic_manager_azure_endpoint" => (
            json!({"target_resource_id": it.public_ip_id, "priority": 5}),
            json!({"target_resource_id": it.other_public_ip_id, "priority": 6}),
        ),
        "traffic_manager_external_endpoint" => (
            json!({"target": "eu.example.com", "custom_header": [{"name": "host", "value": "example.com"}]}),
            json!({"target": "us.example.com", "custom_header": []}),
        ),
        "traffic_manager_nested_endpoint" => (
            json!({"target_resource_id": azure.id(CHILD_PROFILE), "minimum_child_endpoints": 1, "priority": 7}),
            json!({"minimum_child_endpoints": 2, "enabled": false}),
        ),
        "eventhub_namespace" => {
            let rules = |range: &str| {
                json!([{
                    "default_action": "Deny", "ip_rule": [{"ip_mask": range, "action": "Allow"}],
                    "virtual_network_rule": [],
                    "trusted_service_access_enabled": false, "public_network_access_enabled": true,
                }])
            };
            (
                json!({"sku": "Standard", "network_rulesets": rules("192.0.2.0/24")}),
                json!({"capacity": 2, "network_rulesets": rules("203.0.113.0/24")}),
            )
        }
        "servicebus_namespace" => {
            let rules = |range: &str| json!([{"default_action": "Deny", "ip_rules": [range]}]);
            (
                json!({
                    "sku": "Premium", "identity": [{"type": "SystemAssigned"}],
                    "network_rule_set": rules("192.0.2.0/24"),
                }),
                json!({"local_auth_enabled": false, "network_rule_set": rules("203.0.113.0/24")}),
            )
        }
        _ => {
            let host = json!({
                "host_name": "api.example.com", "certificate": CERTIFICATE.pfx, "certificate_password": "example",
            });
            let url = "https://www.example.com/";
            let delegation = |key: &str| json!([{"subscriptions_enabled": true, "url": url, "validation_key": key}]);
            (
                json!({
                    "sku_name": "Developer_1", "publisher_name": "Example", "publisher_email": "apis@example.com",
                    "virtual_network_type": "Internal",
                    "virtual_network_configuration": [{"subnet_id": it.apim_subnet_id}],
                    "security": [{"backend_tls11_enabled": true}], "tenant_access": [{"enabled": true}],
                    "delegation": delegation("Zmlyc3Qga2V5"),
                }),
                json!({
                    "virtual_network_configuration": [{"subnet_id": it.other_apim_subnet_id}],
                    "hostname_configuration": [{"proxy": [host]}], "sign_in": [{"enabled": true}],
                    "tenant_access": [{"enabled": false}], "delegation": delegation("c2Vjb25kIGtleQ=="),
                }),
            )
        }
    }
}

#[test]
fn there_is_a_case_for_each_resource() {
    assert_eq!(resources::all().iter().map(|resource| resource.name).collect::<Vec<_>>(), Vec::from_iter(every_kind()));
}
