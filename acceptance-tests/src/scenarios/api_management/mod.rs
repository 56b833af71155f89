//! API Management.

mod addresses;
mod arguments;
mod portal;
mod refusals;
mod switches;

use crate::harness::Change;

pub fn all() -> Vec<super::Scenario> {
    [addresses::all(), arguments::all(), portal::all(), refusals::all(), switches::all()].concat()
}

/// What the keys of `customProperties` begin with.
pub const GATEWAY: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway";

/// The regions whose two lists of addresses are unknown: `primary`, or the position of an additional location.
/// Asserts that no region has only one of them unknown.
#[track_caller]
pub fn moving_regions(change: &Change) -> Vec<String> {
    let additional = 0..change.after["additional_location"].as_array().map_or(0, Vec::len);
    let additional = additional.map(|n| (n.to_string(), format!("additional_location.{n}.")));
    let mut moving = Vec::new();
    for (region, prefix) in std::iter::once(("primary".to_owned(), String::new())).chain(additional) {
        let [public, private] =
            ["public", "private"].map(|it| change.is_unknown(&format!("{prefix}{it}_ip_addresses")));
        assert_eq!(public, private, "only one list of addresses is unknown in region {region} of:\n{change}");
        moving.extend(public.then_some(region));
    }
    moving
}
