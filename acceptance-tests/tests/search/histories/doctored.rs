//! Each invariant can fail: a history that keeps it breaks it once its runs are doctored.

use acceptance_tests::Simulator;
use azfix::value::{Json, Value};
use serde_json::json;

use super::invariants::{CONVERGENCE, INVARIANTS};
use super::runner::run_doctored;
use super::slices::object_of;
use super::terraform::{Call, State};
use super::truth::{Truth, drift};
use crate::rig::{Action, Said};

/// Tampers with what an apply has left, before the invariants see it.
pub type Doctor = fn(&Simulator, &mut State, &mut Vec<Call>);

/// In the order of [`INVARIANTS`].
const DOCTORS: [Doctor; INVARIANTS.len()] = [
    |_, state, _| state.iter_mut().for_each(|core| core.state = Value::Null),
    |_, _, calls| calls.iter_mut().for_each(|call| call.is_tainted = true),
    |_, _, calls| {
        calls.iter_mut().filter(|call| call.action == Action::Update).for_each(|it| it.action = Action::Destroy)
    },
    |azure, _, _| change_each(azure, "/namespaces/", "/properties/alternateName", &json!(azure.request_count())),
    |azure, _, calls| {
        on_later_runs(calls, || change_each(azure, "/privateendpoints/", "/privatednszonegroups/first", &Json::Null))
    },
    |azure, _, calls| {
        on_later_runs(calls, || change_each(azure, "/externalendpoints/", "/properties/priority", &json!(77)))
    },
    |azure, _, calls| {
        on_later_runs(calls, || change_each(azure, "|", "/properties/applicationSecurityGroups", &json!([])))
    },
    |_, _, calls| calls.iter_mut().for_each(|call| call.said = Said::default()),
    |azure, _, _| change_each(azure, "/namespaces/", "/properties/minimumTlsVersion", &json!("1.0")),
];

fn change_each(azure: &Simulator, part_of_id: &str, pointer: &str, value: &Json) {
    for id in Truth::of(azure).made().filter(|id| id.contains(part_of_id)) {
        drift(azure, object_of(id), pointer, value);
    }
}

/// What a run is to lose must have been there before it.
fn on_later_runs(calls: &[Call], tamper: impl Fn()) {
    if calls.iter().all(|call| call.action != Action::Create) {
        tamper();
    }
}

#[test]
fn each_invariant_fires_on_a_doctored_history() {
    let never_settles = (CONVERGENCE, DOCTORS[INVARIANTS.len() - 1]);
    for (invariant, doctor) in INVARIANTS.map(|(name, _)| name).into_iter().zip(DOCTORS).chain([never_settles]) {
        let fires = |seed| run_doctored(seed, doctor).violations.iter().any(|it| it.invariant == invariant);
        assert!((0..200).any(fires), "nothing breaks {invariant:?}");
    }
}
