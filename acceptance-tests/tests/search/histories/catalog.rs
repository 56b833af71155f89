//! The resource types that histories draw. To add one, describe it here and list it in [`KINDS`].

use std::sync::LazyLock;

use acceptance_tests::{Prerequisites, Simulator};
use azfix::value::Json;
use serde_json::json;

use super::kind::{Argument, Kind};
use super::slices;
use crate::cases::PARENT_PROFILE;

pub const PRIORITY: &str = "/priority";
pub const ZONE_GROUP: &str = "/private_dns_zone_group";
pub const CHILD_PROFILE: &str = "Microsoft.Network/trafficManagerProfiles/child";

/// They are the same in every simulator.
pub static PREREQUISITES: LazyLock<Prerequisites> = LazyLock::new(|| Simulator::start().prerequisites().clone());

pub static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let it = &*PREREQUISITES;
    // A type comes after those that it may refer to.
    vec![
        profile(),
        azure_endpoint(it),
        external_endpoint(it),
        nested_endpoint(it),
        event_hubs(),
        service_bus(),
        api_management(it),
        private_endpoint(it),
        slices::association(it),
        slices::event_hubs_key(it),
        slices::service_bus_key(it),
        slices::custom_domain(it),
    ]
});

#[test]
fn every_resource_type_is_drawn() {
    for resource in azfix::resources::all() {
        assert!(KINDS.iter().any(|kind| kind.resource.name == resource.name), "{} is not described", resource.name);
    }
}

fn private_endpoint(it: &Prerequisites) -> Kind {
    let group = |name: &str, zones: &[&String]| {
        let configs: Json = zones.iter().map(|zone| json!({"properties": {"privateDnsZoneId": zone}})).collect();
        let mut held = json!({"first": null, "second": null});
        held[name] = json!({"properties": {"provisioningState": "Succeeded", "privateDnsZoneConfigs": configs}});
        (json!([{"name": name, "private_dns_zone_ids": zones}]), held)
    };
    let groups = [
        group("first", &[&it.dns_zone_id]),
        group("first", &[&it.dns_zone_id, &it.other_dns_zone_id]),
        group("second", &[&it.dns_zone_id]),
    ];
    let subnet = Argument::plain("/subnet_id", "/properties/subnet/id", json!([it.subnet_id, it.other_subnet_id]));
    let connection = json!({
        "name": "target", "private_connection_resource_id": it.target_id, "subresource_names": ["namespace"],
        "is_manual_connection": true,
    });
    Kind {
        reference: Some((
            "/private_service_connection/0/private_connection_resource_id",
            &["eventhub_namespace", "servicebus_namespace"],
        )),
        arguments: vec![
            Argument { replaces: true, ..subnet },
            Argument::plain(
                "/private_service_connection/0/request_message",
                "/properties/manualPrivateLinkServiceConnections/0/properties/requestMessage",
                json!(["First", "Second"]),
            ),
            Argument::new(ZONE_GROUP, "/privatednszonegroups", groups).or_else(json!({"first": null, "second": null})),
        ],
        drifts: vec![
            ("/properties/applicationSecurityGroups", json!([{"id": it.id("Microsoft.Network/asg/theirs")}])),
            ("/properties/manualPrivateLinkServiceConnections/0/properties/requestMessage", json!("Theirs")),
            ("/privatednszonegroups/first", Json::Null),
        ],
        children: &["privateDnsZoneGroups", "privateDnsZoneGroups/*", "networkInterfaces/*", "tags/default"],
        ..Kind::new(
            "private_endpoint",
            "{group}/Microsoft.Network/privateEndpoints/{name}",
            json!({"private_service_connection": [connection]}),
        )
    }
}

fn profile() -> Kind {
    let required = json!({
        "traffic_routing_method": "Priority",
        "dns_config": [{"relative_name": "{label}"}],
        "monitor_config": [{"protocol": "HTTPS", "port": 443}],
    });
    let ranges = [(json!(["200-204"]), json!([{"min": 200, "max": 204}]))];
    Kind {
        arguments: vec![
            Argument::plain("/dns_config/0/ttl", "/properties/dnsConfig/ttl", json!([30, 60])),
            Argument::plain("/monitor_config/0/port", "/properties/monitorConfig/port", json!([443])),
            Argument::plain("/monitor_config/0/path", "/properties/monitorConfig/path", json!(["/", "/up", null])),
            Argument::new(
                "/monitor_config/0/expected_status_code_ranges",
                "/properties/monitorConfig/expectedStatusCodeRanges",
                ranges,
            )
            .or_else(Json::Null),
            Argument::plain("/profile_status", "/properties/profileStatus", json!(["Disabled"])).or_else("Enabled"),
        ],
        drifts: vec![
            ("/properties/dnsConfig/ttl", json!(5)),
            ("/properties/monitorConfig/port", json!(8443)),
            ("/properties/profileStatus", json!("Disabled")),
        ],
        ..Kind::new("traffic_manager_profile", "{group}/Microsoft.Network/trafficManagerProfiles/{name}", required)
    }
}

