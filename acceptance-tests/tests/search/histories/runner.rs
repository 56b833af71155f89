//! Runs histories on every core, goes on after a failure, and reports the failures by invariant.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

use super::doctored::Doctor;
use super::history::History;
use super::play::{Report, Violation, play};
use crate::rig::paused;

const SEEDS_BY_DEFAULT: Range<u64> = 0..200;
/// Of each invariant's failures, how many are listed.
const LISTED: usize = 30;

/// `SEEDS` is a range such as `0..20000`, or one seed to replay in detail.
#[test]
fn every_history_keeps_the_invariants() {
    let Ok(seeds) = std::env::var("SEEDS") else { return run_all(SEEDS_BY_DEFAULT) };
    let number = |text: &str| text.parse::<u64>().expect("SEEDS must be a number, or a range such as 0..20000");
    match seeds.split_once("..") {
        Some((first, end)) => run_all(number(first)..number(end)),
        None => {
            let report = run(number(&seeds), true);
            println!("{}", report.story);
            assert!(report.violations.is_empty(), "the lines with VIOLATED say what went wrong");
        }
    }
}

#[test]
fn a_seed_replays_exactly() {
    // Azure makes up etags, keys and request IDs at random, and nothing depends on their values.
    let made_up = regex_lite::Regex::new(r#"[0-9a-f-]{36}|"etag":"[^,}]*|etag of \S+ is \S+"#).unwrap();
    for seed in 0..12 {
        let [first, second] = [(); 2].map(|()| made_up.replace_all(&run(seed, true).story, "~").into_owned());
        assert_eq!(first, second, "seed {seed}");
    }
}

fn run(seed: u64, is_detailed: bool) -> Report {
    complete(seed, Report { is_detailed, ..Report::default() })
}

pub fn run_doctored(seed: u64, doctor: Doctor) -> Report {
    complete(seed, Report { doctor: Some(doctor), ..Report::default() })
}

fn complete(seed: u64, mut report: Report) -> Report {
    // The stand-in for Terraform asserts Terraform's rules.
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| paused(play(&History::draw(seed), &mut report)))) {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let detail = text.unwrap_or_default().to_owned();
        report.story += &format!("  VIOLATED: {detail}\n");
        report.violations.push(Violation { invariant: "Terraform's rules are kept, and nothing panics", detail });
    }
    report
}

fn run_all(seeds: Range<u64>) {
    let (count, queue, failed) = (seeds.clone().count(), Mutex::new(seeds), Mutex::new(BTreeMap::new()));
    let excuses = Mutex::new(BTreeMap::<_, usize>::new());
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let report = run(seed, false);
                    report.excuses.iter().for_each(|&it| *excuses.lock().unwrap().entry(it).or_default() += 1);
                    if !report.violations.is_empty() {
                        failed.lock().unwrap().insert(seed, report);
                    }
                }
            });
        }
    });
    let failed = failed.into_inner().unwrap();
    print_by_invariant(&failed);
    for (excuse, histories) in excuses.into_inner().unwrap() {
        println!("{histories} histories used the excuse {excuse:?}.");
    }
    assert!(failed.is_empty(), "{} of {count} histories failed", failed.len());
    println!("{count} histories kept every invariant.");
}

/// A history counts under its first violation, since the later ones often follow from that.
fn print_by_invariant(failed: &BTreeMap<u64, Report>) {
    let mut groups: BTreeMap<&str, Vec<(&u64, &Report)>> = BTreeMap::new();
    for (seed, report) in failed {
        groups.entry(report.violations[0].invariant).or_default().push((seed, report));
    }
    for (invariant, group) in groups {
        println!("\n== {invariant}: broken by {} histories", group.len());
        for (seed, report) in group.iter().take(LISTED) {
            println!("seed {seed}: {}", report.violations[0].detail);
        }
        if let Some((seed, report)) = group.iter().min_by_key(|(_, report)| report.story.len()) {
            println!("\nThe shortest is seed {seed}. To replay it: SEEDS={seed} cargo histories\n{}", report.story);
        }
    }
}
