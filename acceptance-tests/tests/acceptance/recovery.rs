//! Never orphan, and never adopt: what state holds after a failure, a timeout or a signal.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use serde_json::json;

use crate::support::{BRIEF, apply_at_once, assert_succeeded, independent, refusal};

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

#[test]
fn each_timeout_bounds_its_own_operation_and_leaves_the_endpoint_in_state() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let [new, edited, doomed] = independent(&azure, ["new", "edited", "doomed"]).try_into().unwrap();
    let mut tf = azure.workspace();
    tf.declare([edited.message("First"), doomed.timeout("delete", BRIEF)]).apply();

    let held = azure.on("PUT|DELETE", "privateEndpoints/*").hold_operation();
    let run = tf.declare([new.timeout("create", BRIEF), edited.message("Second").timeout("update", BRIEF)]).try_apply();
    for (endpoint, operation) in [(&new, "create"), (&edited, "update"), (&doomed, "delete")] {
        let words = [operation, "timed out after 4s", "still working on"];
        run.assert_error(&[&words[..], &[&endpoint.id(it)]].concat());
        assert!(tf.has(endpoint));
    }
    held.release();
    tf.declare([new, edited.message("Second")]).apply();
    assert_eq!(azure.find(&doomed.id(it)), None);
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

#[test]
fn a_write_whose_reply_is_lost_is_followed_by_a_get_and_not_repeated() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let endpoints = independent(&azure, ["timed-out", "dropped"]);
    let mut tf = azure.workspace();
    let with_message = |text| endpoints.iter().map(|endpoint| endpoint.message(text)).collect();

    for (method, declared) in [("PUT", with_message("First")), ("PUT", with_message("Second")), ("DELETE", vec![])] {
        azure.on(method, &endpoints[0].id(it)).times(1).lose_reply();
        azure.on(method, &endpoints[1].id(it)).times(1).drop_connection();
        let writes = apply_at_once(tf.declare(declared)).assert_success().writes;
        assert_eq!(
            endpoints.iter().map(|it| writes.only(method, &it.id(azure.prerequisites())).status).collect::<Vec<_>>(),
            [504, 0]
        );
        tf.assert_settled();
    }
    assert!(endpoints.iter().all(|endpoint| azure.find(&endpoint.id(it)).is_none()));
}

#[cfg(unix)]
mod signals {
    use acceptance_tests::harness::Running;

    use super::*;

    /// One create is running in Azure and another is still unanswered when the signal comes.
    fn check_nothing_is_orphaned(signal: fn(&Running)) {
        let azure = Simulator::start();
        let it = azure.prerequisites();
        let endpoints = independent(&azure, ["running", "unanswered"]);
        let faults =
            [azure.on("PUT", &endpoints[0].id(it)).hold_operation(), azure.on("PUT", &endpoints[1].id(it)).stall()];
        let mut tf = azure.workspace();

        let apply = tf.declare(&endpoints).start_apply();
        faults.iter().for_each(|fault| fault.wait_until_hit());
        signal(&apply);
        let run = apply.wait();
        assert!(!run.succeeded(), "{run}");
        endpoints.iter().for_each(|endpoint| assert_eq!(tf.id(endpoint), endpoint.id(it)));

        faults.iter().for_each(|fault| fault.release());
        azure.wait_for(2, "PUT", "privateEndpoints/*");
        tf.destroy();
        assert!(endpoints.iter().all(|endpoint| azure.find(&endpoint.id(it)).is_none()));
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
}