fn endpoint(it: &Prerequisites, name: &str, id: &'static str, own: Vec<Argument>) -> Kind {
    let headers = json!([{"name": "host", "value": "example.com"}]);
    let shared = [
        Argument::plain(PRIORITY, "/properties/priority", json!([1, 2, 3, 4])),
        Argument::plain("/weight", "/properties/weight", json!([5])).or_else(1),
        Argument::flag("/enabled", "/properties/endpointStatus", "Enabled", "Disabled").or_else("Enabled"),
        Argument::plain("/custom_header", "/properties/customHeaders", json!([headers, null])),
    ];
    Kind {
        reference: Some(("/profile_id", &["traffic_manager_profile"])),
        arguments: own.into_iter().chain(shared).collect(),
        drifts: vec![("/properties/weight", json!(9)), ("/properties/endpointStatus", json!("Disabled"))],
        children: &["trafficManagerProfiles/*"],
        ..Kind::new(name, id, json!({"profile_id": it.id(PARENT_PROFILE)}))
    }
}

fn azure_endpoint(it: &Prerequisites) -> Kind {
    let addresses = json!([it.public_ip_id, it.other_public_ip_id]);
    let target = Argument::plain("/target_resource_id", "/properties/targetResourceId", addresses);
    let own = vec![target.and("/properties/target")];
    endpoint(it, "traffic_manager_azure_endpoint", "{profile_id}/azureEndpoints/{name}", own)
}

fn external_endpoint(it: &Prerequisites) -> Kind {
    let own = vec![Argument::plain("/target", "/properties/target", json!(["eu.example.com", "us.example.com"]))];
    endpoint(it, "traffic_manager_external_endpoint", "{profile_id}/externalEndpoints/{name}", own)
}

fn nested_endpoint(it: &Prerequisites) -> Kind {
    let own = vec![
        Argument::plain("/target_resource_id", "/properties/targetResourceId", json!([it.id(CHILD_PROFILE)])),
        Argument::plain("/minimum_child_endpoints", "/properties/minChildEndpoints", json!([1, 2])),
    ];
    endpoint(it, "traffic_manager_nested_endpoint", "{profile_id}/nestedEndpoints/{name}", own)
}

const IP_RULES: &str = "/networkrulesets/default/properties/ipRules";
const DEFAULT_ACTION: &str = "/networkrulesets/default/properties/defaultAction";
const TRUSTED_SERVICES: &str = "/networkrulesets/default/properties/trustedServiceAccessEnabled";

fn namespace(name: &str, id: &'static str, sku: &str, own: Vec<Argument>) -> Kind {
    let shared = [
        Argument::plain("/minimum_tls_version", "/properties/minimumTlsVersion", json!(["1.1", "1.2"])),
        Argument::new(
            "/identity",
            "/identity",
            [(json!([{"type": "SystemAssigned"}]), json!({"type": "SystemAssigned"}))],
        )
        .or_else(Json::Null),
    ];
    Kind {
        arguments: own.into_iter().chain(shared).collect(),
        drifts: vec![
            ("/properties/publicNetworkAccess", json!("Disabled")),
            ("/properties/disableLocalAuth", json!(true)),
            ("/properties/alternateName", json!("theirs")),
            (IP_RULES, json!([{"ipMask": "198.51.100.0/24", "action": "Allow"}])),
            (TRUSTED_SERVICES, json!(true)),
        ],
        children: &["networkRuleSets/default", "listKeys"],
        ..Kind::new(name, id, json!({"sku": sku}))
    }
}

fn public_access() -> Argument {
    Argument::flag("/public_network_access_enabled", "/properties/publicNetworkAccess", "Enabled", "Disabled")
        .or_else("Enabled")
}

fn default_action(pointer: &'static str) -> Argument {
    Argument::plain(pointer, DEFAULT_ACTION, json!(["Deny"]))
}

/// Two lists of rules, each with `rule` for how the configuration writes one.
fn ip_rules(pointer: &'static str, rule: fn(&str) -> Json) -> Argument {
    let list = |ranges: &[&str]| {
        (ranges.iter().map(|range| rule(range)).collect(), ranges.iter().map(|it| json!({"ipMask": it})).collect())
    };
    Argument::new(pointer, IP_RULES, [list(&["192.0.2.0/24"]), list(&["192.0.2.0/24", "203.0.113.0/24"])])
}

