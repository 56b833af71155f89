//! The plugin protocol as bytes. A forwarded message is never decoded with `proto/`, which would drop the fields that
//! it does not declare.

pub mod grpc;
pub mod methods;
pub mod protobuf;
pub mod renumber;
pub mod untyped;
