//! Nothing is lost under any single fault: each request of each change to each resource meets each fault in turn.
//!
//! The judge is the same change without the fault. In the end, Azure and state must hold what they hold then.

mod changes;
mod excuses;
mod explained;
mod faults;
mod private_endpoint;
mod request_lines;
mod trial;

use std::panic::{AssertUnwindSafe, catch_unwind};

use self::trial::Trial;
use crate::rig::paused;

fn sweep(kind: &str) {
    let (mut requests, mut runs, mut failures) = (0, 0, Vec::new());
    let (changes, faults) = (changes::of(kind), faults::of(kind));
    for change in &changes {
        let clean = paused(Trial::new(kind, change).without_fault());
        for (position, request) in clean.requests.iter().enumerate() {
            for fault in faults.iter().filter(|fault| request.can_meet(fault)) {
                let run = || paused(Trial::new(kind, change).with_fault(&clean, position, fault));
                if catch_unwind(AssertUnwindSafe(run)).is_err() {
                    let run = format!("{}: {} at request {} ({})", change.name, fault.name, position + 1, request.line);
                    eprintln!("That was the {run}\n");
                    failures.push(run);
                }
                runs += 1;
            }
        }
        requests += clean.requests.len();
    }
    assert!(failures.is_empty(), "{} of {runs} runs went wrong: {failures:#?}", failures.len());
    let row = format!("| `{kind}` | {} | {requests} | {runs} |", changes.len());
    assert!(include_str!("../../../../docs/testing.md").contains(&row), "docs/testing.md needs the row\n{row}");
}

crate::cases::test_each_resource!(sweep);
crate::cases::test_each_slice!(sweep);
