//! Request N of a create, an update and a delete fails, for every N. Then state and Azure agree, and a second apply
//! converges. The Nth endpoint of one configuration meets the Nth fault, so each phase is one run.

use acceptance_tests::declare::Declared;
use acceptance_tests::simulator::{Injected, On};
use acceptance_tests::{Simulator, Workspace};
use serde_json::json;

use crate::support::{apply_at_once, assert_succeeded, independent, refusal, stored_message};

struct Phase {
    /// More than the phase has requests, which the test checks.
    endpoints: usize,
    before: Option<fn(&Declared) -> Declared>,
    after: Option<fn(&Declared) -> Declared>,
}

fn first(endpoint: &Declared) -> Declared {
    endpoint.message("First").tags(r#"team = "red""#).in_dns("first")
}

fn rewritten(endpoint: &Declared) -> Declared {
    endpoint.message("Second").tags(r#"team = "blue""#).zone_group("second", &["var.other_dns_zone_id"])
}

fn retagged(endpoint: &Declared) -> Declared {
    endpoint.message("First").tags(r#"team = "blue""#).zone_group("first", &["var.other_dns_zone_id"])
}

const PHASES: [Phase; 4] = [
    Phase { endpoints: 13, before: None, after: Some(first) },
    Phase { endpoints: 15, before: Some(first), after: Some(rewritten) },
    Phase { endpoints: 11, before: Some(first), after: Some(retagged) },
    Phase { endpoints: 8, before: Some(first), after: None },
];

#[derive(Clone, Copy, PartialEq)]
enum Outlook {
    /// The apply succeeds all the same.
    Overcome,
    /// It may fail, and state then shows just what Azure has.
    Exact,
    /// Azure cannot be asked what it has, so state can only be sure to hold the endpoint.
    Blind,
}

fn check(outlook: Outlook, inject: fn(On, usize) -> Injected) {
    for phase in PHASES {
        let azure = Simulator::start_with(|it| it.polls = 0);
        let endpoints = independent(&azure, (1..=phase.endpoints).map(|n| format!("n{n}")));
        let declared =
            |shape: Option<fn(&Declared) -> Declared>| endpoints.iter().filter_map(move |it| Some(shape?(it)));
        let mut tf = azure.workspace();
        if phase.before.is_some() {
            apply_at_once(tf.declare(declared(phase.before))).assert_success();
        }

        let on = |endpoint: &Declared| azure.on("*", "*").concerning(&endpoint.id(azure.prerequisites()));
        let faults: Vec<_> = endpoints.iter().zip(1..).map(|(endpoint, n)| inject(on(endpoint), n)).collect();
        let run = apply_at_once(tf.declare(declared(phase.after)));
        assert!(faults[0].hits() > 0 && faults[faults.len() - 1].hits() == 0, "not every request was failed: {run}");
        assert!(run.succeeded() == (outlook == Outlook::Overcome), "{run}");
        assert!(!run.errors.iter().any(|error| error.summary.starts_with("Provider ")), "{run}");
        faults.iter().for_each(Injected::release);
        azure.finish_operations();

        // Terraform keeps the prior state of a resource whose delete fails.
        let is_exact = outlook != Outlook::Blind && phase.after.is_some();
        endpoints.iter().for_each(|endpoint| assert_agreement(&azure, &tf, endpoint, is_exact));
        tf.run(&["apply", "-json", "-auto-approve", "-parallelism=64"]).assert_success();
        tf.assert_settled().assert_no_warnings();
        for endpoint in &endpoints {
            assert_agreement(&azure, &tf, endpoint, true);
            assert_eq!(tf.has(endpoint), phase.after.is_some());
        }
    }
}

#[track_caller]
fn assert_agreement(azure: &Simulator, tf: &Workspace, endpoint: &Declared, is_exact: bool) {
    let (id, address) = (endpoint.id(azure.prerequisites()), endpoint.address());
    let Some(stored) = azure.find(&id) else {
        return assert!(!is_exact || !tf.has(&address), "{address} is in state alone");
    };
    let state = tf.state(&address);
    if is_exact {
        assert_succeeded(azure, &id);
        let group = azure.get(&endpoint.zone_groups(azure.prerequisites()))["value"][0].clone();
        let zone = &group["properties"]["privateDnsZoneConfigs"][0]["properties"]["privateDnsZoneId"];
        let (block, connection) = (&state["private_dns_zone_group"][0], &state["private_service_connection"][0]);
        assert_eq!(
            json!([state["tags"], connection["request_message"], block["name"], block["private_dns_zone_ids"][0]]),
            json!([stored["tags"], stored_message(azure, &id), group["name"], zone]),
            "state (left) and Azure (right) differ on {address}"
        );
    }
}

#[test]
fn one_request_is_refused() {
    check(Outlook::Exact, |on, n| on.nth(n).answer(400, refusal()));
}

#[test]
fn every_request_from_one_on_is_refused() {
    check(Outlook::Blind, |on, n| on.after(n - 1).answer(400, refusal()));
}

#[test]
fn one_request_is_performed_and_its_connection_dropped() {
    check(Outlook::Overcome, |on, n| on.nth(n).drop_connection());
}
