//! Public access. Azure creates no service without it, so a v2 service is created open and then closed.

use super::{soft_delete, tier};
use crate::engine::{Context, Failure, Fallible, Undo, object};
use crate::schema::{Change, Field, bool, lens};
use crate::value::{Diagnostic, Diagnostics, Value};

const ARGUMENT: &str = "public_network_access_enabled";
const PATH: &str = "properties/publicNetworkAccess";

pub(super) fn field() -> Field {
    bool(ARGUMENT, "Whether the gateway can be reached from the internet. A v2 service is created open, then closed.")
        .default(true)
        .at(lens::enabled(PATH))
        .secure_when(false)
}

fn is_closed(service: &Value) -> bool {
    service[ARGUMENT].as_bool() == Some(false)
}

/// The other tiers close only once they have a private endpoint. Their create is left to fail with nothing made.
pub(super) fn closes_after_create(planned: &Value) -> bool {
    is_closed(planned) && tier::is_v2(planned)
}

pub(super) fn open_at_first(planned: &Value) -> Value {
    let mut first = planned.clone();
    if closes_after_create(planned) {
        first.set(ARGUMENT, true);
    }
    first
}

/// Deletes a new service that is open to the internet against its configuration. It has no content yet.
pub(super) struct DeleteIfOpen {
    pub purges: bool,
}

#[async_trait::async_trait]
impl Undo for DeleteIfOpen {
    fn what(&self) -> String {
        "shut the new service, which was still open, by deleting it".into()
    }

    async fn run(&self, cx: &Context<'_>, _: &Failure) -> Fallible<bool> {
        let is_closed = |service| lens::text(&service, PATH).eq_ignore_ascii_case("Disabled");
        // A stop asks for a quick end, and leaves the closing pending.
        if cx.is_stopped() || cx.find(&cx.get()).await.ok().flatten().is_some_and(is_closed) {
            return Ok(false);
        }
        object::delete(cx).await?;
        if self.purges {
            soft_delete::purge(cx).await?;
        }
        Ok(true)
    }
}

pub(super) fn check_plan(service: &Change, diagnostics: &mut Diagnostics) {
    if !service.prior.is_null() || !is_closed(service.planned) {
        return;
    }
    if closes_after_create(service.planned) {
        let detail = format!(
            "`{ARGUMENT}` is false, and Azure creates no service that way. This apply creates it with public access \
             and then closes it. If Azure refuses that, azfix deletes the service again, and the apply fails."
        );
        diagnostics.push(Diagnostic::warning("The new service is briefly open", detail).at(ARGUMENT));
    } else {
        let problem = "is false on a new service. If Azure refuses that, create the service with public access, add a \
                       private endpoint, and turn public access off in a later apply.";
        diagnostics.warn(ARGUMENT, problem);
    }
}
