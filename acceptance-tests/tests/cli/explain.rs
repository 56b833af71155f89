//! `explain`, as the CLI shows it. `search/sweep/explained.rs` holds each plan's explanation to its apply.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{private_endpoint, profile, service_bus};
use acceptance_tests::simulator::arm_error;

#[test]
fn an_apply_tells_of_refusals_and_waits_and_shows_no_value() {
    let (azure, endpoint) = (Simulator::start(), private_endpoint("cache").tags("classified = \"s3cr3t\""));
    let mut tf = azure.workspace();
    let busy = arm_error("AnotherOperationInProgress", "A message with s3cr3t in it.");
    azure.on("PUT", "privateEndpoints/*").times(2).answer(409, busy);
    let run = tf.provider("explain = true").declare([&endpoint, &service_bus("bus")]).apply();
    let words =
        ["What azfix sent to create", "Answer: 409 AnotherOperationInProgress, request ID", "Waited", "Answer: 201"];
    let report = run.assert_warning_on(&endpoint.address(), &words);
    assert_eq!(report.detail.matches(". PUT {id} with").count(), 3, "{report}");

    let key = tf.state(&service_bus("bus").address())["default_primary_key"].as_str().unwrap().to_owned();
    for hidden in ["classified", "s3cr3t", &key] {
        assert!(!run.warnings.iter().any(|warning| warning.mentions(&[hidden])), "{hidden} in {run}");
    }
}

#[test]
fn a_replacement_and_a_destroy_are_explained_and_nothing_is_by_default() {
    let (azure, endpoint) = (Simulator::start(), private_endpoint("cache"));
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply().assert_no_warnings();
    tf.env("AZFIX_EXPLAIN", "true").assert_settled().assert_no_warnings();

    let run = tf.declare([endpoint.and("name = \"renamed\"")]).try_plan().assert_success();
    run.assert_warning(&["What azfix will send to delete the private endpoint \"cache-sim\"", "1. DELETE {id}"]);
    run.assert_warning(&["What azfix will send to create the private endpoint \"renamed\"", "1. PUT {id} with"]);
    let run = tf.run(&["plan", "-destroy", "-json"]).assert_success();
    run.assert_warning_on(&endpoint.address(), &["What azfix will send to delete", "1. DELETE {id}"]);
    run.writes.assert_none();
}

#[test]
fn terraform_folds_none_of_fifty_explanations() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    tf.env("AZFIX_EXPLAIN", "true").declare((0..50).map(|n| profile(&format!("p{n}"))));
    let text = tf.run(&["plan", "-no-color"]).assert_success().stdout;
    assert_eq!(text.matches("1. PUT {id} with").count(), 50, "{text}");
}
