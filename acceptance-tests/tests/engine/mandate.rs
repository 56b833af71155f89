//! The plan is the whole mandate: what someone changes between a plan and its apply stays, unless the plan showed it.

use azfix::value::Json;
use serde_json::json;

use crate::cases;
use crate::cases::{APIM, ENDPOINT, EVENT_HUBS, EXTERNAL, PROFILE, SERVICE_BUS, TOP_LEVEL};
use crate::rig::{Action, Subject, paused};

const RULE_SET: &str = "/networkRuleSets/default";
const SWITCHES: &str = "/properties/customProperties/Microsoft.WindowsAzure.ApiManagement.Gateway";

/// A saved plan that changes one value of the configuration.
struct Saved(Subject);

impl Saved {
    /// `edit` is a JSON pointer into the configuration, and its new value.
    fn plan(kind: &str, declared: &Json, (pointer, value): (&str, Json)) -> Self {
        let mut it = paused(Subject::created_with(kind, declared));
        put(&mut it.config, pointer, value);
        Self(it)
    }

    /// Changes a member of the resource, or of the child `below` it, and then applies.
    fn assert_spares(self, below: &str, pointer: &str, value: impl Into<Json>) {
        let id = self.0.id.clone() + below;
        self.assert_spares_in(&id, pointer, value.into());
    }

    fn assert_spares_in(self, id: &str, pointer: &str, value: Json) {
        let Self(mut it) = self;
        it.azure.edit(id, |object| put(object, pointer, value.clone()));
        let said = paused(it.apply_unrefreshed());
        assert_eq!(it.azure.get(id).pointer(pointer), Some(&value), "{pointer} after:\n{}", it.writes());
        said.assert_success();
        assert!(!it.writes().is_empty());

        // The drift is for the next plan to show.
        assert_eq!(paused(it.plan()).0, Action::Update);
        paused(it.converge());
    }
}

fn put(document: &mut Json, pointer: &str, value: Json) {
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    document.pointer_mut(parent).unwrap_or_else(|| panic!("there is no {parent}"))[name] = value;
}

fn ip_rule_edits() -> [Saved; 2] {
    [
        Saved::plan(SERVICE_BUS, &json!({}), ("/network_rule_set/0/ip_rules", json!(["203.0.113.0/24"]))),
        Saved::plan(EVENT_HUBS, &json!({}), ("/network_rulesets/0/ip_rule/0/ip_mask", json!("203.0.113.0/24"))),
    ]
}

#[test]
fn an_ip_rule_does_not_turn_public_access_back_on() {
    for saved in ip_rule_edits() {
        saved.assert_spares("", "/properties/publicNetworkAccess", "Disabled");
    }
}

#[test]
fn a_new_rule_set_does_not_turn_public_access_back_on() {
    let rules = [
        (SERVICE_BUS, "network_rule_set", json!({"default_action": "Deny", "ip_rules": ["192.0.2.0/24"]})),
        (EVENT_HUBS, "network_rulesets", json!({"default_action": "Deny", "ip_rule": [{"ip_mask": "192.0.2.0/24"}]})),
    ];
    for (kind, block, rules) in rules {
        let saved = Saved::plan(kind, &json!({block: null}), (&format!("/{block}"), json!([rules])));
        saved.assert_spares("", "/properties/publicNetworkAccess", "Disabled");
    }
}

#[test]
fn an_ip_rule_spares_the_trusted_services() {
    for saved in ip_rule_edits() {
        saved.assert_spares(RULE_SET, "/properties/trustedServiceAccessEnabled", true);
    }
}

#[test]
fn trusting_services_does_not_bring_back_an_ip_rule() {
    let edits = [
        (SERVICE_BUS, "/network_rule_set/0/trusted_services_allowed"),
        (EVENT_HUBS, "/network_rulesets/0/trusted_service_access_enabled"),
    ];
    for (kind, pointer) in edits {
        let narrower = json!([{"ipMask": "192.0.2.0/28", "action": "Allow"}]);
        Saved::plan(kind, &json!({}), (pointer, json!(true))).assert_spares(RULE_SET, "/properties/ipRules", narrower);
    }
}

#[test]
fn a_namespace_setting_spares_the_others() {
    for kind in [EVENT_HUBS, SERVICE_BUS] {
        for (pointer, value) in [
            ("/properties/publicNetworkAccess", json!("Disabled")),
            ("/properties/disableLocalAuth", json!(true)),
            ("/sku/capacity", json!(2)),
        ] {
            let edit = ("/minimum_tls_version", json!("1.3"));
            Saved::plan(kind, &json!({"capacity": 1}), edit).assert_spares("", pointer, value);
        }
    }
}

#[test]
fn a_capacity_spares_the_maximum_of_auto_inflate() {
    let declared = json!({"capacity": 1, "auto_inflate_enabled": true, "maximum_throughput_units": 5});
    let saved = Saved::plan(EVENT_HUBS, &declared, ("/capacity", json!(2)));
    saved.assert_spares("", "/properties/maximumThroughputUnits", 9);
}

#[test]
fn a_tag_spares_the_other_tags() {
    for kind in TOP_LEVEL {
        Saved::plan(kind, &json!({}), ("/tags/team", json!("blue"))).assert_spares("", "/tags/stage", "live");
    }
}

#[test]
fn a_write_of_the_whole_resource_spares_its_tags() {
    let edits = [
        (SERVICE_BUS, ("/local_auth_enabled", json!(false))),
        (ENDPOINT, ("/private_service_connection/0/request_message", json!("Second"))),
    ];
    for (kind, edit) in edits {
        Saved::plan(kind, &json!({}), edit).assert_spares("", "/tags/stage", "live");
    }
}

