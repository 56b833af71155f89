//! Searches for faults that no named test foresees.

mod histories;
mod properties;
mod sweep;
