//! A read that fails, a single 404 and a member that a GET lacks are doubts. None hides drift, and none destroys data.

use acceptance_tests::simulator::arm_error;
use azfix::value::Json;
use serde_json::json;

use crate::cases::{APIM, ASSOCIATION, BUS_KEY, DOMAIN, ENDPOINT, EVENT_HUBS, HUBS_KEY, SERVICE_BUS, every_kind};
use crate::rig::{Action, Subject, paused};

const DECLARED: [(&str, &str); 5] = [
    (ENDPOINT, "privateDnsZoneGroups"),
    (EVENT_HUBS, "networkRuleSets/default"),
    (SERVICE_BUS, "networkRuleSets/default"),
    (APIM, "portalsettings/delegation"),
    (APIM, "tenant/access"),
];

fn not_found() -> Json {
    arm_error("ResourceNotFound", "Not here.")
}

#[test]
fn a_declared_block_that_cannot_be_read_fails_the_refresh() {
    for (kind, pattern) in DECLARED {
        for (status, code) in [(403, "AuthorizationFailed"), (500, "InternalServerError")] {
            let mut it = paused(Subject::created(kind));
            it.azure.on("GET", pattern).answer(status, arm_error(code, "No."));
            paused(it.refresh()).assert_error(&[code]);
        }
    }
}

#[test]
fn one_404_in_a_refresh_drops_nothing_from_state() {
    for (kind, pattern) in every_kind().map(|kind| (kind, "")).chain(DECLARED) {
        let mut it = paused(Subject::created(kind));
        let pattern = if pattern.is_empty() { &it.id } else { pattern };
        let fault = it.azure.on("GET", pattern).times(1).answer(404, not_found());
        let (action, said) = paused(it.plan());
        assert_eq!((action, said.warnings.as_str(), fault.hits()), (Action::Keep, "", 1));
    }
}

#[test]
fn a_data_source_gives_no_empty_value_for_a_setting_that_cannot_be_read() {
    let it = paused(Subject::created(APIM));
    it.azure.on("GET", "tenant/access").answer(403, arm_error("AuthorizationFailed", "No."));
    let source = azfix::resources::find_data_source("azfix_api_management").unwrap();
    let mut config = azfix::schema::blank(&source.fields);
    ["name", "resource_group_name"].into_iter().for_each(|name| config.set(name, it.config()[name].clone()));
    let errors = paused(it.core.provider.calls.read_data(source, &config)).unwrap_err();
    assert!(format!("{errors:?}").contains("AuthorizationFailed"), "{errors:?}");
}

#[test]
fn one_404_in_a_destroy_leaves_nothing_behind() {
    for kind in every_kind().filter(|kind| ![HUBS_KEY, BUS_KEY].contains(kind)) {
        let mut it = paused(Subject::created(kind));
        let methods = if [ASSOCIATION, DOMAIN].contains(&kind) { "GET" } else { "DELETE" };
        it.azure.on(methods, &it.id).times(1).answer(404, arm_error("ResourceNotFound", "Not here."));
        paused(it.remove().apply_unrefreshed()).assert_success();
        assert!(!it.exists());
    }
}

#[test]
fn a_member_that_a_get_lacks_causes_no_replacement() {
    let connection = "/properties/manualPrivateLinkServiceConnections/0/properties";
    let rows = [
        (ENDPOINT, json!({}), "/properties", "subnet"),
        (ENDPOINT, json!({}), connection, "groupIds"),
        (ENDPOINT, json!({}), connection, "privateLinkServiceId"),
        (ENDPOINT, json!({"edge_zone": "microsoftlosangeles1"}), "", "extendedLocation"),
        (ENDPOINT, json!({"custom_network_interface_name": "own"}), "/properties", "customNetworkInterfaceName"),
        (EVENT_HUBS, json!({}), "", "location"),
        (SERVICE_BUS, json!({}), "/sku", "name"),
        (SERVICE_BUS, json!({"premium_messaging_partitions": 2}), "/properties", "premiumMessagingPartitions"),
        ("traffic_manager_profile", json!({}), "/properties/dnsConfig", "relativeName"),
    ];
    for (kind, arguments, parent, member) in rows {
        paused(async {
            let mut it = Subject::created_with(kind, &arguments).await;
            it.hide(parent, member);
            assert_eq!(it.plan().await.0, Action::Keep, "{member}");
        });
    }
}
