//! What holds for one resource, or for the resources of one Azure service.

mod api_management;
mod namespaces;
mod private_endpoint;
mod traffic_manager;
