//! What several topics share. A private endpoint is their usual subject, since it has operations and a child.

use acceptance_tests::declare::{Declared, private_endpoint};
use acceptance_tests::harness::Run;
use acceptance_tests::simulator::arm_error;
use acceptance_tests::{Simulator, Workspace};
use serde_json::{Value, json};

/// Long enough for the first few requests on a loaded machine. For operations that are meant to time out.
pub const BRIEF: &str = "4s";

/// Puts an object of `kind`, such as `Microsoft.KeyVault/vaults`, in Azure, and gives its ID as HCL.
pub fn plant(azure: &Simulator, kind: &str, name: &str) -> String {
    let id = azure.id(&format!("{kind}/{name}"));
    azure.put(&id, json!({"location": azure.prerequisites().location}));
    format!("{id:?}")
}

/// Endpoints with a subnet and a target each, so that a fault on one holds up no other.
pub fn independent(azure: &Simulator, labels: impl IntoIterator<Item = impl ToString>) -> Vec<Declared> {
    let endpoint = |(n, label): (usize, String)| {
        let subnet = format!("{}/subnets/own{n}", azure.prerequisites().virtual_network_id);
        azure.put(&subnet, json!({"properties": {"addressPrefix": format!("10.0.{}.0/24", n + 10)}}));
        let target = plant(azure, "Microsoft.Storage/storageAccounts", &format!("own{n}"));
        private_endpoint(label).and(format!("subnet_id = {subnet:?}")).target(&target, "blob")
    };
    labels.into_iter().map(|label| label.to_string()).enumerate().map(endpoint).collect()
}

/// Applies all resources at once, and with no refresh, so that faults meet only the requests of the apply itself.
pub fn apply_at_once(tf: &Workspace) -> Run {
    tf.run(&["apply", "-json", "-auto-approve", "-refresh=false", "-parallelism=64"])
}

/// An error that no retry would help.
pub fn refusal() -> Value {
    arm_error("SimulatedRefusal", "Azure will not do this.")
}

#[track_caller]
pub fn assert_succeeded(azure: &Simulator, id: &str) {
    assert_eq!(azure.get(id)["properties"]["provisioningState"], "Succeeded", "{id}");
}

pub fn stored_message(azure: &Simulator, id: &str) -> Value {
    azure.get(id)["properties"]["manualPrivateLinkServiceConnections"][0]["properties"]["requestMessage"].take()
}
