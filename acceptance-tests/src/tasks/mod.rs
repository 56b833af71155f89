//! What the cargo aliases run.

pub mod demo;
pub mod peers;
pub mod release_files;
pub mod sandbox;
pub mod standalone;
pub mod state_sample;

use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

/// A named check, which panics if the outcome is wrong and otherwise gives the text to print.
pub type Check = (&'static str, fn() -> String);

/// Prints a task's error as the one sentence that it is.
pub fn exit_code(outcome: anyhow::Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Runs the checks whose name contains `filter`, `width` at a time, and prints each one's text as it ends.
pub fn run_checks(checks: &[Check], filter: &str, width: usize) -> ExitCode {
    let chosen: Vec<_> = checks.iter().filter(|(name, _)| name.contains(filter)).collect();
    if chosen.is_empty() {
        let names: Vec<_> = checks.iter().map(|(name, _)| *name).collect();
        eprintln!("No name contains {filter:?}. The names are: {}.", names.join(", "));
        return ExitCode::FAILURE;
    }
    let queue = Mutex::new(chosen.iter());
    let next = || queue.lock().ok()?.next();
    let passed: usize = std::thread::scope(|scope| {
        let work = || std::iter::from_fn(next).filter(|check| run_check(check)).count();
        let workers: Vec<_> = (0..width).map(|_| scope.spawn(work)).collect();
        workers.into_iter().filter_map(|worker| worker.join().ok()).sum()
    });
    println!("{passed} of {} came out as expected, against the simulator.", chosen.len());
    if passed == chosen.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run_check((name, check): &Check) -> bool {
    let start = Instant::now();
    let outcome = std::panic::catch_unwind(check);
    let text = outcome.as_deref().unwrap_or("FAILED: see the message above.");
    println!("== {name} ({} s)\n{}\n", start.elapsed().as_secs(), text.trim_end());
    outcome.is_ok()
}
