//! What Traffic Manager is sent, and each thing that a PATCH may do with a cleared value.

use acceptance_tests::declare::{block, custom_header, dns_config, external_endpoint, https_monitor, profile};
use acceptance_tests::harness::{Action, assert_holds};
use acceptance_tests::scenarios::traffic_manager::endpoint_names;
use acceptance_tests::simulator::Behaviour;
use acceptance_tests::{Simulator, Workspace};
use serde_json::json;

const PROFILES: &str = "trafficManagerProfiles/*";

#[test]
fn an_edit_sends_what_changed_and_keeps_an_endpoint_that_arrives_meanwhile() {
    let azure = Simulator::start_with(|it| it.profile_patch_merges_monitor_config = false);
    let (mut tf, site) = (azure.workspace(), profile("site"));
    let monitor = |path: &str| https_monitor(&[&format!("path = {path:?}"), "timeout_in_seconds = 6"]);
    tf.config(site.with(&monitor("/"))).apply();
    let id = tf.id(&site);
    azure.edit(&id, |profile| profile["properties"]["monitorConfig"]["unmodelled"] = json!("kept"));

    let (portal, endpoint) = (azure.clone(), format!("{id}/externalEndpoints/late"));
    azure.on("*", PROFILES).first(move || portal.put(&endpoint, json!({"properties": {"target": "late.example.com"}})));
    let patch = tf.config(site.with(&monitor("/ready"))).apply().writes.only("*", "*");
    assert_holds(&patch.body, json!({"tags": null, "properties": {"endpoints": null, "dnsConfig": null}}));
    let stored = azure.get(&id);
    assert_holds(
        &stored["properties"]["monitorConfig"],
        json!({"path": "/ready", "timeoutInSeconds": 6, "unmodelled": "kept"}),
    );
    assert_eq!(endpoint_names(&stored), ["late"]);

    let run = tf.config(site.with(&(monitor("/ready") + r#"tags = { team = "red" }"#))).apply();
    run.writes.assert_are(&["PATCH trafficManagerProfiles/*"]);
    assert_eq!(run.writes[0].body, json!({"tags": {"team": "red"}}));
}

/// A profile with an endpoint and with every value that may resist clearing, and a configuration without those values.
fn about_to_clear(azure: &Simulator) -> Workspace {
    let (mut tf, site) = (azure.workspace(), profile("site"));
    let endpoint = external_endpoint("kept", &site).with("priority = 5");
    let values = [r#"path = "/""#, r#"expected_status_code_ranges = ["200-299"]"#, &custom_header("a", "1")];
    tf.config(site.with(&(https_monitor(&values) + "max_return = 2")) + &endpoint).apply_leaving_a_diff();
    tf.config(site.with(&(https_monitor(&[]) + &dns_config("site", 30))) + &endpoint);
    tf
}

fn assert_survivors_are_named(outcome: fn(&mut Behaviour), survivors: &[&str]) {
    let azure = Simulator::start_with(outcome);
    let (mut tf, site) = (about_to_clear(&azure), profile("site"));
    let run = tf.try_apply();
    let error = run.assert_error(&["allow_traffic_manager_put", "race"]);
    for name in ["custom_header", "expected_status_code_ranges", "path", "max_return"] {
        assert_eq!(error.mentions(&[name]), survivors.contains(&name), "{name} in {error}");
    }
    run.writes.assert_are(&["PATCH trafficManagerProfiles/*"]);

    // State has what Azure took and what it kept, so even without a refresh only the survivors are left to do.
    let left = tf.plan_with(&["-refresh=false"]).assert_only(&site, Action::Update).differences();
    assert!(left.iter().all(|line| survivors.iter().any(|name| line.contains(name))), "{left:?}");

    tf.provider("allow_traffic_manager_put = true").apply().writes.only("PUT", PROFILES);
    let cleared = json!({
        "maxReturn": null, "dnsConfig": {"ttl": 30}, "endpoints": [{"name": "kept-sim", "properties": {"priority": 5}}],
        "monitorConfig": {"path": null, "customHeaders": null, "expectedStatusCodeRanges": null},
    });
    assert_holds(&azure.get(&tf.id(&site))["properties"], cleared);
}

#[test]
fn lists_that_survive_the_patch_are_named_and_an_allowed_put_clears_them() {
    let survivors = ["custom_header", "expected_status_code_ranges"];
    assert_survivors_are_named(|it| it.profile_patch_clears_by_empty_list = false, &survivors);
}

#[test]
fn a_path_that_survives_the_patch_is_named_and_an_allowed_put_clears_it() {
    assert_survivors_are_named(|it| it.profile_patch_clears_by_empty_string = false, &["path"]);
}

#[test]
fn a_max_return_that_survives_the_patch_is_named_and_an_allowed_put_clears_it() {
    assert_survivors_are_named(|it| it.profile_patch_clears_by_null = false, &["max_return"]);
}

#[test]
fn an_allowed_put_is_not_used_where_the_patch_clears() {
    let azure = Simulator::start();
    let mut tf = about_to_clear(&azure);
    tf.provider("allow_traffic_manager_put = true").apply().writes.assert_are(&["PATCH trafficManagerProfiles/*"]);
}

/// Azure refuses TCP with a path, so here a path that survives is a refusal, not a difference in the answer.
#[test]
fn a_move_to_tcp_works_with_an_allowed_put_where_the_patch_keeps_the_path() {
    let azure = Simulator::start_with(|it| it.profile_patch_clears_by_empty_string = false);
    let (mut tf, site) = (about_to_clear(&azure), profile("site"));
    tf.config(site.with(""));
    tf.try_apply().assert_error(&["path", "allow_traffic_manager_put"]);
    tf.provider("allow_traffic_manager_put = true").apply();
    assert_holds(&azure.get(&tf.id(&site))["properties"]["monitorConfig"], json!({"protocol": "TCP", "path": null}));
}

#[test]
fn an_endpoint_edit_keeps_what_is_not_modelled_and_a_refused_one_stays_out_of_state() {
    let azure = Simulator::start();
    let (mut tf, site) = (azure.workspace(), profile("site"));
    let endpoint = external_endpoint("edited", &site);
    tf.config(site.with("") + &endpoint.with(r#"geo_mappings = ["DE", "FR"]"#)).apply();
    let id = tf.id(&endpoint);
    azure.patch(&id, json!({"properties": {"unmodelled": "kept", "priority": 40, "geoMapping": ["fr", "de"]}}));
    tf.assert_settled();

    tf.config(site.with("") + &endpoint.with("weight = 3")).apply();
    assert_holds(&azure.get(&id)["properties"], json!({"unmodelled": "kept", "priority": 40, "weight": 3}));

    let refused = ["weight = 4\ngeo_mappings = [\"NOWHERE\"]\n", &block("timeouts", &[r#"update = "20s""#])].concat();
    tf.config(site.with("") + &endpoint.with(&refused)).try_apply().assert_error(&["BadRequest", "NOWHERE"]);
    assert_holds(&tf.state(&endpoint), json!({"weight": 3, "geo_mappings": []}));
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
