//! The three kinds of endpoint.

use serde_json::json;

use crate::Context;
use crate::declare::{
    assert_refused, azure_endpoint, block, custom_header, each_with, external_endpoint, nested_endpoint, profile,
};
use crate::harness::assert_holds;

scenarios! {
    each_shared_argument_is_set_changed_and_removed: Cheap,
    each_argument_of_one_kind_is_set_changed_and_removed: Cheap,
    priorities_are_swapped_and_rotated_in_one_apply: Cheap,
    a_priority_that_is_never_given_up_is_an_error_that_names_both: Cheap,
    bad_input_is_refused_at_plan: Cheap,
}

fn subnet(first: &str, end: &str) -> String {
    block("subnet", &[&format!("first = {first:?}"), end])
}

pub fn each_shared_argument_is_set_changed_and_removed(cx: &Context) {
    let mut tf = cx.workspace();
    // Each has a profile of its own, since siblings share neither priorities nor regions.
    let profiles = ["shared-a", "shared-b", "shared-c", "shared-child"].map(profile);
    let endpoints = [
        azure_endpoint("azure", &profiles[0]),
        external_endpoint("external", &profiles[1]),
        nested_endpoint("nested", &profiles[2], &profiles[3]),
    ];
    let config = |body: &str| each_with(&profiles, "") + &each_with(&endpoints, body);
    let set = "enabled = false\nweight = 5\npriority = 7\ngeo_mappings = [\"DE\", \"FR\"]\n";
    let changed = "enabled = true\nweight = 1000\npriority = 9\ngeo_mappings = [\"GEO-NA\"]\n";
    let ranges = subnet("0.0.0.0", "scope = 0") + &subnet("192.0.2.1", r#"last = "192.0.2.9""#);
    let steps = [
        (
            [set, &custom_header("host", "one"), &subnet("192.0.2.0", "scope = 24")].concat(),
            json!({
                "endpointStatus": "Disabled", "weight": 5, "priority": 7, "geoMapping": ["DE", "FR"],
                "customHeaders": [{"name": "host", "value": "one"}], "subnets": [{"first": "192.0.2.0", "scope": 24}],
            }),
        ),
        (
            [changed, &custom_header("host", "two"), &ranges].concat(),
            json!({
                "endpointStatus": "Enabled", "weight": 1000, "priority": 9, "geoMapping": ["GEO-NA"],
                "customHeaders": [{"name": "host", "value": "two"}],
                "subnets": [
                    {"first": "0.0.0.0", "scope": 0},
                    {"first": "192.0.2.1", "last": "192.0.2.9", "scope": null},
                ],
            }),
        ),
        // An omitted priority is Azure's, so it stays.
        (
            String::new(),
            json!({"weight": 1, "priority": 9, "geoMapping": null, "customHeaders": null, "subnets": null}),
        ),
    ];
    for (body, stored) in steps {
        tf.config(config(&body)).apply().writes.matching("DELETE", "*").assert_none();
        endpoints.iter().for_each(|it| assert_holds(&cx.arm.get(&tf.id(it))["properties"], stored.clone()));
    }
    tf.config(config("enabled = null\nweight = null\npriority = null\ngeo_mappings = []")).assert_settled();

    let ids = endpoints.each_ref().map(|it| tf.id(it));
    tf.config(profiles.each_ref().map(|it| it.with("")).concat()).apply();
    assert_eq!(ids.map(|id| cx.arm.find(&id)), [None, None, None]);
}

pub fn each_argument_of_one_kind_is_set_changed_and_removed(cx: &Context) {
    let mut tf = cx.workspace();
    let [site, child, other_child] = ["own", "own-child", "own-other"].map(profile);
    let endpoints = [
        azure_endpoint("azure", &site),
        external_endpoint("external", &site),
        nested_endpoint("nested", &site, &child),
    ];
    let config = |bodies: [&str; 3]| {
        let endpoints = endpoints.iter().zip(bodies).map(|(it, body)| it.with(body));
        endpoints.chain([&site, &child, &other_child].map(|it| it.with(""))).collect::<String>()
    };
    let stored =
        |tf: &crate::Workspace| json!(endpoints.each_ref().map(|it| cx.arm.get(&tf.id(it))["properties"].take()));
    let minimums = |all: u32, v4: u32, v6: u32| {
        let of = "minimum_required_child_endpoints";
        format!("minimum_child_endpoints = {all}\n{of}_ipv4 = {v4}\n{of}_ipv6 = {v6}\n")
    };

    let external = "always_serve_enabled = true\nendpoint_location = \"westus2\"";
    let nested = minimums(3, 1, 2) + r#"endpoint_location = "West Europe""#;
    tf.config(config(["always_serve_enabled = true", external, &nested])).apply();
    let expected = json!([
        {"alwaysServe": "Enabled", "targetResourceId": cx.prerequisites.public_ip_id},
        {"alwaysServe": "Enabled", "endpointLocation": "West US 2", "target": "external.example.com"},
        {
            "minChildEndpoints": 3, "minChildEndpointsIPv4": 1, "minChildEndpointsIPv6": 2,
            "endpointLocation": "West Europe", "targetResourceId": tf.id(&child),
        },
    ]);
    assert_holds(&stored(&tf), expected);
    let mut assigned = endpoints.each_ref().map(|it| tf.state(it)["priority"].as_u64());
    assigned.sort();
    assert_eq!(assigned, [1, 2, 3].map(Some));

    let external = "target = \"other.example.com\"\nendpoint_location = \"North Europe\"\nalways_serve_enabled = false";
    let nested =
        format!("{}endpoint_location = \"uksouth\"\ntarget_resource_id = {}.id", minimums(4, 2, 1), &*other_child);
    let run = tf.config(config(["target_resource_id = var.other_public_ip_id", external, &nested])).apply();
    run.writes.matching("DELETE", "*").assert_none();
    let expected = json!([
        {"alwaysServe": "Disabled", "targetResourceId": cx.prerequisites.other_public_ip_id},
        {"alwaysServe": "Disabled", "endpointLocation": "North Europe", "target": "other.example.com"},
        {
            "minChildEndpoints": 4, "minChildEndpointsIPv4": 2, "minChildEndpointsIPv6": 1,
            "endpointLocation": "UK South", "target": tf.state(&other_child)["fqdn"],
        },
    ]);
    assert_holds(&stored(&tf), expected);

    tf.config(config(["", "", ""])).apply();
    let nested = json!({"minChildEndpoints": 1, "minChildEndpointsIPv4": 0, "minChildEndpointsIPv6": 0});
    assert_holds(&stored(&tf), json!([{"weight": 1}, {"endpointLocation": "North Europe"}, nested]));
}

pub fn priorities_are_swapped_and_rotated_in_one_apply(cx: &Context) {
    let (mut tf, site) = (cx.workspace(), profile("swap"));
    let endpoints = [external_endpoint("one", &site), azure_endpoint("two", &site), external_endpoint("three", &site)];
    for priorities in [[1, 2, 3], [2, 1, 3], [3, 2, 1]] {
        let ranked = endpoints.iter().zip(priorities).map(|(it, rank)| it.with(&format!("priority = {rank}")));
        tf.config(site.with("") + &ranked.collect::<String>()).apply().writes.matching("DELETE", "*").assert_none();
        assert_eq!(endpoints.each_ref().map(|it| cx.arm.get(&tf.id(it))["properties"]["priority"].take()), priorities);
    }
}

pub fn a_priority_that_is_never_given_up_is_an_error_that_names_both(cx: &Context) {
    let (mut tf, site) = (cx.workspace(), profile("clash"));
    let [holder, claimant, newcomer] = ["holder", "claimant", "newcomer"].map(|label| external_endpoint(label, &site));
    let settled = site.with("") + &claimant.with("priority = 2");
    tf.config(settled.clone() + &holder.with("priority = 1")).apply();
    // A plan refuses a clash between endpoints that it knows, so the holder has to be someone else's.
    let holder_id = tf.id(&holder);
    tf.run(&["state", "rm", &holder]).assert_success();

    let claim = format!("priority = 1\nweight = 5\n{}", block("timeouts", &[r#"create = "6s""#, r#"update = "6s""#]));
    let claims = [("claimant", site.with("") + &claimant.with(&claim)), ("newcomer", settled + &newcomer.with(&claim))];
    for (label, config) in claims {
        let run = tf.config(config).try_apply();
        run.assert_error(&[&cx.name("holder"), &cx.name(label)]);
        run.writes.matching("*", &holder_id).assert_none();
    }
    assert_holds(&cx.arm.get(&tf.id(&claimant))["properties"], json!({"priority": 2, "weight": 1}));
    assert_holds(&tf.state(&claimant), json!({"priority": 2, "weight": 1}));
    assert!(!tf.has(&newcomer));
}

pub fn bad_input_is_refused_at_plan(cx: &Context) {
    let (mut tf, site) = (cx.workspace(), profile("refusals"));
    tf.config(site.with(""));
    let not_a_profile = format!("{:?}", cx.prerequisites.public_ip_id);
    assert_refused(
        &mut tf,
        |label| nested_endpoint(label, &site, &site),
        &[
            ("priority = 1001", &["priority", "1000"]),
            ("weight = 1001", &["weight", "1000"]),
            ("minimum_child_endpoints = 0", &["minimum_child_endpoints", "1"]),
            (&format!("profile_id = {not_a_profile}"), &["profile_id", "trafficManagerProfiles"]),
            (&format!("target_resource_id = {not_a_profile}"), &["target_resource_id", "trafficManagerProfiles"]),
            (&subnet("192.0.2", ""), &["first", "IP address"]),
            (&subnet("192.0.2.0", "scope = 33"), &["scope", "32"]),
            (&subnet("192.0.2.0", "scope = 24\nlast = \"192.0.2.9\""), &["scope", "last"]),
        ],
    );
}
