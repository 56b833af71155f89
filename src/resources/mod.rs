//! The resources and data sources: declarations and small pure hooks, with no HTTP.

mod api_management;
mod common;
mod identity;
mod namespace;
mod private_endpoint;
mod traffic_manager;

use std::sync::LazyLock;

use crate::schema::{DataSource, Resource};

/// Each type is served under both names. With the second, `provider = azfix` alone switches an existing resource.
pub const PREFIXES: [&str; 2] = ["azfix_", "azurerm_"];

pub fn all() -> &'static [Resource] {
    static ALL: LazyLock<[Resource; 8]> = LazyLock::new(|| {
        [
            private_endpoint::resource(),
            traffic_manager::profile::resource(),
            traffic_manager::endpoint::azure(),
            traffic_manager::endpoint::external(),
            traffic_manager::endpoint::nested(),
            namespace::event_hubs::resource(),
            namespace::service_bus::resource(),
            api_management::resource(),
        ]
    });
    &*ALL
}

pub fn data_sources() -> &'static [DataSource] {
    static ALL: LazyLock<[DataSource; 6]> = LazyLock::new(|| {
        [
            private_endpoint::data_source(),
            traffic_manager::profile::data_source(),
            traffic_manager::geography::data_source(),
            namespace::event_hubs::data_source(),
            namespace::service_bus::data_source(),
            api_management::data_source(),
        ]
    });
    &*ALL
}

pub fn find(type_name: &str) -> Option<&'static Resource> {
    all().iter().find(|resource| Some(resource.name) == unprefixed(type_name))
}

pub fn find_data_source(type_name: &str) -> Option<&'static DataSource> {
    data_sources().iter().find(|source| Some(source.name) == unprefixed(type_name))
}

fn unprefixed(type_name: &str) -> Option<&str> {
    PREFIXES.iter().find_map(|prefix| type_name.strip_prefix(prefix))
}
