//! A subnet that something else keeps `Updating` is waited for, and so is a target.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::simulator::{Busy, Refusal};

use crate::support::{BRIEF, assert_succeeded, forbidden, independent, plant};

#[test]
fn no_write_is_sent_again_until_the_subnet_has_succeeded() {
    let azure = Simulator::start();
    let subnet = &azure.prerequisites().subnet_id;
    let endpoint = private_endpoint("db");
    let mut tf = azure.workspace();
    let steps = [
        (Refusal::InOperation, vec![endpoint.message("First")], "PUT privateEndpoints/*"),
        (Refusal::OnRequest, vec![endpoint.message("Second")], "PUT privateEndpoints/*"),
        (Refusal::OnRequestAs400, vec![endpoint.message("Second").in_dns("dns")], "PUT privateDnsZoneGroups/dns"),
        (Refusal::InOperation, vec![endpoint.message("Second")], "DELETE privateDnsZoneGroups/dns"),
        (Refusal::InOperation, vec![], "DELETE privateEndpoints/*"),
    ];
    for (refusal, endpoints, write) in steps {
        azure.occupy_subnet(subnet, refusal, Busy::UntilFreed);
        let looks = azure.requests().matching("GET", subnet).len();
        let apply = tf.declare(endpoints).start_apply();
        azure.wait_for(looks + 3, "GET", subnet);
        azure.free_subnet(subnet);
        apply.wait().assert_success().writes.assert_are(&[write, write]);
        tf.assert_settled().assert_no_warnings();
    }
    assert_eq!(azure.find(&endpoint.id(azure.prerequisites())), None);
}

#[test]
fn without_the_right_to_read_the_subnet_a_create_only_backs_off() {
    let azure = Simulator::start();
    let subnet = &azure.prerequisites().subnet_id;
    azure.occupy_subnet(subnet, Refusal::InOperation, Busy::ForLooks(2));
    let denied = azure.on("GET", subnet).answer(403, forbidden());

    let run = azure.workspace().declare([private_endpoint("db")]).apply();
    run.writes.assert_are(&["PUT privateEndpoints/*"; 3]);
    run.assert_no_warnings();
    assert!(denied.hits() > 0);
}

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

#[test]
fn a_subnet_that_stays_busy_ends_in_a_timeout_that_says_why() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    azure.occupy_subnet(&it.subnet_id, Refusal::InOperation, Busy::UntilFreed);
    azure.occupy_subnet(&it.other_subnet_id, Refusal::OnRequest, Busy::UntilFreed);
    let failed = private_endpoint("failed");
    let refused =
        private_endpoint("refused").and("subnet_id = var.other_subnet_id").target("var.other_target_id", "namespace");
    let mut tf = azure.workspace();

    let run = tf.declare([&failed, &refused].map(|endpoint| endpoint.timeout("create", BRIEF))).try_apply();
    for endpoint in [&failed, &refused] {
        run.assert_error_on(endpoint, &["timed out", "`timeouts`", "ReferencedResourceNotProvisioned"]);
    }
    assert!(tf.is_tainted(&failed));
    assert!(!tf.has(&refused));
}

#[test]
fn a_failed_endpoint_that_no_put_heals_is_replaced_by_the_next_apply() {
    let azure = Simulator::start_with(|it| it.put_heals_failed_endpoint = false);
    azure.occupy_subnet(&azure.prerequisites().subnet_id, Refusal::InOperation, Busy::ForLooks(1));
    let endpoint = private_endpoint("db");
    let mut tf = azure.workspace();

    tf.declare([endpoint.timeout("create", BRIEF)]).try_apply().assert_error(&["timed out", "tainted"]);
    tf.declare([&endpoint]).apply().writes.assert_are(&["DELETE privateEndpoints/*", "PUT privateEndpoints/*"]);
    assert_succeeded(&azure, &endpoint.id(azure.prerequisites()));
}
