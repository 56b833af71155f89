//! Event Hubs and Service Bus under each thing that Azure may do.

mod encryption;
mod keys;
mod updates;
mod zone_redundancy;
