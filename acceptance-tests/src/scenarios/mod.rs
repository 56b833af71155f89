//! Portable scenarios: they inject no faults, so they run against the simulator and a real subscription alike.
//!
//! To add one, write `pub fn name(cx: &Context)` in a topic's module and list it in that module's `scenarios!`. In a
//! sandbox they share one resource group, so each gives its objects names of its own, ending in `var.suffix`.

use crate::Context;

/// What a scenario costs against real Azure. All but `Cheap` are opt-in there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    /// Minutes and cents.
    Cheap,
    /// Premium namespaces, which are billed by the hour.
    Premium,
    /// Two Premium caches with geo-replication.
    Redis,
    /// API Management, where one operation can take an hour.
    Apim,
}

#[derive(Clone, Copy)]
pub struct Scenario {
    /// `topic::function`
    pub name: &'static str,
    pub cost: Cost,
    pub run: fn(&Context),
}

/// Lists a module's scenarios as `function: Cost`, and makes each a test against a fresh simulator.
macro_rules! scenarios {
    ($($name:ident: $cost:ident),* $(,)?) => {
        pub fn all() -> Vec<$crate::scenarios::Scenario> {
            vec![$($crate::scenarios::Scenario {
                name: concat!(module_path!(), "::", stringify!($name))
                    .trim_start_matches("acceptance_tests::scenarios::"),
                cost: $crate::scenarios::Cost::$cost,
                run: $name,
            }),*]
        }

        #[cfg(test)]
        mod simulated {
            $(#[test]
            fn $name() {
                super::$name(&$crate::Context::simulated(&$crate::Simulator::start()));
            })*
        }
    };
}

mod adoption;
pub mod api_management;
mod companions;
mod examples;
pub mod namespaces;
mod private_endpoint;
mod tags;
pub mod traffic_manager;

pub use adoption::assert_printed_imports_work;

/// The registry: one entry for each topic.
pub fn all() -> Vec<Scenario> {
    [
        adoption::all(),
        api_management::all(),
        companions::all(),
        examples::all(),
        namespaces::all(),
        private_endpoint::all(),
        tags::all(),
        traffic_manager::all(),
    ]
    .concat()
}
