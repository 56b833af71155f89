//! Private endpoints under each thing that Azure may do.

mod arguments;
mod busy;
mod drift;
mod reads;
mod tags;
mod zone_group;
