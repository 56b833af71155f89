//! The log at `TF_LOG=TRACE` shows requests and retries, and neither it nor the output has a secret.

use std::collections::BTreeSet;

use acceptance_tests::declare::{api_management, block, event_hubs, private_endpoint, profile, service_bus};
use acceptance_tests::estate::CERTIFICATE;
use acceptance_tests::simulator::{CLIENT_SECRET, Policy, arm_error};
use acceptance_tests::{Simulator, Workspace};
use serde_json::Value;

/// Each type that has secrets, with every kind that it can have, and an endpoint for its signed polling URLs.
fn configuration(is_edited: bool) -> String {
    let key = format!("validation_key = {:?}", if is_edited { "c2Vjb25kIGtleQ==" } else { "Zmlyc3Qga2V5" });
    let delegation = block("delegation", &["subscriptions_enabled = true", r#"url = "https://example.com/""#, &key]);
    let certificate = format!("certificate = {:?}", CERTIFICATE.pfx);
    let host =
        block("proxy", &[r#"host_name = "api.example.com""#, &certificate, r#"certificate_password = "example""#]);
    let hosts = if is_edited { block("hostname_configuration", &[&host]) } else { String::new() };
    let tls = if is_edited { r#"minimum_tls_version = "1.1""# } else { "" };
    [
        api_management("service").and(delegation).and(hosts).with("tenant_access { enabled = true }"),
        event_hubs("hubs").with(tls),
        service_bus("bus").with(tls),
        private_endpoint("db").message(if is_edited { "Second" } else { "First" }).to_string(),
    ]
    .concat()
}

/// Each member of each object in `json`, at any depth.
fn members(json: &Value) -> Vec<(&str, &Value)> {
    match json {
        Value::Array(items) => items.iter().flat_map(members).collect(),
        Value::Object(object) => {
            let own = object.iter().map(|(name, value)| (name.as_str(), value));
            own.chain(object.values().flat_map(members)).collect()
        }
        _ => Vec::new(),
    }
}

/// The values in state of the attributes that `schema` marks as sensitive.
fn secrets_in_state(tf: &Workspace, schema: &Value) -> Vec<String> {
    let mut sensitive = members(schema);
    sensitive.retain(|(_, attribute)| attribute["sensitive"] == true);
    let state = tf.raw_state();
    let mut held = members(&state);
    held.retain(|(name, _)| sensitive.iter().any(|(other, _)| other == name));
    held.iter().filter_map(|(_, value)| value.as_str()).map(String::from).collect()
}

#[test]
fn the_log_shows_requests_and_retries_and_no_secret() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let schema = tf.run(&["providers", "schema", "-json"]).assert_success().messages().remove(0);
    tf.unset_env("TF_LOG_PROVIDER").env("TF_LOG", "TRACE");
    let mut secrets = BTreeSet::from([CLIENT_SECRET.to_owned(), CERTIFICATE.pfx[..80].to_owned()]);
    let mut shown = String::new();

    for config in [configuration(false), configuration(true), String::new()] {
        let fail_once = |path| azure.on("PUT|PATCH|DELETE", path).times(1);
        let broken = ["service/service-sim", "namespaces/hubs-sim", "namespaces/bus-sim"]
            .map(|path| fail_once(path).answer(500, arm_error("InternalServerError", "No.")));
        fail_once("privateEndpoints/*").answer(409, arm_error("AnotherOperationInProgress", "Busy."));

        let run = tf.config(config).apply_leaving_a_diff();
        assert!(broken.iter().all(|fault| fault.hits() == 1), "{run}");
        for expected in ["[TRACE]", "-> 409", "AnotherOperationInProgress", "Retrying in "] {
            assert!(run.log.contains(expected), "the log lacks {expected:?}");
        }
        shown.extend([run.log, run.stdout, run.stderr]);
        secrets.extend(secrets_in_state(&tf, &schema));
    }
    assert!(shown.contains("ARM PUT /subscriptions/") && shown.contains("-> 201"), "the log lacks the creates");

    // The certificate's password is a word that the configuration has elsewhere too.
    secrets.retain(|secret| !["", "example"].contains(&secret.as_str()));
    assert!(secrets.len() >= 14, "state should hold 4 keys of each namespace and 5 secrets of the service");
    let requests = azure.requests();
    let tokens = requests.iter().filter_map(|request| request.header("authorization")?.strip_prefix("Bearer "));
    let tokens: Vec<_> = tokens.map(String::from).collect();
    let signatures: Vec<_> = requests.iter().filter_map(|request| request.parameter("s")).collect();
    assert!(!tokens.is_empty() && !signatures.is_empty());
    secrets.extend([tokens, signatures].concat());

    secrets.retain(|secret| shown.contains(secret));
    assert!(secrets.is_empty(), "these are shown: {secrets:?}");
}

#[test]
fn a_plan_and_an_apply_show_no_sensitive_tag() {
    let azure = Simulator::start();
    azure.assign("trafficManagerProfiles/*", Policy::set_tag("owner", "policy"));
    let mut tf = azure.workspace();
    tf.declare([profile("site").tags(r#"owner = sensitive(lower("HUNTER2"))"#)]);
    let run = tf.run(&["apply", "-auto-approve", "-no-color"]).assert_success();
    let shown = format!("{}{}", run.stdout, run.stderr);
    assert!(shown.contains("tags_all") && shown.contains("\"owner\"") && !shown.contains("hunter2"), "{shown}");
}
