//! Many endpoints in one apply: they share a busy subnet, run side by side in an idle one, and queue for one target.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::simulator::{Busy, Refusal};

use crate::support::{assert_succeeded, independent, plant};

#[test]
fn twenty_endpoints_in_a_subnet_that_keeps_turning_busy_take_one_apply() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let apart = independent(&azure, (0..20).map(|n| format!("e{n}")));
    let endpoints: Vec<_> = apart.iter().map(|endpoint| endpoint.and("subnet_id = var.subnet_id")).collect();
    let mut tf = azure.workspace();

    azure.occupy_subnet(&it.subnet_id, Refusal::InOperation, Busy::Repeatedly { looks: 3, writes: 4 });
    assert!(tf.declare(&endpoints).apply().writes.len() > 20, "the subnet turned no write away");
    endpoints.iter().for_each(|endpoint| assert_succeeded(&azure, &endpoint.id(it)));

    azure.occupy_subnet(&it.subnet_id, Refusal::OnRequest, Busy::Repeatedly { looks: 3, writes: 4 });
    assert!(tf.destroy().writes.len() > 20, "the subnet turned no write away");
    assert!(endpoints.iter().all(|endpoint| azure.find(&endpoint.id(it)).is_none()));
}

#[test]
fn endpoints_in_an_idle_subnet_are_created_side_by_side() {
    let azure = Simulator::start();
    let held = azure.on("PUT", "privateEndpoints/*").hold_operation();
    let mut tf = azure.workspace();
    let other = private_endpoint("other").target("var.other_target_id", "namespace");

    let apply = tf.declare([private_endpoint("one"), other]).start_apply();
    azure.wait_for(2, "PUT", "privateEndpoints/*");
    held.release();
    apply.wait().assert_success().requests.matching("GET", "subnets/*").assert_none();
}

#[test]
fn endpoints_to_one_target_queue_however_its_id_is_spelled() {
    let azure = Simulator::start();
    let vault = plant(&azure, "Microsoft.KeyVault/vaults", "vault");
    let spellings = [vault.clone(), vault.to_lowercase(), vault.to_uppercase(), vault];
    let endpoints = spellings.iter().enumerate().map(|(n, id)| private_endpoint(format!("e{n}")).target(id, "vault"));
    azure.workspace().declare(endpoints).apply().writes.assert_are(&["PUT privateEndpoints/*"; 4]);
}
