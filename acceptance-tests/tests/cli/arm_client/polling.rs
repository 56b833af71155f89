//! Following a long-running operation to its end, and `Retry-After`.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{Declared, private_endpoint};
use acceptance_tests::simulator::arm_error;
use serde_json::{Value, json};

use crate::support::{BRIEF, forbidden, independent, refusal};

#[test]
fn a_poll_that_fails_is_repeated_and_the_write_is_not() {
    let azure = Simulator::start_with(|it| (it.polls, it.retry_after) = (3, None));
    let it = azure.prerequisites();
    let answers = [
        (503, json!("<html>Service Unavailable</html>"), 2),
        (404, arm_error("NotFound", "Not yet."), 2),
        (429, Value::Null, 5),
        (200, json!("<html>Not JSON</html>"), 1),
        (403, forbidden(), usize::MAX),
    ];
    let endpoints = independent(&azure, answers.iter().map(|(status, ..)| format!("poll{status}")));
    let mut tf = azure.workspace();

    for (method, declared) in [("PUT", &endpoints[..]), ("DELETE", &[])] {
        let fail = |(endpoint, (status, body, times)): (&Declared, &(u16, Value, usize))| {
            azure.on("GET", "operations/*").concerning(&endpoint.id(it)).times(*times).answer(*status, body.clone())
        };
        let faults: Vec<_> = endpoints.iter().zip(&answers).map(fail).collect();
        let writes = tf.declare(declared).apply().writes;
        for (endpoint, fault) in endpoints.iter().zip(faults) {
            writes.only(method, &endpoint.id(it));
            assert!(fault.hits() > 0);
            fault.release();
            let state = azure.find(&endpoint.id(it)).map(|mut it| it["properties"]["provisioningState"].take());
            assert_eq!(state, (method == "PUT").then(|| json!("Succeeded")));
        }
    }
}

#[test]
fn a_failure_is_noticed_even_if_its_operation_cannot_be_polled() {
    let azure = Simulator::start();
    let endpoint = private_endpoint("db");
    azure.on("GET", "operations/*").answer(403, forbidden());
    azure.on("PUT|DELETE", "privateEndpoints/*").fail_operation(refusal());
    let mut tf = azure.workspace();

    tf.declare([&endpoint]).try_apply().assert_error(&["create", "Failed"]);
    assert!(tf.is_tainted(&endpoint));
    tf.try_destroy().assert_error(&["delete", "Failed"]);
    assert!(tf.has(&endpoint));
}

#[test]
fn a_new_endpoint_that_is_briefly_404_or_403_is_waited_for() {
    let azure = Simulator::start();
    let endpoints = independent(&azure, ["missing", "forbidden"]);
    let answers = [(404, arm_error("ResourceNotFound", "Not here yet.")), (403, forbidden())];
    let lag = |(endpoint, (status, body)): (&Declared, (u16, Value))| {
        azure.on("GET", &endpoint.id(azure.prerequisites())).after(1).times(2).answer(status, body)
    };
    let faults: Vec<_> = endpoints.iter().zip(answers).map(lag).collect();
    azure.workspace().declare(&endpoints).apply().writes.assert_are(&["PUT privateEndpoints/*"; 2]);
    assert!(faults.iter().all(|fault| fault.hits() == 2));
}

#[test]
fn nothing_is_sent_before_retry_after_has_passed() {
    let azure = Simulator::start_with(|it| it.retry_after = Some(600));
    let it = azure.prerequisites();
    let [throttled, running, brief] = independent(&azure, ["throttled", "running", "brief"]).try_into().unwrap();
    let throttle = |endpoint: &Declared, seconds| {
        let on = azure.on("PUT", &endpoint.id(it)).times(1).header("retry-after", seconds);
        on.answer(429, arm_error("TooManyRequests", "Slow down."))
    };
    throttle(&throttled, "600");
    let mut tf = azure.workspace();

    let run = tf.declare([&throttled, &running].map(|endpoint| endpoint.timeout("create", BRIEF))).try_apply();
    run.assert_error_on(&throttled, &["timed out", "TooManyRequests"]);
    run.assert_error_on(&running, &["timed out"]);
    run.writes.assert_are(&["PUT privateEndpoints/*"; 2]);
    run.requests.matching("GET", "operations/*").assert_none();

    azure.behave(|it| (it.polls, it.retry_after) = (0, Some(1)));
    throttle(&brief, "1");
    azure.workspace().declare([&brief]).apply().writes.assert_are(&["PUT privateEndpoints/*"; 2]);
}
