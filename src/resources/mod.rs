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

use crate::engine::{Extensions, Lifecycle, Task, Writer};
use crate::schema::{DataSource, Resource};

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
            private_endpoint::association::resource(),
            namespace::customer_managed_key::event_hubs(),
            namespace::customer_managed_key::service_bus(),
            api_management::custom_domain::resource(),
        ]
    });
    &*ALL
}

/// What the provider block says about single resources.
pub(crate) struct Features {
    pub allow_traffic_manager_put: bool,
    pub allow_traffic_manager_exchange: bool,
    pub recover_soft_deleted: bool,
    pub purge_soft_delete_on_destroy: bool,
}

/// A fresh set for one configured provider.
pub(crate) fn extensions(features: &Features) -> Extensions {
    let endpoint = Arc::new(traffic_manager::Endpoint::new(features.allow_traffic_manager_exchange));
    let profile = Arc::new(traffic_manager::Profile { allows_put: features.allow_traffic_manager_put });
    let service = Arc::new(api_management::ApiManagement {
        recovers_soft_deleted: features.recover_soft_deleted,
        purges_on_destroy: features.purge_soft_delete_on_destroy,
    });
    let (private_endpoint, hubs) =
        (Arc::new(private_endpoint::PrivateEndpoint::default()), Arc::new(namespace::EventHubs));
    let key = Arc::new(namespace::customer_managed_key::LIFECYCLE);
    let both = [
        both("private_endpoint", private_endpoint),
        both("traffic_manager_profile", profile),
        both("traffic_manager_azure_endpoint", endpoint.clone()),
        both("traffic_manager_external_endpoint", endpoint.clone()),
        both("traffic_manager_nested_endpoint", endpoint),
        both("eventhub_namespace", hubs),
        both("api_management", service),
    ];
    let (writers, mut lifecycles): (HashMap<_, _>, HashMap<_, _>) = both.into_iter().unzip();
    let slices: [Named<dyn Lifecycle>; _] = [
        (
            "private_endpoint_application_security_group_association",
            Arc::new(private_endpoint::association::Association),
        ),
        ("eventhub_namespace_customer_managed_key", key.clone()),
        ("servicebus_namespace_customer_managed_key", key),
        ("api_management_custom_domain", Arc::new(api_management::custom_domain::LIFECYCLE)),
    ];
    lifecycles.extend(slices);
    debug_assert!(lifecycles.keys().all(|name| all().iter().any(|resource| resource.name == *name)));
    Extensions { writers, lifecycles, task }
}

type Named<T> = (&'static str, Arc<T>);

fn both(name: &'static str, it: Arc<impl Writer + Lifecycle + 'static>) -> (Named<dyn Writer>, Named<dyn Lifecycle>) {
    ((name, it.clone()), (name, it))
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
