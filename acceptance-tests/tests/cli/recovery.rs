//! Never orphan, and never adopt: what state holds after a failure.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{Declared, private_endpoint};
use acceptance_tests::simulator::Injected;
use serde_json::json;

use crate::support::{apply_at_once, assert_succeeded, independent, refusal};

#[test]
fn a_create_that_fails_halfway_is_in_state_and_the_next_apply_replaces_it() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let endpoints = ["operation", "group", "group-operation"].map(|label| private_endpoint(label).in_dns("dns"));
    azure.on("PUT", &endpoints[0].id(it)).times(1).fail_operation(refusal());
    azure.on("PUT", &(endpoints[1].zone_groups(it) + "/dns")).times(1).answer(400, refusal());
    azure.on("PUT", &(endpoints[2].zone_groups(it) + "/dns")).times(1).fail_operation(refusal());
    let mut tf = azure.workspace();

    let run = tf.declare(&endpoints).try_apply();
    for endpoint in &endpoints {
        run.assert_error_on(endpoint, &["create", "SimulatedRefusal", "Request ID", "tainted"]);
        assert!(tf.is_tainted(endpoint));
        assert_eq!(tf.id(endpoint), endpoint.id(it));
    }
    azure.behave(|it| it.endpoint_delete_removes_zone_group = false);
    assert_eq!(tf.apply().writes.matching("DELETE", "privateEndpoints/*").len(), endpoints.len());
    endpoints.iter().for_each(|endpoint| assert_succeeded(&azure, &(endpoint.zone_groups(it) + "/dns")));
}

/// The fault sweep judges such results by its own account of Terraform's rules. Here Terraform judges them.
#[test]
fn terraform_takes_the_state_that_a_failed_create_update_or_delete_returns() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let endpoints = independent(&azure, ["refused", "failed", "group-refused", "unread"]);
    let [refused, failed, group_refused, unread] = endpoints.as_slice() else { unreachable!() };
    let shaped = |word: &str| {
        let shape = |endpoint: &Declared| endpoint.message(word).tags(&format!("word = {word:?}")).in_dns(word);
        endpoints.iter().map(shape).collect()
    };
    let mut tf = azure.workspace();

    for declared in [shaped("first"), shaped("second"), Vec::new()] {
        let faults = [
            azure.on("PUT|DELETE", &refused.id(it)).answer(400, refusal()),
            azure.on("PUT|DELETE", &failed.id(it)).fail_operation(refusal()),
            azure.on("PUT|DELETE", &(group_refused.zone_groups(it) + "/*")).answer(400, refusal()),
            azure.on("*", "*").concerning(&unread.id(it)).after(2).answer(400, refusal()),
        ];
        let run = apply_at_once(tf.declare(&declared));
        assert!(!run.errors.iter().any(|error| error.summary.starts_with("Provider ")), "{run}");
        faults.iter().for_each(Injected::release);
        azure.finish_operations();
        for endpoint in &endpoints {
            run.assert_error(&[&endpoint.id(it), "SimulatedRefusal"]);
            assert_eq!(tf.has(endpoint), azure.find(&endpoint.id(it)).is_some(), "{}: {run}", endpoint.address());
        }

        tf.apply_leaving_a_diff();
        tf.assert_settled().assert_no_warnings();
        assert!(endpoints.iter().all(|endpoint| azure.find(&endpoint.id(it)).is_some() != declared.is_empty()));
    }
}

#[test]
fn an_endpoint_that_someone_else_made_is_neither_adopted_nor_overwritten() {
    let azure = Simulator::start_with(|it| it.if_none_match_honoured = false);
    let (endpoint, id) = (private_endpoint("db"), private_endpoint("db").id(azure.prerequisites()));
    azure.workspace().declare([endpoint.tags(r#"owner = "them""#)]).apply();
    let theirs = azure.get(&id);
    let mut tf = azure.workspace();

    let run = tf.declare([&endpoint]).try_apply();
    run.assert_error(&["already exists", "import {"]);
    run.writes.assert_none();

    // This time they get in between our look and our write.
    azure.behave(|it| it.if_none_match_honoured = true);
    azure.delete(&id);
    let put = azure.on("PUT", &id).times(1).stall();
    let apply = tf.start_apply();
    put.wait_until_hit();
    azure.put(&id, theirs);
    put.release();
    apply.wait().assert_error(&["already exists"]);
    assert!(!tf.has(&endpoint));
    assert_eq!(azure.get(&id)["tags"], json!({"owner": "them"}));
}
