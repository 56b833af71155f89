//! Doing no harm, where that depends on what the real CLI does next. `tests/engine/harm/` has the rest.

use acceptance_tests::declare::{api_management, block, event_hubs, external_endpoint, private_endpoint, profile};
use acceptance_tests::estate::CERTIFICATE;
use acceptance_tests::harness::{Action, Tool};
use acceptance_tests::simulator::{OTHER_SUBSCRIPTION_ID, Policy, SUBSCRIPTION_ID};
use acceptance_tests::{Estate, Simulator};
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
fn a_plan_and_an_apply_show_no_sensitive_tag() {
    let azure = Simulator::start();
    azure.assign("trafficManagerProfiles/*", Policy::set_tag("owner", "policy"));
    let mut tf = azure.workspace();
    tf.declare([profile("site").tags(r#"owner = sensitive(lower("HUNTER2"))"#)]);
    let run = tf.run(&["apply", "-auto-approve", "-no-color"]).assert_success();
    let shown = format!("{}{}", run.stdout, run.stderr);
    assert!(shown.contains("tags_all") && shown.contains("\"owner\"") && !shown.contains("hunter2"), "{shown}");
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

#[test]
fn one_priority_for_two_endpoints_is_refused_and_a_swap_needs_no_parallelism_with_the_exchange() {
    let azure = Simulator::start();
    let (mut tf, site) = (azure.workspace(), profile("site"));
    let endpoints = ["primary", "standby"].map(|label| external_endpoint(label, &site));
    let ranked = |[first, second]: [u32; 2]| {
        [
            site.clone(),
            endpoints[0].and(format!("priority = {first}")),
            endpoints[1].and(format!("priority = {second}")),
        ]
    };
    tf.declare(ranked([1, 2])).apply_leaving_a_diff();
    tf.declare(ranked([2, 2])).try_plan().assert_error(&["priority", "primary-sim", "standby-sim"]);

    tf.provider("allow_traffic_manager_exchange = true").declare(ranked([2, 1]));
    tf.run(&["apply", "-json", "-auto-approve", "-parallelism=1"]).assert_success();
    assert_eq!(endpoints.map(|endpoint| azure.get(&tf.id(&endpoint))["properties"]["priority"].take()), [2, 1]);
    tf.assert_settled();
}

#[test]
fn a_resource_in_another_subscription_is_warned_of_and_never_replaced() {
    let azure = Simulator::start();
    let (mut tf, hubs) = (azure.workspace(), event_hubs("hubs"));
    tf.declare([&hubs]).apply_leaving_a_diff();
    let both = [SUBSCRIPTION_ID, OTHER_SUBSCRIPTION_ID];
    tf.provider(&format!("subscription_id = {OTHER_SUBSCRIPTION_ID:?}"));
    let forced = tf.run(&["apply", "-json", "-auto-approve", &format!("-replace={}", hubs.address())]);
    forced.writes.assert_none();
    forced.assert_error(&both);

    tf.assert_settled().assert_warning(&both);
    tf.declare([hubs.and(r#"name = "renamed""#)]).try_plan().assert_error(&both);
}

#[test]
fn a_tag_may_be_unknown_and_unchanged_after_another_has_moved_to_the_default_tags() {
    let azure = Simulator::start();
    let (mut tf, hubs) = (azure.workspace(), event_hubs("hubs"));
    let declared = |release: u32, other_tags: &str| {
        let late = format!(r#"resource "terraform_data" "late" {{ input = {{ team = "red", release = {release} }} }}"#);
        [late, hubs.tags(&format!("team = terraform_data.late.output.team{other_tags}")).to_string()]
    };
    tf.declare(declared(1, r#", stage = "test""#)).apply_leaving_a_diff();
    tf.provider(r#"default_tags { tags = { stage = "test" } }"#);
    for release in [1, 2] {
        tf.declare(declared(release, "")).apply().writes.assert_none();
    }
}

#[test]
#[ignore = "needs azurerm; .ci/run runs it"]
fn a_host_name_whose_block_was_dropped_under_azurerm_stays() {
    let azure = Simulator::start_for_estate();
    let mut tf = azure.workspace();
    let certificate = format!("certificate = {:?}\ncertificate_password = \"example\"", CERTIFICATE.pfx);
    let proxy = block("proxy", &[r#"host_name = "api.example.com""#, &certificate]);
    let service = |hcl: &str| Estate::new(api_management("apis").with(hcl)).as_azurerm();
    tf.use_cli(Tool::TERRAFORM_1_15).use_azurerm(Tool::AZURERM_4);
    tf.estate(&service(&block("hostname_configuration", &[&proxy])).served_by_azfix()).apply_leaving_a_diff();

    tf.estate(&service("")).apply_leaving_a_diff().writes.assert_none();
    tf.estate(&service("").served_by_azfix()).apply().writes.assert_none();
}
