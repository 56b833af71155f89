//! The plugin protocol as bytes. A forwarded message is never decoded with `proto/`, which would drop the fields that
//! it does not declare.

pub(super) mod grpc;
pub(super) mod methods;
pub(super) mod protobuf;
pub(super) mod renumber;
pub(super) mod untyped;
