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

pub use calls::call;
pub use lazy_provider::LazyProvider;
pub use types::{Kind, ServedTypes, check_exceptions};
pub use validation::validate;
