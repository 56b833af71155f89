//! Plans that keep a working resource from being destroyed for nothing.

use azfix::plan::validate_resource;
use azfix::resources;
use azfix::value::Value;
use serde_json::json;

use super::{ENDPOINT, EVENT_HUBS, SERVICE_BUS};
use crate::cases::{Case, KINDS};
use crate::harm::subject::{Subject, assert_warns};
use crate::rig::{Action, paused};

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

#[test]
fn a_value_for_a_read_only_attribute_is_refused_unless_it_may_turn_out_null() {
    for case in KINDS.map(Case::new) {
        let resource = resources::find(&format!("azfix_{}", case.resource.name)).unwrap();
        for field in resource.fields.iter().filter(|field| field.is_computed()) {
            for (value, is_refused) in [("given".into(), true), (Value::Unknown, false)] {
                let mut config = case.config(&case.first);
                config.set(field.name, value);
                assert_eq!(validate_resource(resource, &config).has_errors(), is_refused, "{}", field.name);
            }
        }
    }
}

#[test]
fn the_provider_block_decides_whether_an_unknown_value_replaces() {
    for kind in KINDS {
        let mut it = paused(Subject::created(kind));
        let mut config = it.config();
        config.set("name", Value::Unknown);
        it.settings = json!({"replace_on_unknown": true});
        it.restart();
        let (plan, said) = it.core.plan(&config, false);
        assert_eq!(plan.action, Action::Replace);
        assert_warns(&said, "`replace_on_unknown = false`");

        it.settings = json!({"replace_on_unknown": false});
        it.restart();
        let (plan, _) = it.core.plan(&config, false);
        assert_eq!(plan.action, Action::Update);
        assert_eq!(it.core.plan_again(&plan, &it.config()).0.action, Action::Keep);
    }
}

#[test]
fn a_known_change_replaces_whatever_else_is_unknown() {
    let mut it = paused(Subject::created(ENDPOINT));
    it.settings = json!({"replace_on_unknown": false});
    it.restart();
    // Azure chooses this block's `member_name`, so its plan has an unknown value too.
    let mut config =
        it.set(&json!({"ip_configuration": [{"name": "own", "private_ip_address": "10.0.1.77"}]})).config();
    config.set("subnet_id", Value::Unknown);
    assert_eq!(it.core.plan(&config, false).0.action, Action::Replace);
}
