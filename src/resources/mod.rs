//! The resources and data sources. Each folder has a declaration and, where that is not enough, an extension.

mod api_management;
mod common;
mod identity;
mod namespace;
mod private_endpoint;
mod slice;
mod traffic_manager;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use self::private_endpoint::association;
use crate::engine::{Extensions, Lifecycle, Task, Writer};
use crate::schema::{DataSource, Resource};
use crate::value::Value;

/// Each type is served under both names. With the second, `provider = azfix` alone switches an existing resource.
pub const PREFIXES: [&str; 2] = ["azfix_", "azurerm_"];

pub fn all() -> &'static [Resource] {
    static ALL: LazyLock<[Resource; 12]> = LazyLock::new(|| {
        [
            private_endpoint::resource(),
            traffic_manager::profile::resource(),
            traffic_manager::endpoint::azure(),
            traffic_manager::endpoint::external(),
            traffic_manager::endpoint::nested(),
            namespace::event_hubs::resource(),
            namespace::service_bus::resource(),
            api_management::resource(),
            association::resource(),
            namespace::customer_managed_key::event_hubs(),
            namespace::customer_managed_key::service_bus(),
            api_management::custom_domain::resource(),
        ]
    });
    &*ALL
}

/// A fresh set for one configured provider, whose provider block is `block`.
pub(crate) fn extensions(block: &Value) -> Extensions {
    let priorities = traffic_manager::Priorities::new(block["allow_traffic_manager_exchange"].is_true());
    let endpoint = Arc::new(traffic_manager::Endpoint(priorities));
    let profile = traffic_manager::Profile { allows_put: block["allow_traffic_manager_put"].is_true() };
    let feature = |name: &str| block["features"][0]["api_management"][0][name].as_bool().unwrap_or(true);
    let service = api_management::ApiManagement {
        recovers_soft_deleted: feature("recover_soft_deleted"),
        purges_on_destroy: feature("purge_soft_delete_on_destroy"),
    };

    let mut extensions = Extensions { writers: HashMap::new(), lifecycles: HashMap::new(), task };
    add(&mut extensions, "private_endpoint", Arc::new(private_endpoint::PrivateEndpoint::default()));
    add(&mut extensions, "traffic_manager_profile", Arc::new(profile));
    add(&mut extensions, "traffic_manager_azure_endpoint", endpoint.clone());
    add(&mut extensions, "traffic_manager_external_endpoint", endpoint.clone());
    add(&mut extensions, "traffic_manager_nested_endpoint", endpoint);
    add(&mut extensions, "eventhub_namespace", Arc::new(namespace::EventHubs));
    add(&mut extensions, "servicebus_namespace", Arc::new(namespace::ServiceBus));
    add(&mut extensions, "api_management", Arc::new(service));
    for resource in all() {
        let Some(slice) = resource.slice() else { continue };
        let lifecycle: Arc<dyn Lifecycle> = match resource.name {
            association::NAME => Arc::new(association::Association(slice)),
            _ => Arc::new(slice),
        };
        extensions.lifecycles.insert(resource.name, lifecycle);
    }
    extensions
}

fn add(extensions: &mut Extensions, name: &'static str, extension: Arc<impl Writer + Lifecycle + 'static>) {
    debug_assert!(all().iter().any(|resource| resource.name == name));
    extensions.writers.insert(name, extension.clone());
    extensions.lifecycles.insert(name, extension);
}

fn task(name: &str) -> Box<dyn Task> {
    if name == private_endpoint::WAIT { Box::new(private_endpoint::AwaitZoneGroup) } else { api_management::task(name) }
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
