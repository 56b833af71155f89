//! Profiles, and the two data sources.

use serde_json::json;

use super::endpoint_names;
use crate::Context;
use crate::declare::{assert_refused, block, custom_header, dns_config, external_endpoint, https_monitor, profile};
use crate::harness::{Action, assert_holds};

scenarios! {
    each_argument_is_set_changed_and_removed: Cheap,
    an_edit_keeps_managed_unmanaged_and_new_endpoints: Cheap,
    other_spellings_cause_no_diff: Cheap,
    drift_is_planned_away_and_a_deleted_profile_is_made_again: Cheap,
    only_the_names_force_replacement: Cheap,
    regions_are_found_at_every_level: Cheap,
    bad_input_is_refused_at_plan: Cheap,
}

const SET: &str = r#"
    traffic_routing_method = "MultiValue"
    max_return             = 2
    profile_status         = "Disabled"
    traffic_view_enabled   = true
    tags                   = { team = "red" }
    monitor_config {
      protocol                     = "HTTP"
      port                         = 80
      path                         = "/health"
      interval_in_seconds          = 10
      timeout_in_seconds           = 5
      tolerated_number_of_failures = 0
      expected_status_code_ranges  = ["200-202", "301-302"]
      custom_header {
        name  = "host"
        value = "one.example.com"
      }
    }
"#;

