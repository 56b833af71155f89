//! The requests of each change without a fault, in order. A change to the engine that moves one shows here.

use std::fmt::Write;

use super::changes;
use super::trial::Trial;
use crate::cases::every_kind;
use crate::rig::paused;

const FILE: &str = "acceptance-tests/fixtures/requests.txt";

#[test]
fn each_change_sends_the_recorded_requests() {
    let mut lines = String::new();
    for kind in every_kind() {
        for change in changes::of(kind) {
            writeln!(lines, "{kind}: {}", change.name).unwrap();
            for request in paused(Trial::new(kind, &change).without_fault()).requests {
                let (_, path) = request.pattern.rsplit_once("/providers/").unwrap_or_default();
                writeln!(lines, "  {}", [&request.method, path, &request.members].join(" ").trim_end()).unwrap();
            }
        }
    }
    let file = acceptance_tests::harness::tools::repository().join(FILE);
    if std::env::var_os("UPDATE_REQUESTS").is_some() {
        std::fs::write(&file, &lines).unwrap();
    }
    let is_same = std::fs::read_to_string(file).unwrap() == lines;
    assert!(is_same, "the requests have changed: run this with UPDATE_REQUESTS=1, and read the diff of {FILE}");
}
