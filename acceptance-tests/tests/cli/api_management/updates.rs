//! What an update sends, and how it fares with a service that is busy or that refuses.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{api_management, block, in_network};
use acceptance_tests::harness::assert_holds;
use acceptance_tests::scenarios::api_management::GATEWAY;
use acceptance_tests::simulator::arm_error;
use serde_json::{Value, json};

use super::SERVICES;

const RENAMED: &str = "publisher_name = \"Another\"\n";

#[test]
fn an_edit_sends_only_what_changed_and_waits_for_a_locked_service() {
    let azure = Simulator::start();
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    let config = |extra: &str| service.with(&(in_network("Internal", "var.apim_subnet_id") + extra));
    tf.config(config("")).apply_leaving_a_diff();
    let id = tf.id(&service);
    azure.patch(&id, json!({"properties": {"natGatewayState": "Enabled"}}));

    let tags = "tags = { team = \"red\" }\n";
    assert_eq!(tf.config(config(tags)).apply().writes.only("*", "*").body, json!({"tags": {"team": "red"}}));

    azure.on("PATCH", SERVICES).times(2).answer(409, arm_error("ServiceLocked", "The API Service is transitioning."));
    let run = tf.config(config(&[tags, RENAMED].concat())).apply();
    run.writes.assert_are(&["PATCH service/*"; 3]);
    assert_eq!(run.writes[2].body, json!({"properties": {"publisherName": "Another"}}));
    assert_eq!(azure.get(&id)["properties"]["natGatewayState"], "Enabled");

    azure.on("PATCH", SERVICES).answer(409, arm_error("ServiceLocked", "The API Service is transitioning."));
    tf.config(config(&[tags, r#"timeouts { update = "3s" }"#].concat())).try_apply().assert_error(&["ServiceLocked"]);
    assert_eq!(tf.state(&service)["publisher_name"], "Another");
}

#[test]
fn a_refresh_during_an_update_keeps_the_addresses_and_an_apply_waits_its_turn() {
    let azure = Simulator::start();
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    let config = |extra: &str| service.with(&(in_network("Internal", "var.apim_subnet_id") + extra));
    tf.config(config("")).apply_leaving_a_diff();
    let id = tf.id(&service);

    let maintenance = azure.on("PATCH", SERVICES).times(1).hold_operation();
    azure.arm().send("PATCH", &id, json!({"properties": {"natGatewayState": "Enabled"}}));
    azure.edit(&id, |it| it["properties"]["privateIPAddresses"] = Value::Null);
    assert_eq!(tf.plan().assert_empty().change(&service).after["private_ip_addresses"], json!(["10.0.3.4"]));

    let reads = azure.requests().matching("GET", SERVICES).len();
    let apply = tf.config(config(RENAMED)).start_apply();
    azure.wait_for(reads + 3, "GET", SERVICES);
    maintenance.release();
    apply.wait().assert_success();
    tf.assert_settled();
    assert_holds(&azure.get(&id)["properties"], json!({"natGatewayState": "Enabled", "publisherName": "Another"}));
}

#[test]
fn no_edit_turns_old_protocols_on_where_azure_resets_what_is_left_out() {
    let azure = Simulator::start_with(|it| it.apim_old_protocol_defaults = true);
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    tf.config(service.with("")).apply();
    let id = tf.id(&service);
    let mut switches = azure.get(&id)["properties"]["customProperties"].take();
    assert!(!switches.to_string().to_lowercase().contains("true"), "{switches}");
    switches[format!("{GATEWAY}.Security.Backend.Protocols.Tls13")] = json!("True");
    azure.patch(&id, json!({"properties": {"customProperties": switches}}));

    tf.config(service.with(RENAMED)).apply();
    assert_eq!(azure.get(&id)["properties"]["customProperties"], switches);

    tf.config(service.with("protocols { http2_enabled = true }")).apply().writes.assert_are(&["PATCH service/*"]);
    switches[format!("{GATEWAY}.Protocols.Server.Http2")] = json!("True");
    assert_eq!(azure.get(&id)["properties"]["customProperties"], switches);
}

#[test]
fn state_holds_what_azure_took_and_not_what_failed() {
    let azure = Simulator::start();
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    tf.config(service.with(&in_network("Internal", "var.apim_subnet_id"))).apply_leaving_a_diff();
    let mut expected = tf.state(&service);

    let failure = azure.on("PATCH", SERVICES).fail_operation(arm_error("UpdateApiServiceFailed", "A port is blocked."));
    let edit = [RENAMED, "sign_in { enabled = true }\n", &in_network("Internal", "var.other_apim_subnet_id")].concat();
    tf.config(service.with(&edit)).try_apply().assert_error(&["UpdateApiServiceFailed", "A port is blocked."]);
    if azure.get(&format!("{}/portalsettings/signin", tf.id(&service)))["properties"]["enabled"] == true {
        expected["sign_in"] = json!([{"enabled": true}]);
    }
    assert_eq!(tf.state(&service), expected);

    failure.release();
    tf.apply();
    let moved = azure.get(&tf.id(&service))["properties"]["privateIPAddresses"].take();
    assert!(moved != expected["private_ip_addresses"] && moved == tf.state(&service)["private_ip_addresses"]);
}

#[test]
fn public_access_is_turned_off_after_create_and_back_on() {
    let azure = Simulator::start();
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    let closed = "public_network_access_enabled = false";
    let run = tf.config(service.with(closed)).try_apply();
    run.assert_warning(&["public_network_access_enabled", "later apply"]);
    run.assert_error(&["ActivateServiceWithPrivateEndpointAccessNotAllowed"]);
    assert!(!tf.has(&service));

    for (body, access) in [("", "Enabled"), (closed, "Disabled"), ("", "Enabled")] {
        tf.config(service.with(body)).apply();
        assert_eq!(azure.get(&tf.id(&service))["properties"]["publicNetworkAccess"], access);
    }

    let v2 = api_management("v2").and(r#"sku_name = "StandardV2_1""#);
    tf.config(v2.with(closed)).plan().run.assert_warning(&["public_network_access_enabled", "and then closes it"]);
    tf.apply();
    assert_eq!(azure.get(&tf.id(&v2))["properties"]["publicNetworkAccess"], "Disabled");
}

#[test]
fn a_sample_that_cannot_be_deleted_is_a_warning_and_a_failed_setting_leaves_the_service_in_state() {
    let azure = Simulator::start();
    let (mut tf, [sampled, unset]) = (azure.workspace(), ["sampled", "unset"].map(api_management));
    azure.on("DELETE", "sampled-sim/apis/*").answer(403, arm_error("AuthorizationFailed", "No access."));
    azure.on("PUT", "portalsettings/delegation").answer(400, arm_error("ValidationError", "A bad URL."));
    let delegation = block("delegation", &[r#"url = "https://example.com""#, "subscriptions_enabled = true"]);

    let run = tf.config(sampled.with("") + &unset.with(&delegation)).try_apply();
    assert_eq!(run.assert_warning(&["sample", "AuthorizationFailed"]).address, *sampled);
    assert!(!tf.is_tainted(&sampled));
    run.assert_error(&["ValidationError", "A bad URL."]);
    assert_eq!(tf.state(&unset)["delegation"], json!([]));
}
