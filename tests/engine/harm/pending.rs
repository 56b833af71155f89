//! Work that a create has left is done by a later apply, however old its record is, and only ever adds.

use serde_json::json;

use super::subject::{Subject, assert_silent, assert_warns};
use super::{APIM, ENDPOINT, EVENT_HUBS, MINUTE, SERVICE_BUS, denial};
use crate::rig::{Action, paused};

const FIREWALLS: [(&str, &str); 2] = [(EVENT_HUBS, "network_rulesets"), (SERVICE_BUS, "network_rule_set")];
const RULES: &str = "networkRuleSets/default";

/// Ctrl-C came while Azure was making the resource, which Azure has since finished.
fn stopped(kind: &str) -> Subject {
    let mut it = Subject::new(kind);
    let held = it.azure.on("PUT", &it.id).times(1).hold_operation();
    paused(it.apply_for(MINUTE));
    held.release();
    it
}

#[test]
fn sign_up_that_cannot_be_turned_off_fails_each_later_apply() {
    let mut it = Subject::new(APIM);
    let refusal = it.azure.on("PUT", "portalsettings/signup").answer(403, denial());
    let said = paused(it.apply());
    it.assert_kept(&said);
    paused(it.apply()).assert_error(&["RequestDisallowedByPolicy"]);

    // Under `exec`, state has the block whether or not it is declared.
    refusal.release();
    let core = &mut it.core;
    let private = azfix::engine::PrivateState::decode(&core.private);
    let once = paused(core.provider.calls.read_in_full(core.resource, &core.state, private)).unwrap();
    let twice = paused(core.provider.calls.read_in_full(core.resource, &once.state, once.private)).unwrap();
    core.private = twice.private.encode();
    paused(it.converge());
    assert_eq!(it.child("portalsettings/signup")["enabled"], false);
}

#[test]
fn a_firewall_that_ignore_changes_hides_is_still_written() {
    for (kind, block) in FIREWALLS {
        let mut it = stopped(kind);
        it.core.ignored = vec![block, "public_network_access_enabled"];
        paused(it.converge());
        let rules = it.child(RULES);
        assert_eq!([&rules["defaultAction"], &rules["ipRules"][0]["ipMask"]], ["Deny", "192.0.2.0/24"]);
        assert_eq!(it.live("/properties/publicNetworkAccess"), "Enabled");
    }
}

#[test]
fn a_zone_group_that_ignore_changes_hides_is_still_written() {
    let mut it = stopped(ENDPOINT);
    (it.core.ignored, it.core.is_tainted) = (vec!["private_dns_zone_group"], false);
    paused(it.converge());
    assert_eq!(it.children("privateDnsZoneGroups"), ["first"]);
}

#[test]
fn a_pending_firewall_keeps_the_rules_that_others_have_added_since() {
    for (kind, block) in FIREWALLS {
        let mut it = stopped(kind);
        let theirs = json!({"defaultAction": "Deny", "ipRules": [{"ipMask": "198.51.100.7", "action": "Allow"}]});
        it.azure.put(&format!("{}/{RULES}", it.id), json!({"properties": theirs}));
        it.core.ignored = vec![block];
        paused(it.converge());
        let rules = it.child(RULES)["ipRules"].clone();
        assert_eq!([&rules[0]["ipMask"], &rules[1]["ipMask"]], ["192.0.2.0/24", "198.51.100.7"]);
    }
}

#[test]
fn a_stale_record_does_not_replace_a_resource_that_has_failed_since() {
    for kind in [EVENT_HUBS, SERVICE_BUS, APIM] {
        let mut it = stopped(kind);
        it.core.leave_to_azurerm();
        it.azure.edit(&it.id, |object| object["properties"]["provisioningState"] = json!("Failed"));
        paused(it.converge());
        assert_eq!(it.live("/properties/provisioningState"), "Succeeded");
    }
}

#[test]
fn a_stale_record_deletes_no_product_and_leaves_sign_in_on() {
    let mut it = stopped(APIM);
    it.core.leave_to_azurerm();
    it.azure.put(&format!("{}/portalsettings/signin", it.id), json!({"properties": {"enabled": true}}));
    let said = paused(it.apply());
    assert_warns(&said, "sample");
    it.writes().matching("DELETE", "*").assert_none();
    assert_eq!(it.child("portalsettings/signin")["enabled"], true);
    assert_silent(&paused(it.plan()).1);
}

#[test]
fn samples_that_cannot_be_deleted_are_warned_of_once() {
    for (methods, pattern) in [("DELETE", "apis/*"), ("DELETE", "products/*"), ("GET", "products")] {
        let mut it = Subject::new(APIM);
        it.azure.on(methods, pattern).answer(403, denial());
        let said = paused(it.apply());
        it.assert_kept(&said);
        assert_warns(&said, "sample");
        let (action, said) = paused(it.plan());
        assert_eq!(action, Action::Keep);
        assert_silent(&said);
    }
}

#[test]
fn a_member_of_private_state_that_cannot_be_read_costs_only_itself() {
    for (member, value) in [("/etag", json!(7)), ("/applied", json!("all")), ("/unfinished/stage", json!("later"))] {
        let mut it = stopped(SERVICE_BUS);
        it.core.ignored = vec!["network_rule_set"];
        let mut private: azfix::value::Json = serde_json::from_slice(&it.core.private).unwrap();
        private["azfix"]["etag"] = json!("");
        *private["azfix"].pointer_mut(member).unwrap() = value;
        it.core.private = private.to_string().into();
        paused(it.converge());
        assert_eq!(it.child(RULES)["defaultAction"], "Deny");
    }
}

#[test]
fn taking_back_a_failed_update_of_a_block_keeps_the_drift_in_its_other_members() {
    let security = |tls11: bool| json!({"security": [{"backend_tls11_enabled": tls11}]});
    let key = |name: &str| format!("Microsoft.WindowsAzure.ApiManagement.Gateway.Security.{name}");
    let mut it = paused(Subject::created(APIM));
    it.azure.on("PATCH", &it.id).times(1).fail_operation(super::breakdown());
    assert!(paused(it.set(&security(false)).apply()).failed());
    it.azure.edit(&it.id, |service| service["properties"]["customProperties"][key("Protocols.Tls10")] = json!("True"));
    paused(it.apply_unrefreshed()).assert_success();
    let switches = it.live("/properties/customProperties");
    assert_eq!([&switches[key("Protocols.Tls10")], &switches[key("Backend.Protocols.Tls11")]], ["True", "False"]);
}

#[test]
fn a_zone_group_that_a_failed_destroy_has_lost_is_written_again_whatever_ignore_changes_hides() {
    let mut it = paused(Subject::created(ENDPOINT));
    let refusals = [("DELETE", it.id.as_str()), ("PUT", "privateDnsZoneGroups/*")];
    let refusals = refusals.map(|(method, pattern)| it.azure.on(method, pattern).answer(403, denial()));
    paused(it.remove().apply()).assert_error(&["could not put back"]);
    refusals.iter().for_each(|refusal| refusal.release());
    (it.config, it.core.ignored) = (it.case.first.clone(), vec!["private_dns_zone_group"]);
    paused(it.converge());
    assert_eq!(it.children("privateDnsZoneGroups"), ["first"]);
}
