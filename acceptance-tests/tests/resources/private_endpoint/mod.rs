//! Private endpoints and their associations.

mod arguments;
mod associations;
mod zone_groups;
