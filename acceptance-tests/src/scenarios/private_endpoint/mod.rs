//! Private endpoints.

mod arguments;
mod refusals;
mod zone_group;

pub fn all() -> Vec<super::Scenario> {
    [arguments::all(), refusals::all(), zone_group::all()].concat()
}