fn event_hubs() -> Kind {
    let own = vec![
        Argument::plain("/capacity", "/sku/capacity", json!([2])).or_else(1),
        Argument::flag("/local_authentication_enabled", "/properties/disableLocalAuth", false, true).or_else(false),
        public_access(),
        default_action("/network_rulesets/0/default_action"),
        ip_rules("/network_rulesets/0/ip_rule", |range| json!({"ip_mask": range})),
        Argument::flag("/network_rulesets/0/trusted_service_access_enabled", TRUSTED_SERVICES, true, false),
    ];
    Kind {
        blocks: vec![("network_rulesets", json!([{}]))],
        ..namespace("eventhub_namespace", "{group}/Microsoft.EventHub/namespaces/{name}", "Standard", own)
    }
}

fn service_bus() -> Kind {
    let own = vec![
        Argument::plain("/capacity", "/sku/capacity", json!([1, 2])),
        Argument::flag("/local_auth_enabled", "/properties/disableLocalAuth", false, true).or_else(false),
        public_access(),
        default_action("/network_rule_set/0/default_action"),
        ip_rules("/network_rule_set/0/ip_rules", |range| json!(range)),
        Argument::flag("/network_rule_set/0/trusted_services_allowed", TRUSTED_SERVICES, true, false).or_else(false),
    ];
    Kind {
        blocks: vec![("network_rule_set", json!([{}]))],
        ..namespace("servicebus_namespace", "{group}/Microsoft.ServiceBus/namespaces/{name}", "Premium", own)
    }
}

fn api_management(it: &Prerequisites) -> Kind {
    macro_rules! switch {
        ($name:literal) => {
            concat!("/properties/customProperties/Microsoft.WindowsAzure.ApiManagement.Gateway.", $name)
        };
    }
    let required = json!({
        "sku_name": "Developer_1", "publisher_email": "apis@example.com", "identity": [{"type": "SystemAssigned"}],
        "virtual_network_type": "Internal", "virtual_network_configuration": [{}],
    });
    let subnet = Argument::plain(
        "/virtual_network_configuration/0/subnet_id",
        "/properties/virtualNetworkConfiguration/subnetResourceId",
        json!([it.apim_subnet_id, it.other_apim_subnet_id]),
    );
    let hosts = ["api.example.com", "www.example.com"].map(|name| {
        let vault = "https://vault.example.com/secrets/tls";
        (json!([{"host_name": name, "key_vault_certificate_id": vault}]), json!([{}, {"hostName": name}]))
    });
    let terms = json!([{"enabled": false, "consent_required": false}]);
    Kind {
        blocks: vec![
            ("security", json!([{}])),
            ("hostname_configuration", json!([{}])),
            ("sign_in", json!([{}])),
            ("sign_up", json!([{"terms_of_service": terms}])),
            ("tenant_access", json!([{}])),
        ],
        arguments: vec![
            Argument::plain("/publisher_name", "/properties/publisherName", json!(["Example", "Another"])),
            subnet
                .and("/properties/virtualNetworkConfiguration")
                .and("/properties/publicIPAddresses")
                .and("/properties/outboundPublicIPAddresses")
                .and("/properties/privateIPAddresses"),
            Argument::flag(
                "/security/0/backend_tls11_enabled",
                switch!("Security.Backend.Protocols.Tls11"),
                "True",
                "False",
            ),
            Argument::flag("/security/0/frontend_tls10_enabled", switch!("Security.Protocols.Tls10"), "True", "False")
                .or_else("False"),
            // A new block turns off each cipher that it does not name.
            Argument::flag(
                "/security/0/triple_des_ciphers_enabled",
                switch!("Security.Ciphers.TripleDes168"),
                "True",
                "False",
            )
            .or_else("False")
            .and(switch!("Security.Ciphers.")),
            // Azure refuses a new service without public access.
            Argument::new("/public_network_access_enabled", "/properties/publicNetworkAccess", []).or_else("Enabled"),
            Argument::new("/hostname_configuration/0/proxy", "/properties/hostnameConfigurations", hosts),
            Argument::flag("/sign_in/0/enabled", "/portalsettings/signin/properties/enabled", true, false),
            Argument::flag("/sign_up/0/enabled", "/portalsettings/signup/properties/enabled", true, false)
                .and("/portalsettings/signup/properties/termsOfService"),
            Argument::flag("/tenant_access/0/enabled", "/tenant/access/properties/enabled", true, false),
        ],
        drifts: vec![
            ("/properties/publisherName", json!("Theirs")),
            ("/properties/publicNetworkAccess", json!("Disabled")),
            (switch!("Security.Protocols.Tls10"), json!("True")),
            (switch!("Protocols.Server.Http2"), json!("True")),
            ("/portalsettings/signin/properties/enabled", json!(true)),
        ],
        children: &["portalsettings/*", "tenant/access", "listSecrets", "apis/*", "products", "deletedservices/*"],
        undeclared: vec![("sign_up", json!({"portalsettings": {"signup": {"properties": {"enabled": false}}}}))],
        ..Kind::new("api_management", "{group}/Microsoft.ApiManagement/service/{name}", required)
    }
}
