//! The types that azfix serves, under azurerm's schema.

mod azurerms_plan;
mod calls;
mod computed;
mod lazy_provider;
mod lifecycle;
mod private;
mod reshape;
#[cfg(test)]
mod tests;
mod types;
mod validation;

pub(super) use azurerms_plan::AzurermsPlan;
pub(super) use lazy_provider::LazyProvider;
pub use types::Served;
pub(super) use types::{Kind, ServedTypes};
pub(super) use validation::validate;
