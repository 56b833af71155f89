//! What API Management adds to the engine: soft delete, and the tasks after a create.

use super::{access, samples, soft_delete, stored_switches};
use crate::arm::{self, Class, Request, Rule};
use crate::engine::{Context, Failure, Fallible, Lifecycle, Step, Task, Writer, object};
use crate::explain::ID;
use crate::mapping::Edit;
use crate::resources::identity;
use crate::schema::Update;
use crate::value::{Json, Value};

const ERROR_RULES: &[Rule] = &[Rule::new("ServiceAlreadyExistsInSoftDeletedState", Class::Final).advice(
    "azfix restores such a service unless its look for it gets AuthorizationFailed or it lies in another region. \
     Grant `Microsoft.ApiManagement/locations/deletedservices/read` on the subscription, or check `location`.",
)];

pub(crate) struct ApiManagement {
    pub recovers_soft_deleted: bool,
    pub purges_on_destroy: bool,
}

/// Version 0.2 had a name for each sample, such as `products/starter`.
pub(crate) fn task(name: &str) -> Box<dyn Task> {
    match stored_switches::Step::parse(name) {
        Some(switches) => Box::new(switches),
        None => Box::new(samples::DeleteSamples),
    }
}

impl Writer for ApiManagement {
    fn error_rules(&self, _: &Value) -> &'static [Rule] {
        ERROR_RULES
    }

    fn amend(&self, refused: &Request, _: &Json, error: &arm::Error) -> Option<(&'static str, Request)> {
        identity::without_removals(refused, error)
    }
}

#[async_trait::async_trait]
impl Lifecycle for ApiManagement {
    fn preview(&self, step: &Step<'_>, edit: &Edit<'_>, mut lines: Vec<String>) -> Vec<String> {
        if matches!(step, Step::Create) && access::closes_after_create(&edit.planned) {
            let purge = if self.purges_on_destroy { ", and its purge" } else { "" };
            lines.push(format!("If a later step fails while the new service is still open: DELETE {ID}{purge}"));
        }
        match step {
            Step::Create if self.recovers_soft_deleted => lines.push(format!(
                "If a soft-deleted service has the name, in place of all else: PUT {ID} with restore, and an update"
            )),
            Step::Delete if self.purges_on_destroy => lines.extend(soft_delete::preview_of_purge(&edit.prior)),
            _ => {}
        }
        lines
    }

    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        match soft_delete::holds_name(cx).await? {
            false => {
                object::create(cx, &object::create_body(cx, edit)).await?;
                if access::closes_after_create(cx.planned) {
                    cx.undo_on_failure(access::DeleteIfOpen { purges: self.purges_on_destroy });
                }
                Ok(())
            }
            true if self.recovers_soft_deleted => soft_delete::restore(cx, edit).await,
            true => Err(soft_delete::name_is_held(cx)),
        }
    }

    fn remedy(&self, _: &Edit<'_>, failure: Failure) -> Fallible<Update> {
        let advice = "Once it is imported, a replacement gets the same service back unless it is purged. Allow that with \
                      `purge_soft_delete_on_destroy` and the right to purge, or choose another name.";
        Err(if matches!(failure, Failure::CannotChange(_)) { failure.advised(advice) } else { failure })
    }

    async fn delete(&self, cx: &Context<'_>) -> Fallible {
        object::delete(cx).await?;
        if self.purges_on_destroy { soft_delete::purge(cx).await } else { Ok(()) }
    }

    fn failed_delete_advice(&self) -> Option<&'static str> {
        let advice = "If the service is gone, it is left soft-deleted and not purged, and a create of that name restores \
                      it with its content. Purge it in Azure first, unless you want that.";
        self.purges_on_destroy.then_some(advice)
    }
}
