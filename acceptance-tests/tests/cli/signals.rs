//! Real signals, sent to the CLI and the provider. `tests/engine/interruption.rs` stops a create at every request.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::harness::Running;
use acceptance_tests::simulator::Injected;
use serde_json::json;

use crate::support::{assert_succeeded, independent};

/// When the signal comes, one create is running in Azure, one is unanswered, and one is done but cannot be read.
fn check_nothing_is_orphaned(signal: fn(&Running)) {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let endpoints = independent(&azure, ["running", "unanswered", "unread"]);
    let [running, unanswered, unread] = endpoints.as_slice() else { unreachable!() };
    let faults = [
        azure.on("PUT", &running.id(it)).hold_operation(),
        azure.on("PUT", &unanswered.id(it)).stall(),
        // The first GET is the one that finds nothing there.
        azure.on("GET", &unread.id(it)).after(1).stall(),
    ];
    let mut tf = azure.workspace();

    let apply = tf.declare(&endpoints).start_apply();
    faults.iter().for_each(Injected::wait_until_hit);
    signal(&apply);
    let run = apply.wait();
    assert!(!run.succeeded(), "{run}");
    for endpoint in &endpoints {
        run.assert_error_on(endpoint, &["interrupted", "terraform untaint"]);
        assert!(tf.is_tainted(endpoint));
        assert_eq!(tf.id(endpoint), endpoint.id(it));
    }

    // The user keeps one and destroys the others.
    faults.iter().for_each(Injected::release);
    azure.wait_for(endpoints.len(), "PUT", "privateEndpoints/*");
    tf.run(&["untaint", unread]).assert_success();
    tf.declare([unread]).apply().writes.matching("DELETE", &unread.id(it)).assert_none();
    assert_eq!([running, unanswered].map(|endpoint| azure.find(&endpoint.id(it))), [None, None]);
}

#[test]
fn ctrl_c_in_a_create_orphans_nothing() {
    check_nothing_is_orphaned(Running::interrupt);
}

#[test]
fn sigterm_in_a_create_orphans_nothing() {
    check_nothing_is_orphaned(Running::terminate);
}

#[test]
fn ctrl_c_in_a_rename_puts_the_old_zone_group_back() {
    let azure = Simulator::start();
    let bare = private_endpoint("db");
    let mut tf = azure.workspace();
    tf.declare([bare.in_dns("old")]).apply();

    let busy = azure.on("PUT", "privateDnsZoneGroups/new").header("retry-after", "600").answer(429, json!({}));
    let apply = tf.declare([bare.in_dns("new")]).start_apply();
    busy.wait_until_hit();
    apply.interrupt();
    apply.wait().assert_error(&["interrupted", "has put back"]);
    assert_succeeded(&azure, &(bare.zone_groups(azure.prerequisites()) + "/old"));
    tf.declare([bare.in_dns("old")]).assert_settled();
}
