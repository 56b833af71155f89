//! Private endpoints under each thing that Azure may do.

mod arguments;
mod busy;
mod drift;
mod every_request;
mod reads;
mod tags;
mod zone_group;