#[test]
fn a_monitors_path_spares_its_other_members() {
    for (member, value) in [
        ("port", json!(8443)),
        ("toleratedNumberOfFailures", json!(9)),
        ("expectedStatusCodeRanges", json!([{"min": 200, "max": 399}])),
        ("customHeaders", json!([{"name": "host", "value": "example.com"}])),
    ] {
        let saved = Saved::plan(PROFILE, &json!({}), ("/monitor_config/0/path", json!("/health")));
        saved.assert_spares("", &format!("/properties/monitorConfig/{member}"), value);
    }
}

#[test]
fn a_profiles_ttl_does_not_enable_it_again() {
    let saved = Saved::plan(PROFILE, &json!({}), ("/dns_config/0/ttl", json!(30)));
    saved.assert_spares("", "/properties/profileStatus", "Disabled");
}

#[test]
fn an_endpoints_weight_spares_its_status_and_its_priority() {
    for kind in [EXTERNAL, "traffic_manager_azure_endpoint", "traffic_manager_nested_endpoint"] {
        for (member, value) in [("endpointStatus", json!("Disabled")), ("priority", json!(40))] {
            let saved = Saved::plan(kind, &json!({"priority": 3}), ("/weight", json!(7)));
            let profile = saved.0.azure.id(cases::PARENT_PROFILE);
            saved.assert_spares_in(&profile, &format!("/properties/endpoints/0/properties/{member}"), value);
        }
    }
}

#[test]
fn one_subnet_of_an_endpoint_spares_another() {
    let subnets = json!({"subnet": [{"first": "192.0.2.0", "scope": 24}, {"first": "203.0.113.0", "scope": 24}]});
    let saved = Saved::plan(EXTERNAL, &subnets, ("/subnet/0/scope", json!(25)));
    let profile = saved.0.azure.id(cases::PARENT_PROFILE);
    saved.assert_spares_in(&profile, "/properties/endpoints/0/properties/subnets/1/scope", json!(28));
}

#[test]
fn a_protocol_switch_does_not_turn_another_back_on() {
    let edits = [
        ("/security/0/frontend_tls11_enabled", json!(true)),
        ("/protocols", json!([{"http2_enabled": true}])),
        ("/custom_properties", json!({"Example.Switch": "True"})),
    ];
    for edit in edits {
        let old_tls = format!("{SWITCHES}.Security.Backend.Protocols.Tls11");
        Saved::plan(APIM, &json!({}), edit).assert_spares("", &old_tls, "False");
    }
}

#[test]
fn a_custom_property_spares_another() {
    let declared = json!({"custom_properties": {"Example.First": "1", "Example.Second": "1"}});
    let saved = Saved::plan(APIM, &declared, ("/custom_properties/Example.First", json!("2")));
    saved.assert_spares("", "/properties/customProperties/Example.Second", "3");
}

#[test]
fn the_terms_of_service_do_not_turn_sign_up_back_on() {
    let terms = json!([{"enabled": true, "consent_required": false, "text": "Old"}]);
    let declared = json!({"sign_up": [{"enabled": true, "terms_of_service": terms}]});
    for (pointer, value) in [("/properties/enabled", false), ("/properties/termsOfService/consentRequired", true)] {
        let saved = Saved::plan(APIM, &declared, ("/sign_up/0/terms_of_service/0/text", json!("New")));
        saved.assert_spares("/portalsettings/signup", pointer, value);
    }
}

#[test]
fn a_delegations_url_does_not_turn_it_back_on() {
    let saved = Saved::plan(APIM, &json!({}), ("/delegation/0/url", json!("https://other.example.com/")));
    saved.assert_spares("/portalsettings/delegation", "/properties/subscriptions/enabled", false);
}

#[test]
fn a_regions_capacity_does_not_turn_its_gateway_back_on() {
    let declared = json!({
        "sku_name": "Premium_1", "virtual_network_type": null, "virtual_network_configuration": [],
        "additional_location": [{"location": "northeurope", "capacity": 1}],
    });
    let saved = Saved::plan(APIM, &declared, ("/additional_location/0/capacity", json!(2)));
    saved.assert_spares("", "/properties/additionalLocations/0/disableGateway", true);
}

#[test]
fn a_new_host_name_spares_the_client_certificates_of_another() {
    let proxy = Subject::new(APIM).case.second()["hostname_configuration"][0]["proxy"].take();
    let mut management = proxy.clone();
    management[0]["host_name"] = json!("management.example.com");
    let declared = json!({"hostname_configuration": [{"proxy": proxy}]});
    let saved = Saved::plan(APIM, &declared, ("/hostname_configuration/0/management", management));
    // The built-in host name comes first.
    saved.assert_spares("", "/properties/hostnameConfigurations/1/negotiateClientCertificate", true);
}

#[test]
fn a_publishers_name_does_not_turn_public_access_back_on() {
    let saved = Saved::plan(APIM, &json!({}), ("/publisher_name", json!("Other")));
    saved.assert_spares("", "/properties/publicNetworkAccess", "Disabled");
}

#[test]
fn a_zone_groups_zones_spare_the_endpoint() {
    let zones = json!([Subject::new(ENDPOINT).azure.prerequisites().other_dns_zone_id]);
    let saved = Saved::plan(ENDPOINT, &json!({}), ("/private_dns_zone_group/0/private_dns_zone_ids", zones));
    saved.assert_spares("", "/properties/manualPrivateLinkServiceConnections/0/properties/requestMessage", "Theirs");
}
