//! A subnet that something else keeps `Updating` is waited for.

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{Busy, Refusal};

#[test]
fn a_create_whose_operation_fails_on_a_busy_subnet_is_sent_again() {
    let azure = Simulator::start();
    let subnet = &azure.prerequisites().subnet_id;
    azure.occupy_subnet(subnet, Refusal::InOperation, Busy::UntilFreed);
    let mut tf = azure.workspace();
    tf.example("busy-subnet").var("endpoint_count", 1);

    let apply = tf.start_apply();
    azure.wait_for(1, "PUT", "privateEndpoints/*");
    azure.wait_for(1, "GET", subnet);
    azure.free_subnet(subnet);

    apply.wait().assert_success().writes.assert_are(&["PUT privateEndpoints/*", "PUT privateEndpoints/*"]);
    tf.assert_settled();
    let endpoint = azure.get(&tf.id("azfix_private_endpoint.example[0]"));
    assert_eq!(endpoint["properties"]["provisioningState"], "Succeeded");
}
