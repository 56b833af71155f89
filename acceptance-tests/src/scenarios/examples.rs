//! The examples that the reference pages embed are applied and destroyed. Four more are in `companions.rs`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::tools;
use crate::{Context, Workspace};

scenarios! {
    the_private_endpoint_and_provider_examples_run: Cheap,
    the_traffic_manager_examples_run: Cheap,
    the_namespace_examples_run: Cheap,
    the_api_management_examples_run: Apim,
}

pub fn example(path: &str) -> String {
    fs::read_to_string(tools::repository().join("examples").join(path))
        .unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Applies the resources' examples, then the data sources' too, and destroys them once `check` has looked.
fn run(cx: &Context, mut tf: Workspace, resources: &[&str], data_sources: &[&str], check: impl Fn(&Workspace)) {
    for name in resources {
        tf.file(&format!("{name}.tf"), &example(&format!("resources/azfix_{name}/resource.tf")));
    }
    tf.apply_leaving_a_diff().assert_no_warnings();
    let ids = tf.ids();
    for name in data_sources {
        tf.file(&format!("data-{name}.tf"), &example(&format!("data-sources/azfix_{name}/data-source.tf")));
    }
    tf.apply().writes.assert_none();
    check(&tf);
    tf.destroy();
    ids.values().for_each(|id| assert_eq!(cx.arm.find(id), None, "{id} was not destroyed"));
}

fn stored(cx: &Context, tf: &Workspace, name: &str) -> Value {
    cx.arm.get(&tf.id(&format!("azfix_{name}.example")))
}

pub fn the_private_endpoint_and_provider_examples_run(cx: &Context) {
    let mut tf = cx.workspace();
    // As an override file it is merged with the provider block that every workspace has.
    tf.file("provider_override.tf", &example("provider/provider.tf"));
    run(cx, tf, &["private_endpoint"], &["private_endpoint_connection"], |tf| {
        let endpoint = stored(cx, tf, "private_endpoint");
        assert_eq!(endpoint["tags"]["managed_by"], "terraform");
        let interface = cx.arm.get(endpoint["properties"]["networkInterfaces"][0]["id"].as_str().unwrap_or_default());
        let address = &interface["properties"]["ipConfigurations"][0]["properties"]["privateIPAddress"];
        assert_eq!(tf.output("private_ip_address"), *address);
    });
}

pub fn the_traffic_manager_examples_run(cx: &Context) {
    let resources = [
        "traffic_manager_profile",
        "traffic_manager_azure_endpoint",
        "traffic_manager_external_endpoint",
        "traffic_manager_nested_endpoint",
    ];
    run(cx, cx.workspace(), &resources, &["traffic_manager_profile", "traffic_manager_geographical_location"], |tf| {
        let [profile, azure, external, nested] = resources.map(|name| stored(cx, tf, name)["properties"].take());
        assert_eq!(tf.output("fqdn"), profile["dnsConfig"]["fqdn"]);
        assert_eq!(azure["weight"], 100);
        assert_eq!(external["target"], "primary.example.com");
        assert_eq!(nested["geoMapping"], json!([tf.output("code")]));
    });
}

pub fn the_namespace_examples_run(cx: &Context) {
    let names = ["eventhub_namespace", "servicebus_namespace"];
    run(cx, cx.workspace(), &names, &names, |tf| {
        let [event_hubs, service_bus] = names.map(|name| stored(cx, tf, name));
        assert_eq!(tf.output("throughput_units"), event_hubs["sku"]["capacity"]);
        assert_eq!(tf.output("endpoint"), service_bus["properties"]["serviceBusEndpoint"]);
    });
}

pub fn the_api_management_examples_run(cx: &Context) {
    run(cx, cx.workspace(), &["api_management"], &["api_management"], |tf| {
        assert_eq!(tf.output("gateway_url"), stored(cx, tf, "api_management")["properties"]["gatewayUrl"]);
    });
}
