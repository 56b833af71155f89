//! `zone_redundant` never causes a diff.

use serde_json::Value;

use super::both;
use crate::Context;
use crate::declare::each_with;

scenarios! {
    omitting_it_gives_zone_redundancy_where_the_region_has_zones: Cheap,
    neither_azure_nor_an_edit_makes_it_a_diff: Cheap,
}

pub fn omitting_it_gives_zone_redundancy_where_the_region_has_zones(cx: &Context) {
    let (mut tf, zonal, plain) = (cx.workspace(), both("zonal"), both("plain"));
    tf.config(each_with(&zonal, "") + &each_with(&plain, r#"location = "westcentralus""#)).apply();
    for (namespaces, expected) in [(zonal, true), (plain, false)] {
        for namespace in namespaces {
            let state = tf.state(&namespace);
            assert_eq!(cx.arm.get(&tf.id(&namespace))["properties"]["zoneRedundant"], expected, "{}", &*namespace);
            assert_eq!([&state["zone_redundant"], &state["zone_redundant_reported"]], [&Value::from(expected); 2]);
        }
    }
}

pub fn neither_azure_nor_an_edit_makes_it_a_diff(cx: &Context) {
    let (mut tf, on, off) = (cx.workspace(), both("asked"), both("declined"));
    let config = |of_on: &str, of_off: &str| each_with(&on, of_on) + &each_with(&off, of_off);
    tf.config(config("zone_redundant = true", "zone_redundant = false")).apply();
    tf.assert_settled().assert_no_warnings();
    tf.config(config("", "zone_redundant = null")).assert_settled().assert_no_warnings();

    let run = tf.config(config("zone_redundant = false", "zone_redundant = true")).assert_settled();
    for namespace in on.iter().chain(&off) {
        let is_warned = run.warnings.iter().any(|it| it.address == **namespace && it.mentions(&["zone_redundant"]));
        assert!(is_warned, "expected a warning for {}, but {run}", &**namespace);
    }

    let edit = |flag: bool| format!("zone_redundant = {flag}\npublic_network_access_enabled = false");
    tf.config(config(&edit(false), &edit(true))).apply().writes.assert_are(&["PUT|PATCH namespaces/*"; 4]);
    for (namespace, asked) in on.iter().map(|it| (it, true)).chain(off.iter().map(|it| (it, false))) {
        let (state, stored) = (tf.state(namespace), cx.arm.get(&tf.id(namespace)));
        assert_eq!(state["zone_redundant"], asked);
        assert_eq!(state["zone_redundant_reported"], stored["properties"]["zoneRedundant"]);
    }
}
