//! Event Hubs and Service Bus namespaces, and their customer-managed keys.

mod arguments;
mod encryption;
mod firewall;