pub fn each_argument_is_set_changed_and_removed(cx: &Context) {
    let (mut tf, site) = (cx.workspace(), profile("arguments"));
    tf.config(site.with(SET) + &site.data()).apply();
    let (id, name) = (tf.id(&site), cx.name("arguments"));
    let fqdn = format!("{name}.trafficmanager.net");
    let stored = json!({"location": "global", "tags": {"team": "red"}, "properties": {
        "trafficRoutingMethod": "MultiValue", "maxReturn": 2, "profileStatus": "Disabled",
        "trafficViewEnrollmentStatus": "Enabled", "dnsConfig": {"relativeName": name, "ttl": 60},
        "monitorConfig": {
            "protocol": "HTTP", "port": 80, "path": "/health", "intervalInSeconds": 10, "timeoutInSeconds": 5,
            "toleratedNumberOfFailures": 0, "customHeaders": [{"name": "host", "value": "one.example.com"}],
            "expectedStatusCodeRanges": [{"min": 200, "max": 202}, {"min": 301, "max": 302}],
        },
    }});
    assert_holds(&cx.arm.get(&id), stored);
    let read = json!({
        "id": id, "fqdn": fqdn, "profile_status": "Disabled", "traffic_routing_method": "MultiValue",
        "traffic_view_enabled": true, "tags": {"team": "red"}, "dns_config": [{"relative_name": name, "ttl": 60}],
        "monitor_config": tf.state(&site)["monitor_config"],
    });
    assert_holds(&tf.state(&site.data_address()), read);

    let timing = ["interval_in_seconds = 30", "timeout_in_seconds = 7", "tolerated_number_of_failures = 9"];
    let headers = custom_header("host", "two.example.com") + &custom_header("probe", "yes");
    let checks = [r#"path = "/ready""#, r#"expected_status_code_ranges = ["100-403"]"#, &headers];
    let changed = r#"
        traffic_routing_method = "MultiValue"
        max_return             = 8
        profile_status         = "Enabled"
        traffic_view_enabled   = true
        tags                   = { team = "blue" }
    "#;
    tf.config(site.with(&[changed, &dns_config("arguments", 0), &https_monitor(&[timing, checks].concat())].concat()));
    tf.apply().writes.assert_are(&["PATCH trafficManagerProfiles/*"]);
    let stored = json!({"tags": {"team": "blue"}, "properties": {
        "maxReturn": 8, "profileStatus": "Enabled", "dnsConfig": {"ttl": 0},
        "monitorConfig": {
            "protocol": "HTTPS", "port": 443, "path": "/ready", "intervalInSeconds": 30, "timeoutInSeconds": 7,
            "toleratedNumberOfFailures": 9, "expectedStatusCodeRanges": [{"min": 100, "max": 403}],
            "customHeaders": [{"name": "host", "value": "two.example.com"}, {"name": "probe", "value": "yes"}],
        },
    }});
    assert_holds(&cx.arm.get(&id), stored);

    tf.config(site.with("")).apply().writes.assert_are(&["PATCH trafficManagerProfiles/*"]);
    let stored = json!({"tags": {}, "properties": {
        "trafficRoutingMethod": "Priority", "maxReturn": null, "trafficViewEnrollmentStatus": "Disabled",
        "monitorConfig": {
            "protocol": "TCP", "path": null, "timeoutInSeconds": 10, "toleratedNumberOfFailures": 3,
            "expectedStatusCodeRanges": null, "customHeaders": null,
        },
    }});
    assert_holds(&cx.arm.get(&id), stored);
    assert_eq!(tf.state(&site)["fqdn"], fqdn);

    tf.destroy();
    assert_eq!(cx.arm.find(&id), None);
}

pub fn an_edit_keeps_managed_unmanaged_and_new_endpoints(cx: &Context) {
    let (mut tf, site) = (cx.workspace(), profile("keeps"));
    let managed = external_endpoint("managed", &site).with("");
    tf.config(site.with(&https_monitor(&[r#"path = "/""#])) + &managed).apply();
    let id = tf.id(&site);
    cx.arm.put(&format!("{id}/externalEndpoints/portal"), json!({"properties": {"target": "portal.example.com"}}));

    // With a literal ID it does not depend on the profile, so Terraform creates it while the profile is edited.
    let new = external_endpoint("new", &site).with(&format!("profile_id = {id:?}"));
    let edited = https_monitor(&[r#"path = "/ready""#]) + &dns_config("keeps", 30);
    let run = tf.config([site.with(&edited), managed.clone(), new.clone()].concat()).apply();
    run.writes.matching("*", &id).assert_are(&["PATCH trafficManagerProfiles/*"]);
    assert_eq!(run.writes.len(), 2, "{run}");
    let all = [cx.name("managed"), cx.name("new"), "portal".into()];
    assert_eq!(endpoint_names(&cx.arm.get(&id)), all);

    tf.config([site.with(&(edited + r#"tags = { team = "red" }"#)), managed, new].concat());
    tf.apply().writes.assert_are(&["PATCH trafficManagerProfiles/*"]);
    assert_eq!(endpoint_names(&cx.arm.get(&id)), all);
}

pub fn other_spellings_cause_no_diff(cx: &Context) {
    let (mut tf, site) = (cx.workspace(), profile("Spelling"));
    let (first, second) = (custom_header("a", "1"), custom_header("b", "2"));
    let monitor = |protocol: &str, ranges: &str, headers: [&str; 2]| {
        let (protocol, ranges) =
            (format!("protocol = {protocol:?}"), format!("expected_status_code_ranges = {ranges}"));
        block("monitor_config", &[&protocol, "port = 443", r#"path = "/""#, &ranges, &headers.concat()])
    };
    let plain = profile("plain");
    tf.config(site.with(&monitor("https", r#"["100-403", "500-500"]"#, [&first, &second])) + &plain.with("")).apply();
    assert_eq!(cx.arm.get(&tf.id(&site))["properties"]["monitorConfig"]["protocol"], "HTTPS");

    let respelled = [
        "resource_group_name = upper(var.resource_group_name)\ntraffic_routing_method = \"priority\"\n",
        &dns_config("SPELLING", 60),
        &monitor("HTTPS", r#"["500-500", "100-403"]"#, [&second, &first]),
    ];
    let unset = |number: &str, text: &str, list: &str, map: &str| {
        let members = format!("path = {text}\nexpected_status_code_ranges = {list}\ninterval_in_seconds = null");
        let monitor = block("monitor_config", &[r#"protocol = "TCP""#, "port = 443", &members]);
        plain.with(&format!("max_return = {number}\nprofile_status = null\ntags = {map}\n{monitor}"))
    };
    tf.config(site.with(&respelled.concat()) + &unset("null", "null", "null", "null")).assert_settled();
    tf.config(site.with(&respelled.concat()) + &unset("0", r#""""#, "[]", "{}")).assert_settled();
}

pub fn drift_is_planned_away_and_a_deleted_profile_is_made_again(cx: &Context) {
    let (mut tf, site) = (cx.workspace(), profile("drift"));
    let endpoint = external_endpoint("drift", &site);
    tf.config(site.with("") + &endpoint.with("")).apply();
    let (id, endpoint_id) = (tf.id(&site), tf.id(&endpoint));

    cx.arm.patch(&id, json!({"tags": {"added": "portal"}, "properties": {"profileStatus": "Disabled"}}));
    cx.arm.patch(&endpoint_id, json!({"properties": {"weight": 9, "customHeaders": [{"name": "a", "value": "1"}]}}));
    tf.apply();
    assert_holds(&cx.arm.get(&id), json!({"tags": {}, "properties": {"profileStatus": "Enabled"}}));
    assert_holds(&cx.arm.get(&endpoint_id)["properties"], json!({"weight": 1, "customHeaders": null}));

    cx.arm.delete(&id);
    tf.apply().writes.assert_are(&["PUT trafficManagerProfiles/*", "PUT externalEndpoints/*"]);
}

pub fn only_the_names_force_replacement(cx: &Context) {
    let mut tf = cx.workspace();
    let [renamed, moved, readdressed] = ["renamed", "moved", "readdressed"].map(profile);
    let [first, second] = ["first", "second"].map(|label| external_endpoint(label, &renamed));
    let profiles = [&renamed, &moved, &readdressed].map(|site| site.with("")).concat();
    tf.config([profiles.clone(), first.with(""), second.with("")].concat()).apply();

    let elsewhere = format!("profile_id = {}.id", &*moved);
    let plan = tf.config([profiles, first.with(r#"name = "other""#), second.with(&elsewhere)].concat()).plan();
    assert_eq!(plan.assert_action(&first, Action::Replace).replace_paths, ["name"]);
    assert_eq!(plan.assert_action(&second, Action::Replace).replace_paths, ["profile_id"]);

    let edits = [
        (&renamed, r#"name = "other""#, "name"),
        (&moved, r#"resource_group_name = "other""#, "resource_group_name"),
        (&readdressed, &dns_config("other", 60), "dns_config.0.relative_name"),
    ];
    let plan = tf.config(edits.map(|(site, body, _)| site.with(body)).concat()).plan();
    for (site, _, cause) in edits {
        assert_eq!(plan.assert_action(site, Action::Replace).replace_paths, [cause]);
    }
}

pub fn regions_are_found_at_every_level(cx: &Context) {
    let lookup = |names: &str| {
        let members = [&format!("for_each = toset({names})"), "name = each.key"];
        block(r#"data "azfix_traffic_manager_geographical_location" "region""#, &members)
    };
    let mut tf = cx.workspace();
    tf.config(lookup(r#"["World", "Europe", "germany", "California"]"#)).apply();
    for (name, code) in [("World", "WORLD"), ("Europe", "GEO-EU"), ("germany", "DE"), ("California", "US-CA")] {
        assert_eq!(tf.id(&format!("data.azfix_traffic_manager_geographical_location.region[{name:?}]")), code);
    }

    let members = [r#"name = "absent""#, "resource_group_name = var.resource_group_name"];
    let run = tf.config(lookup(r#"["Atlantis"]"#) + &block(r#"data "azfix_traffic_manager_profile" "it""#, &members));
    let run = run.try_plan();
    run.assert_error(&["Atlantis"]);
    run.assert_error(&["absent", "does not exist"]);
    // In a sandbox the workspace ends with a destroy, which these look-ups would fail.
    tf.config("");
}

pub fn bad_input_is_refused_at_plan(cx: &Context) {
    let mut tf = cx.workspace();
    assert_refused(
        &mut tf,
        profile,
        &[
            (r#"traffic_routing_method = "Random""#, &["traffic_routing_method", "Weighted"]),
            (r#"traffic_routing_method = "MultiValue""#, &["max_return", "MultiValue"]),
            ("max_return = 9", &["max_return", "8"]),
            (r#"profile_status = "Off""#, &["profile_status", "Disabled"]),
            (&https_monitor(&["interval_in_seconds = 20"]), &["interval_in_seconds", "30"]),
            (&https_monitor(&["interval_in_seconds = 10"]), &["timeout_in_seconds", "5 to 9"]),
            (&https_monitor(&["tolerated_number_of_failures = 10"]), &["tolerated_number_of_failures", "9"]),
            (
                &https_monitor(&[r#"expected_status_code_ranges = ["200"]"#]),
                &["expected_status_code_ranges", "200-299"],
            ),
            (&https_monitor(&[r#"expected_status_code_ranges = ["300-200"]"#]), &["expected_status_code_ranges"]),
        ],
    );
}
