//! What azfix adds to the resource types that azurerm serves. azurerm still makes every change but a tag edit, and
//! wherever a step of azfix's own cannot be done, azurerm's answer stands.
//!
//! [`table`] says what each type may get, and [`write`] is the path of one create, update or delete.

mod answer;
mod explanation;
mod ignored_tags;
mod orphans;
mod row;
mod state;
mod table;
mod tag_edit;
mod turns;
mod write;

use std::sync::Arc;

pub use row::{Family, Fix, Row, fixes};
pub use table::{FAMILIES, OTHER_TAGS};
use tokio_util::sync::CancellationToken;
pub(super) use turns::Turns;

use super::azurerm::{Child, Schema};
use super::served::LazyProvider;

/// One call about a forwarded resource.
pub(super) struct Forwarded<'a> {
    pub type_name: &'a str,
    /// False for a type that `--except` or `--only` leaves to azurerm.
    pub is_chosen: bool,
    pub azurerm: Arc<Child>,
    pub schema: &'a Schema,
    pub azfix: &'a LazyProvider,
    pub turns: &'a Turns,
    pub stop: &'a CancellationToken,
}

impl Forwarded<'_> {
    fn gets(&self, fix: Fix) -> bool {
        self.is_chosen && fixes(self.type_name).contains(&fix)
    }
}
