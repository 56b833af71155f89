//! The plugin protocol as bytes. A forwarded message is never decoded with `proto/`, which would drop the fields that
//! it does not declare.
//!
//! The front speaks protocol 5 on both sides, as azurerm does. Every field in `proto/` has the same number in 5 and 6.

pub(super) mod grpc;
pub(super) mod methods;
pub(super) mod protobuf;
