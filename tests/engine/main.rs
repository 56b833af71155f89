//! The engine in this process, on a paused clock: waits take no time, so thousands of applies take about a minute.

#[path = "../declarations/candidates.rs"]
mod candidates;
mod cases;
mod etags;
mod facts;
#[path = "../declarations/generated.rs"]
mod generated;
mod harm;
mod histories;
mod interruption;
mod limits;
mod properties;
mod reads;
mod recordings;
mod refresh_by_lists;
mod rig;
mod secrets;
mod stale;
mod sweep;
mod text;
mod together;
mod waits;
