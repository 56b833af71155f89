//! The types that azfix serves, under azurerm's schema.

mod advice;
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

pub(super) use calls::call;
pub(super) use lazy_provider::LazyProvider;
pub(super) use types::{Kind, ServedTypes, check_exceptions};
pub(super) use validation::validate;
