//! Traffic Manager.

mod endpoints;
mod profiles;

use serde_json::Value;

pub fn all() -> Vec<super::Scenario> {
    [profiles::all(), endpoints::all()].concat()
}

/// The names of a profile's endpoints, sorted.
pub fn endpoint_names(profile: &Value) -> Vec<&str> {
    let endpoints = profile["properties"]["endpoints"].as_array().into_iter().flatten();
    let mut names: Vec<_> = endpoints.filter_map(|endpoint| endpoint["name"].as_str()).collect();
    names.sort_unstable();
    names
}
