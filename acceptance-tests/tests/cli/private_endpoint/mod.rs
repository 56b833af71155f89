//! Private endpoints under each thing that Azure may do.

mod arguments;
mod busy;
mod drift;
mod zone_group;
