//! Each fault of the sweep strikes the first write of a create, of an update and of a delete, of one resource in turn.

use acceptance_tests::Workspace;
use azfix::value::Json;

use super::for_each_resource;
use crate::cases::{Case, KINDS};
use crate::sweep::faults::{FAULTS, Fault, Outlook, Strikes};

/// Resources whose writes begin an operation that can be polled.
const POLLED: [&str; 2] = ["private_endpoint", "api_management"];

fn check(case: &Case, tf: &mut Workspace, fault: &Fault) {
    for (method, config) in [("PUT", case.first.clone()), ("PUT|PATCH", case.second()), ("DELETE", Json::Null)] {
        let on = case.azure.on(method, &case.id());
        let injected = (fault.inject)(if fault.strikes == Strikes::Once { on.times(1) } else { on.times(2) });
        let run = case.declare(tf, &config).try_apply();
        assert!(injected.hits() > 0, "{} did not strike: {run}", fault.name);
        injected.release();
        match fault.outlook {
            Outlook::Transient(_) => drop(run.assert_success()),
            Outlook::Final(code) => {
                run.assert_error(&[&case.id(), code]);
                assert_eq!(tf.has(&case.address()), case.azure.find(&case.id()).is_some(), "{}: {run}", fault.name);
                tf.apply_leaving_a_diff();
            }
        }
        tf.assert_settled();
        assert_eq!(case.azure.find(&case.id()).is_some(), !config.is_null(), "{}", fault.name);
    }
}

#[test]
fn each_fault_of_the_sweep_ends_as_it_does_there() {
    let (late, early): (Vec<&Fault>, _) =
        FAULTS.iter().partition(|fault| matches!(fault.strikes, Strikes::Operation | Strikes::PolledOperation));
    let (late, early): (&[&Fault], &[&Fault]) = (&late, &early);
    for_each_resource(|position, case| {
        let polled = POLLED.iter().position(|&kind| kind == case.resource.name);
        let of_operations = polled.into_iter().flat_map(|first| late.iter().skip(first).step_by(POLLED.len()));
        let mut tf = case.azure.workspace();
        early
            .iter()
            .skip(position)
            .step_by(KINDS.len())
            .chain(of_operations)
            .for_each(|fault| check(&case, &mut tf, fault));
    });
}
