//! The ARM client: polls, `Retry-After`, pages, where tokens go, and what the log shows.

use std::fs;

use acceptance_tests::simulator::{CLIENT_SECRET, arm_error};
use acceptance_tests::{Endpoint, Simulator, Workspace};
use serde_json::{Value, json};

use super::{BRIEF, assert_succeeded, forbidden, independent, refusal};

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
        let fail = |(endpoint, (status, body, times)): (&Endpoint, &(u16, Value, usize))| {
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
    let endpoint = Endpoint::new("db");
    azure.on("GET", "operations/*").answer(403, forbidden());
    azure.on("PUT|DELETE", "privateEndpoints/*").fail_operation(refusal());
    let mut tf = azure.workspace();

    tf.declare([&endpoint]).try_apply().assert_error(&["create", "Failed"]);
    assert!(tf.is_tainted(&endpoint.address()));
    tf.try_destroy().assert_error(&["delete", "Failed"]);
    assert!(tf.has(&endpoint.address()));
}

#[test]
fn a_new_endpoint_that_is_briefly_404_or_403_is_waited_for() {
    let azure = Simulator::start();
    let endpoints = independent(&azure, ["missing", "forbidden"]);
    let answers = [(404, arm_error("ResourceNotFound", "Not here yet.")), (403, forbidden())];
    let lag = |(endpoint, (status, body)): (&Endpoint, (u16, Value))| {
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
    let throttle = |endpoint: &Endpoint, seconds| {
        let on = azure.on("PUT", &endpoint.id(it)).times(1).header("retry-after", seconds);
        on.answer(429, arm_error("TooManyRequests", "Slow down."))
    };
    throttle(&throttled, "600");
    let mut tf = azure.workspace();

    let run = tf.declare([&throttled, &running].map(|endpoint| endpoint.timeout("create", BRIEF))).try_apply();
    run.assert_error_on(&throttled.address(), &["timed out", "TooManyRequests"]);
    run.assert_error_on(&running.address(), &["timed out"]);
    run.writes.assert_are(&["PUT privateEndpoints/*"; 2]);
    run.requests.matching("GET", "operations/*").assert_none();

    azure.behave(|it| (it.polls, it.retry_after) = (0, Some(1)));
    throttle(&brief, "1");
    azure.workspace().declare([&brief]).apply().writes.assert_are(&["PUT privateEndpoints/*"; 2]);
}

#[test]
fn a_list_is_read_past_an_empty_page() {
    let azure = Simulator::start_with(|it| (it.empty_first_page, it.page_size) = (true, 1));
    let endpoint = Endpoint::new("db").in_dns("dns");
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply();

    let pages = tf.assert_settled().requests.matching("GET", "privateDnsZoneGroups");
    assert_eq!(pages.iter().map(|page| page.parameter("$skiptoken")).collect::<Vec<_>>(), [None, Some("0==".into())]);
}

/// A second server, which the workspace trusts, so that only the provider's own check keeps requests from it.
fn trusted_bystander(azure: &Simulator, tf: &mut Workspace) -> Simulator {
    let bystander = Simulator::start_empty();
    let authorities = [azure, &bystander].map(|server| fs::read_to_string(server.ca_file()).unwrap());
    let bundle = tf.file("authorities.pem", &authorities.concat()).path("authorities.pem");
    tf.env("SSL_CERT_FILE", bundle);
    bystander
}

#[test]
fn a_link_to_another_server_is_not_followed() {
    let azure = Simulator::start();
    let (mut tf, endpoint) = (azure.workspace(), Endpoint::new("db").in_dns("dns"));
    let bystander = trusted_bystander(&azure, &mut tf);
    let link = format!("https://{}/subscriptions/s/next?api-version=1", bystander.host());

    let writes = azure.on("PUT|DELETE", "*").header("azure-asyncoperation", &link).header("location", &link).amend();
    tf.declare([&endpoint]).apply();
    assert_succeeded(&azure, &endpoint.id(azure.prerequisites()));

    azure.on("GET", "privateDnsZoneGroups").times(1).answer(200, json!({"value": [], "nextLink": link}));
    tf.assert_settled().assert_warning(&["DNS zone group", "another host"]);
    azure.on("GET", "privateEndpoints/*").times(1).header("location", &link).answer(307, Value::Null);
    tf.try_plan().assert_error(&["307"]);

    tf.destroy();
    assert_eq!(writes.hits(), 4);
    bystander.requests().assert_none();
}

#[test]
fn the_log_shows_requests_and_retries_and_no_secret() {
    let azure = Simulator::start();
    azure.on("PUT", "privateEndpoints/*").times(1).answer(409, arm_error("AnotherOperationInProgress", "Busy."));
    let mut tf = azure.workspace();
    tf.unset_env("TF_LOG_PROVIDER").env("TF_LOG", "TRACE");
    let run = tf.declare([Endpoint::new("db")]).apply_leaving_a_diff();

    for shown in ["ARM PUT /subscriptions/", "-> 409", "AnotherOperationInProgress", "-> 201"] {
        assert!(run.log.contains(shown), "the log lacks {shown:?}");
    }
    let poll = &run.requests.matching("GET", "operations/*")[0];
    let token = poll.header("authorization").unwrap().trim_start_matches("Bearer ");
    for secret in [CLIENT_SECRET, token, &poll.parameter("s").unwrap()] {
        assert!(![&run.log, &run.stdout, &run.stderr].iter().any(|text| text.contains(secret)), "{secret} is shown");
    }
}
