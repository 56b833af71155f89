//! State, or what azfix remembers beside it, is out of date. Nothing in Azure may suffer for that.

use acceptance_tests::estate::CERTIFICATE;
use acceptance_tests::harness::Certificate;
use acceptance_tests::simulator::arm_error;
use azfix::value::Value;
use serde_json::json;

use crate::cases::Case;
use crate::rig::paused;

#[test]
fn a_key_rotated_since_the_last_refresh_survives_an_edit_beside_it() {
    let case = Case::new("api_management");
    let setting = case.id() + "/portalsettings/delegation";
    paused(async {
        let mut core = case.created().await;
        case.azure.patch(&setting, json!({"properties": {"validationKey": "cm90YXRlZA=="}}));
        let changes = json!({"delegation": [{"subscriptions_enabled": true, "url": "https://other.example.com/"}]});
        core.apply(&case.config(&case.first_with(changes))).await.assert_success();
    });
    assert_eq!(case.azure.send("POST", &(setting + "/listSecrets"), json!({}))["validationKey"], "cm90YXRlZA==");
}

#[test]
fn a_policys_zone_group_that_took_the_place_of_ours_is_never_deleted() {
    let case = Case::new("private_endpoint");
    let (azure, groups) = (&case.azure, case.id() + "/privateDnsZoneGroups");
    paused(async {
        let mut core = case.created().await;
        let group = azure.get(&format!("{groups}/first"));
        azure.delete(&format!("{groups}/first"));
        azure.put(&format!("{groups}/deployedByPolicy"), json!({"properties": group["properties"]}));
        let (before, zones) = (azure.request_count(), [&azure.prerequisites().dns_zone_id]);

        for declared in [json!([{"name": "deployedByPolicy", "private_dns_zone_ids": zones}]), json!([])] {
            core.refresh().await.assert_success();
            core.apply(&case.config(&case.first_with(json!({"private_dns_zone_group": declared}))))
                .await
                .assert_success();
        }
        azure.requests_after(before).writes().assert_none();
    });
}

#[test]
fn the_write_that_heals_a_failed_endpoint_takes_a_tag_edit_along() {
    let case = Case::new("private_endpoint");
    let mut edited =
        case.first_with(json!({"private_service_connection": case.second()["private_service_connection"]}));
    paused(async {
        let mut core = case.created().await;
        case.azure.on("PUT", &case.id()).times(1).fail_operation(arm_error("OperationFailed", "It failed."));
        core.apply(&case.config(&edited)).await.assert_error(&["OperationFailed"]);
        edited["tags"] = json!({"team": "green"});
        core.apply(&case.config(&edited)).await.assert_success();
    });
    assert_eq!(case.azure.get(&case.id())["tags"], edited["tags"]);
}

#[test]
fn a_certificate_that_a_restored_service_was_refused_is_sent_by_the_next_apply() {
    let case = Case::new("api_management");
    let renewed = Certificate::new("*.example.com", "example");
    let config = case.second().to_string().replace(&CERTIFICATE.pfx, &renewed.pfx);
    let config = case.config(&serde_json::from_str(&config).unwrap());
    paused(async {
        case.core().apply(&case.config(&case.second())).await.assert_success();
        case.azure.delete(&case.id());
        case.azure.on("PATCH", &case.id()).times(1).answer(403, arm_error("RequestDisallowedByPolicy", "Not today."));
        let mut core = case.core();
        core.apply(&config).await.assert_error(&["restored", "import {"]);

        core.import(&case.id()).await.assert_success();
        core.apply(&config).await.assert_success();
        core.assert_settled(&config).await;
    });
    assert!(case.azure.get(&case.id()).to_string().contains(&renewed.thumbprint));
}

#[test]
fn a_restored_service_that_cannot_become_the_configured_one_is_reported_and_left_alone() {
    let case = Case::new("api_management");
    let other_family = json!({
        "sku_name": "StandardV2_1", "virtual_network_type": null, "virtual_network_configuration": [],
        "tenant_access": [], "delegation": [],
    });
    paused(case.created());
    case.azure.delete(&case.id());
    let before = case.azure.request_count();
    let said = paused(case.core().apply(&case.config(&case.first_with(other_family))));
    said.assert_error(&["another `sku_name`", "purged"]);
    case.azure.requests_after(before).writes().assert_are(&["PUT service/subject"]);
}

#[test]
fn a_maximum_below_the_inflated_capacity_is_refused_at_plan() {
    let case = Case::new("eventhub_namespace");
    let up_to =
        |units| case.config(&case.first_with(json!({"auto_inflate_enabled": true, "maximum_throughput_units": units})));
    paused(async {
        let mut core = case.core();
        core.apply(&up_to(10)).await.assert_success();
        case.azure.edit(&case.id(), |it| it["sku"]["capacity"] = json!(7));
        core.refresh().await.assert_success();
        core.apply(&up_to(5)).await.assert_error(&["`maximum_throughput_units` is below the 7 units"]);
        core.apply(&up_to(7)).await.assert_success();
    });
}

#[test]
fn a_region_whose_name_is_unknown_may_keep_its_capacity() {
    let case = Case::new("api_management");
    let regions = json!({"sku_name": "Premium_2", "additional_location": [{"location": "northeurope"}]});
    let (core, mut config) = (case.core(), case.config(&case.first_with(regions)));
    let prior = core.plan_from(&Value::Null, &config).planned.without_unknowns();
    let mut region = config["additional_location"][0].clone();
    region.set("location", Value::Unknown);
    config.set("additional_location", Value::List(vec![region]));
    assert_eq!(core.plan_from(&prior, &config).planned["additional_location"][0]["capacity"], Value::Unknown);
}

#[test]
fn a_firewall_rule_that_stays_keeps_what_azfix_does_not_model() {
    let case = Case::new("servicebus_namespace");
    let rule_set = case.id() + "/networkRuleSets/default";
    paused(async {
        let mut core = case.created().await;
        case.azure.edit(&rule_set, |it| it["properties"]["ipRules"][0]["novelty"] = json!("kept"));
        let rules = json!([{"default_action": "Deny", "ip_rules": ["192.0.2.0/24", "203.0.113.0/24"]}]);
        core.apply(&case.config(&case.first_with(json!({"network_rule_set": rules})))).await.assert_success();
    });
    let sent = case.azure.requests().matching("PUT", &rule_set).last().unwrap().body.clone();
    assert_eq!(sent["properties"]["ipRules"][0]["novelty"], "kept");
}
