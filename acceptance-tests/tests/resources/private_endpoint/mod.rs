//! Private endpoints and their associations.

mod arguments;
mod associations;
mod busy;
mod reads;
mod tags;
mod zone_groups;
