//! Public access. Azure creates no service without it, so a v2 service is created open and then closed.

use super::tier;
use crate::engine::{Context, Extension, Fallible};
use crate::mapping::Edit;
use crate::schema::{Change, Field, blank, bool, lens};
use crate::value::{Diagnostic, Diagnostics, Json, Value};

/// The create step that closes the service. Steps go by the alphabet, so it comes before the samples.
pub(super) const STEP: &str = "access";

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

pub(super) fn open_for_create(planned: &Value, body: &mut Json) {
    if closes_after_create(planned) {
        lens::put(body, PATH, "Enabled".into());
    }
}

pub(super) async fn close(cx: &Context<'_>, extension: &impl Extension) -> Fallible {
    // The configuration may have stopped asking for it since the create.
    if !is_closed(cx.planned) {
        return Ok(());
    }
    let mut open = blank(&cx.resource.fields);
    open.set("id", cx.id.to_string());
    let mut closed = open.clone();
    closed.set(ARGUMENT, false);
    extension.write_object(cx, &Edit::update(cx.resource, &open, &closed, &Default::default())).await
}

pub(super) fn check_plan(service: &Change, diagnostics: &mut Diagnostics) {
    if !service.prior.is_null() || !is_closed(service.planned) {
        return;
    }
    if closes_after_create(service.planned) {
        let detail = format!(
            "`{ARGUMENT}` is false, and Azure creates no service that way. This apply creates it with public access \
             and then closes it. If Azure refuses that, the apply fails."
        );
        diagnostics.push(Diagnostic::warning("The new service is briefly open", detail).at(ARGUMENT));
    } else {
        let problem = "is false on a new service. If Azure refuses that, create the service with public access, add a \
                       private endpoint, and turn public access off in a later apply.";
        diagnostics.warn(ARGUMENT, problem);
    }
}
