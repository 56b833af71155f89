//! Traffic Manager profiles and endpoints.

mod arguments;
mod priorities;
