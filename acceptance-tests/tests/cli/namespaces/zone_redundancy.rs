//! What is sent of `zoneRedundant`, and when.

use acceptance_tests::declare::{each_with, event_hubs};
use acceptance_tests::harness::{Run, assert_holds};
use acceptance_tests::scenarios::namespaces::{PREMIUM, both};
use acceptance_tests::simulator::arm_error;
use acceptance_tests::{Simulator, Workspace};
use serde_json::{Value, json};

const NO_ZONES: &str = "location = \"westus\"\n";

/// The flag in each write to the namespace, in order.
fn sent(run: &Run, tf: &Workspace, namespace: &str) -> Value {
    let writes = run.writes.matching("*", &tf.id(namespace));
    writes.iter().map(|write| write.body["properties"]["zoneRedundant"].clone()).collect()
}

#[test]
fn create_sends_what_is_configured_or_else_what_each_service_needs() {
    let azure = Simulator::start_with(|it| {
        it.service_bus_always_zone_redundant = false;
        it.event_hubs_zone_redundant_by_default = true;
    });
    let cluster = azure.id("Microsoft.EventHub/clusters/dedicated");
    azure.put(&cluster, json!({"location": "westeurope"}));
    // The body, and for Event Hubs and Service Bus what is sent, what state has and what Azure reports.
    let cases = [
        ("zone_redundant = true", json!([[[true], true, true], [[true], true, true]])),
        ("zone_redundant = false", json!([[[false], false, false], [[false], false, false]])),
        ("", json!([[[true], true, true], [[null], false, false]])),
        (NO_ZONES, json!([[[null], false, false], [[null], false, false]])),
        (&[NO_ZONES, "zone_redundant = true"].concat(), json!([[[true], true, false], [[true], true, false]])),
        (&[PREMIUM, "zone_redundant = false"].concat(), json!([[[false], false, true], [[false], false, false]])),
    ];
    let (mut tf, dedicated) = (azure.workspace(), event_hubs("dedicated"));
    let pair = |n: usize| both(&format!("case-{n}"));
    let config: String = cases.iter().enumerate().map(|(n, (body, _))| each_with(&pair(n), body)).collect();
    let run = tf.config(config + &dedicated.with(&format!("dedicated_cluster_id = {cluster:?}"))).apply();

    for (n, (body, expected)) in cases.into_iter().enumerate() {
        let outcome = pair(n).map(|it| {
            let state = tf.state(&it);
            json!([sent(&run, &tf, &it), state["zone_redundant"], state["zone_redundant_reported"]])
        });
        assert_eq!(json!(outcome), expected, "with {body:?}");
    }
    assert_eq!(sent(&run, &tf, &dedicated), json!([null]));
    assert_eq!(azure.get(&tf.id(&dedicated))["properties"]["clusterArmId"], cluster);
    assert_eq!(tf.config(dedicated.with("")).plan().change(&dedicated).replace_paths, ["dedicated_cluster_id"]);
}

#[test]
fn where_the_regions_cannot_be_read_only_an_unasked_flag_is_withdrawn() {
    let azure = Simulator::start_with(|it| it.zone_redundant_refused_without_zones = true);
    let regions = azure.on("GET", "locations").answer(403, arm_error("AuthorizationFailed", "No access."));
    let (mut tf, [zonal, plain, asked]) = (azure.workspace(), ["zonal", "plain", "asked"].map(event_hubs));
    let insisting = asked.with(&[NO_ZONES, "zone_redundant = true"].concat());
    let run = tf.config([zonal.with(""), plain.with(NO_ZONES), insisting].concat()).try_apply();

    assert!(regions.hits() > 0);
    assert_eq!([sent(&run, &tf, &zonal), sent(&run, &tf, &plain)], [json!([true]), json!([true, null])]);
    assert_eq!(run.assert_error(&["availability zones"]).address, *asked);
    assert!(!tf.has(&asked));
    tf.config(zonal.with("") + &plain.with(NO_ZONES)).assert_settled();
}

#[test]
fn updates_succeed_where_azure_demands_its_own_flag_back() {
    let azure = Simulator::start_with(|it| {
        it.service_bus_always_zone_redundant = false;
        it.service_bus_put_demands_zone_flag = true;
        it.event_hubs_patch_demands_zone_flag = true;
    });
    let (mut tf, on, off) = (azure.workspace(), both("on"), both("off"));
    let config = |extra: &str| {
        each_with(&on, &format!("zone_redundant = false\n{extra}"))
            + &each_with(&off, &format!("zone_redundant = true\n{extra}"))
    };
    tf.config(config("")).apply();
    // Azure's flags end up the opposite of those in state and in the configuration.
    for (namespace, flag) in on.iter().map(|it| (it, true)).chain(off.iter().map(|it| (it, false))) {
        azure.edit(&tf.id(namespace), |it| it["properties"]["zoneRedundant"] = json!(flag));
    }
    tf.assert_settled();

    let run = tf.config(config("public_network_access_enabled = false")).apply();
    assert_eq!(on.each_ref().map(|it| sent(&run, &tf, it)), [json!([null, true]), json!([true])]);
    assert_eq!(off.each_ref().map(|it| sent(&run, &tf, it)), [json!([null]), json!([false])]);
    for namespace in &on {
        assert_holds(&tf.state(namespace), json!({"zone_redundant": false, "zone_redundant_reported": true}));
        assert_eq!(azure.get(&tf.id(namespace))["properties"]["publicNetworkAccess"], "Disabled");
    }
}

#[test]
fn a_read_fills_the_flag_where_state_has_none() {
    let azure = Simulator::start();
    let (mut tf, namespaces) = (azure.workspace(), both("filled"));
    tf.config(each_with(&namespaces, "")).apply_leaving_a_diff();
    let mut state = tf.raw_state();
    for resource in state["resources"].as_array_mut().into_iter().flatten() {
        resource["instances"][0]["attributes"]["zone_redundant"] = Value::Null;
    }
    tf.file("terraform.tfstate", &state.to_string()).apply().writes.assert_none();
    assert_eq!(namespaces.map(|it| tf.state(&it)["zone_redundant"].take()), [true, true]);
}
