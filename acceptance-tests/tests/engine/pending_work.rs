//! Work that a create has left is done by a later apply, however old its record is, and only ever adds.

use serde_json::json;

use crate::cases::{APIM, ENDPOINT, EVENT_HUBS, SERVICE_BUS};
use crate::rig::{MINUTE, Subject, assert_silent, assert_warns, denial, paused};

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

#[test]
fn a_pending_firewall_that_the_plan_adds_anew_keeps_no_rule_that_the_plan_could_not_show() {
    let mut it = stopped(SERVICE_BUS);
    let stray = json!([{"ipMask": "198.51.100.77", "action": "Allow"}]);
    it.azure.edit(&format!("{}/{RULES}", it.id), |rules| rules["properties"]["ipRules"] = stray.clone());
    it.core.state.set("network_rule_set", azfix::value::Value::List(Vec::new()));
    paused(it.apply_unrefreshed()).assert_success();
    let rules = it.child(RULES);
    assert!(rules["defaultAction"] == "Deny" && !rules.to_string().contains("198.51.100.77"), "{rules}");
}

#[test]
fn pending_work_leaves_known_what_ignore_changes_has_configured() {
    let mut it = paused(Subject::created(ENDPOINT));
    it.core.private = br#"{"azfix":{"unfinished":{"stage":"unconfirmed"}}}"#.into();
    it.core.ignored = vec!["private_dns_zone_group"];
    let (plan, _) = it.core.plan(&it.config(), false);
    assert_eq!(plan.planned["private_dns_zone_group"], it.core.state["private_dns_zone_group"]);
    assert!(plan.planned.has_unknown());
}
