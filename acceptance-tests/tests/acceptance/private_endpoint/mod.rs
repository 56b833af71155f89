//! Private endpoints under faults, and through them the ARM client and the engine's recovery.

mod arguments;
mod busy;
mod client;
mod clis;
mod every_request;
mod others;
mod recovery;
mod tags;
mod transient;
mod zone_group;

use acceptance_tests::harness::Run;
use acceptance_tests::simulator::arm_error;
use acceptance_tests::{Endpoint, Simulator, Workspace};
use serde_json::{Value, json};

/// Long enough for the first few requests on a loaded machine. For operations that are meant to time out.
const BRIEF: &str = "4s";

/// Puts an object of `kind`, such as `Microsoft.KeyVault/vaults`, in Azure, and gives its ID as HCL.
fn plant(azure: &Simulator, kind: &str, name: &str) -> String {
    let id = azure.id(&format!("{kind}/{name}"));
    azure.put(&id, json!({"location": azure.prerequisites().location}));
    format!("{id:?}")
}

/// Endpoints with a subnet and a target each, so that a fault on one holds up no other.
fn independent(azure: &Simulator, labels: impl IntoIterator<Item = impl ToString>) -> Vec<Endpoint> {
    let endpoint = |(n, label): (usize, String)| {
        let subnet = format!("{}/subnets/own{n}", azure.prerequisites().virtual_network_id);
        azure.put(&subnet, json!({"properties": {"addressPrefix": format!("10.0.{}.0/24", n + 10)}}));
        let target = plant(azure, "Microsoft.Storage/storageAccounts", &format!("own{n}"));
        Endpoint::new(label).set("subnet_id", format!("{subnet:?}")).target(&target, "blob")
    };
    labels.into_iter().map(|label| label.to_string()).enumerate().map(endpoint).collect()
}

/// Applies all resources at once, and with no refresh, so that faults meet only the requests of the apply itself.
fn apply_at_once(tf: &Workspace) -> Run {
    tf.run(&["apply", "-json", "-auto-approve", "-refresh=false", "-parallelism=64"])
}

/// An error that no retry would help.
fn refusal() -> Value {
    arm_error("SimulatedRefusal", "Azure will not do this.")
}

fn forbidden() -> Value {
    arm_error("AuthorizationFailed", "The client does not have authorization to perform this action.")
}

#[track_caller]
fn assert_succeeded(azure: &Simulator, id: &str) {
    assert_eq!(azure.get(id)["properties"]["provisioningState"], "Succeeded", "{id}");
}

fn stored_message(azure: &Simulator, id: &str) -> Value {
    azure.get(id)["properties"]["manualPrivateLinkServiceConnections"][0]["properties"]["requestMessage"].take()
}
