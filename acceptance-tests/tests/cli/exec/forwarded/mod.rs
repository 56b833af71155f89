//! The fixes for the types that azurerm serves. Each topic first shows its fault without `exec`.

mod busy;
mod estate;
mod ignored_tags;
mod orphans;
mod rows;
mod tag_edits;
