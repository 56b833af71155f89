//! `cargo demo`: each example is applied, changed and destroyed against a simulator of its own.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::{Check, exit_code, run_checks};
use crate::harness::{Action, Plan, tools};
use crate::simulator::{Busy, Refusal};
use crate::{Requests, Simulator, Workspace};

const EXAMPLES: [Check; 5] = [
    ("private-endpoint-tags", private_endpoint_tags),
    ("busy-subnet", busy_subnet),
    ("traffic-manager-endpoints", traffic_manager_endpoints),
    ("namespace-zone-redundancy", namespace_zone_redundancy),
    ("api-management-addresses", api_management_addresses),
];

pub fn run(filter: &str) -> ExitCode {
    let cli = match tools::find_cli() {
        Ok(cli) => cli,
        Err(error) => return exit_code(Err(error)),
    };
    println!("Building the provider. The examples will run under {}.\n", cli.display());
    tools::provider();
    run_checks(&EXAMPLES, filter, 1)
}

/// An example that has been applied once, and the story of it so far.
struct Demo {
    azure: Simulator,
    tf: Workspace,
    story: String,
}

impl Demo {
    fn apply(example: &str, fix: &str) -> Self {
        let azure = Simulator::start();
        let mut tf = azure.workspace();
        tf.example(example).apply();
        Self { azure, tf, story: format!("Fix: {fix}\n") }
    }

    /// Sets the variable and applies.
    fn change(&mut self, variable: &str, value: impl Into<Value>) -> (Plan, Requests) {
        let value = value.into();
        let plan = self.tf.var(variable, value.clone()).plan();
        let writes = self.tf.apply().writes;
        self.story += &format!("Change: {variable} = {value}\n{plan}Requests that write:\n");
        for write in writes.iter() {
            let body = write.body.to_string();
            let shown = if write.method == "PUT" { String::new() } else { format!("\n    {body}") };
            self.story += &format!("  {write}{shown}\n");
        }
        (plan, writes)
    }

    fn destroy(self, outcome: &str) -> String {
        let states = self.tf.instances().into_values();
        let ids: Vec<_> = states.filter_map(|it| it["attributes"]["id"].as_str().map(String::from)).collect();
        self.tf.destroy();
        ids.iter().for_each(|id| assert_eq!(self.azure.find(id), None, "{id} was not destroyed"));
        format!("{}Outcome: {outcome} The next plan was empty, and destroy left nothing.", self.story)
    }
}

fn private_endpoint_tags() -> String {
    let mut demo = Demo::apply("private-endpoint-tags", "a tag edit sends tags only.");
    demo.azure.geo_replicate();
    demo.story += "Meanwhile: the cache is geo-replicated, so Azure refuses a PUT of the endpoint.\n";
    let (_, writes) = demo.change("cost_center", "platform");
    writes.assert_are(&["PATCH tags/default"]);
    let tags = &demo.azure.get(&demo.tf.id("azfix_private_endpoint.example"))["tags"];
    assert_eq!(*tags, json!({"cost_center": "platform"}));
    demo.destroy(&format!("the endpoint has the tags {tags}."))
}

fn busy_subnet() -> String {
    let mut demo = Demo::apply("busy-subnet", "a busy subnet is waited for.");
    demo.azure.occupy_subnet(&demo.azure.prerequisites().subnet_id, Refusal::OnRequest, Busy::ForLooks(3));
    demo.story += "Meanwhile: something else is updating the subnet.\n";
    let (_, writes) = demo.change("endpoint_count", 4);
    let refused = writes.iter().filter(|write| write.status == 429).count();
    assert!(refused > 0, "expected the subnet to turn a write away, but the writes were:\n{writes}");
    for index in 0..4 {
        let endpoint = demo.azure.get(&demo.tf.id(&format!("azfix_private_endpoint.example[{index}]")));
        assert_eq!(endpoint["properties"]["provisioningState"], "Succeeded");
    }
    let addresses = demo.tf.output("addresses");
    demo.destroy(&format!("one apply, with {refused} of its writes sent again, gave endpoints at {addresses}."))
}

fn traffic_manager_endpoints() -> String {
    let mut demo = Demo::apply("traffic-manager-endpoints", "a profile edit keeps its endpoints.");
    let (_, writes) = demo.change("probe_path", "/ready");
    writes.assert_are(&["PATCH trafficManagerProfiles/*"]);
    let profile = &demo.azure.get(&demo.tf.id("azfix_traffic_manager_profile.example"))["properties"];
    assert_eq!(profile["monitorConfig"]["path"], "/ready");
    assert_eq!(profile["endpoints"].as_array().map(Vec::len), Some(2), "endpoints were lost: {profile}");
    demo.destroy("the profile probes /ready and still has both endpoints.")
}

fn namespace_zone_redundancy() -> String {
    let address = "azfix_eventhub_namespace.example";
    let mut demo = Demo::apply("namespace-zone-redundancy", "zone_redundant never causes a diff.");
    let (plan, writes) = demo.change("capacity", 2);
    plan.assert_only(address, Action::Update);
    writes.assert_are(&["PATCH namespaces/*"]);
    let namespace = demo.azure.get(&demo.tf.id(address));
    assert_eq!((&namespace["sku"]["capacity"], &namespace["properties"]["zoneRedundant"]), (&json!(2), &json!(true)));
    demo.destroy("the namespace was scaled in place and is zone redundant.")
}

fn api_management_addresses() -> String {
    let address = "azfix_api_management.example";
    let mut demo = Demo::apply("api-management-addresses", "addresses are unknown when they may move.");
    let before = demo.tf.output("backend_addresses");
    let (plan, writes) = demo.change("move", true);
    plan.assert_action(address, Action::Update).assert_unknown("private_ip_addresses");
    writes.assert_are(&["PATCH service/*"]);
    let after = demo.tf.output("backend_addresses");
    assert_ne!(after, before);
    assert_eq!(after, demo.azure.get(&demo.tf.id(address))["properties"]["privateIPAddresses"]);
    demo.destroy(&format!("one apply moved the service, and the backend went from {before} to {after}."))
}
