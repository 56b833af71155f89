//! Whole histories, each drawn from a seed: resources, settings, edits, drift, policies, lag, faults and stops.
//! docs/testing.md says how to run more of them, and how to replay one.

mod catalog;
mod configuration;
mod doctored;
mod faults;
mod history;
mod invariants;
mod kind;
mod play;
mod runner;
mod slices;
mod terraform;
mod truth;
mod wire;
mod world;

use fastrand::Rng;

fn chance(rng: &mut Rng, percent: u8) -> bool {
    rng.u8(..100) < percent
}

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}
