//! How a create ends, where that depends on what the real CLI does next. `engine/create_endings.rs` has the rest.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{api_management, block, event_hubs, private_endpoint};
use acceptance_tests::harness::Action;
use serde_json::json;

use crate::support::refusal;

#[test]
#[cfg(unix)]
fn ctrl_c_during_a_create_fails_the_run_but_taints_nothing() {
    let azure = Simulator::start();
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    let held = azure.on("PUT", "service/*").hold_operation();
    let apply = tf.declare([&service]).start_apply();
    azure.wait_for(1, "GET", "operationsStatuses/*");
    apply.interrupt();
    let run = apply.wait();
    assert!(!run.succeeded(), "{run}");
    assert!(!tf.is_tainted(&service), "{run}");
    run.assert_warning_on(&service, &["Make the next apply with azfix"]);

    held.release();
    tf.plan().assert_only(&service, Action::Update);
    let run = tf.apply();
    run.writes.matching("DELETE", "*").assert_none();
    run.assert_warning(&["sample API and products"]);
    let below = |path: &str| azure.get(&format!("{}/{path}", tf.id(&service)));
    assert_eq!(below("portalsettings/signup")["properties"]["enabled"], false);
}

#[test]
fn a_create_that_times_out_asks_for_untaint_and_then_writes_the_firewall_that_ignore_changes_hides() {
    let azure = Simulator::start();
    let rules = block("network_rulesets", &[r#"default_action = "Deny""#, r#"ip_rule { ip_mask = "192.0.2.1" }"#]);
    let hubs = event_hubs("slow").and(rules).and("lifecycle { ignore_changes = [network_rulesets] }");
    let (mut tf, hubs) = (azure.workspace(), hubs.timeout("create", "2s"));
    let held = azure.on("PUT", "namespaces/*").times(1).hold_operation();
    tf.declare([&hubs]).try_apply().assert_error(&["timed out"]);
    held.release();
    let run = tf.try_apply();
    run.assert_error(&["terraform untaint"]);
    run.writes.assert_none();

    tf.run(&["untaint", &hubs]).assert_success();
    tf.plan_with(&[&format!("-replace={}", &*hubs)]).assert_only(&hubs, Action::Replace);
    tf.apply().writes.matching("DELETE", "*").assert_none();
    let rules = azure.get(&format!("{}/networkRuleSets/default", tf.id(&hubs)))["properties"].take();
    assert_eq!([&rules["defaultAction"], &rules["publicNetworkAccess"]], ["Deny", "Enabled"]);
}

#[test]
fn create_before_destroy_keeps_the_old_endpoint_while_the_new_one_has_no_dns() {
    let azure = Simulator::start();
    let named = |name: &str| {
        let lifecycle = "lifecycle { create_before_destroy = true }";
        private_endpoint("db").in_dns("dns").and(format!("name = {name:?}")).and(lifecycle).timeout("create", "3s")
    };
    let mut tf = azure.workspace();
    tf.declare([named("old")]).apply_leaving_a_diff();
    azure.on("PUT", "privateDnsZoneGroups/*").answer(503, json!("<html>Unavailable</html>"));
    for _ in 0..2 {
        let run = tf.declare([named("new")]).try_apply();
        assert!(!run.succeeded(), "{run}");
        run.writes.matching("DELETE", "*").assert_none();
    }
}

#[test]
fn a_failed_create_before_destroy_is_named_and_can_be_left() {
    let azure = Simulator::start();
    let (mut tf, hubs) = (azure.workspace(), event_hubs("hubs").and("lifecycle { create_before_destroy = true }"));
    azure.on("PUT", "namespaces/*").times(1).fail_operation(refusal());
    tf.declare([&hubs]).try_apply().assert_error_on(&hubs, &[]);
    assert!(tf.is_tainted(&hubs));

    let run = tf.try_apply();
    run.assert_error_on(&hubs, &["create_before_destroy"]);
    run.writes.assert_none();
    tf.declare([event_hubs("hubs")]).apply();
}
