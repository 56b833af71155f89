//! The tests that start no CLI. The provider runs in this process, on a paused clock, so its waits take no time.

mod cases;
mod declarations;
mod engine;
mod resources;
mod rig;
mod search;
mod simulator;
