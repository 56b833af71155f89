//! `terraform-provider-azfix exec`, in front of the real azurerm. Only `wrapper` does without it.

mod azurerm_5;
mod commands;
mod companions;
mod differential;
mod explain;
mod forwarded;
mod idle;
mod launchers;
mod processes;
mod provider_block;
mod resources;
mod support;
mod turns;
mod way_back;
mod wrapper;
