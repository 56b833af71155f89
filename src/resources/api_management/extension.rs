//! What API Management adds to the lifecycle: soft delete and the steps after a create.

use super::{access, samples, soft_delete, stored_switches};
use crate::arm::{Class, Completion, Rule};
use crate::engine::{Context, Extension, Fallible, default};
use crate::mapping::{Edit, Write};
use crate::resources::identity;
use crate::value::{Json, Value};

const ERROR_RULES: &[Rule] = &[Rule::new("ServiceAlreadyExistsInSoftDeletedState", Class::Final).advice(
    "azfix restores such a service unless its look for it gets AuthorizationFailed or it lies in another region. \
     Grant `Microsoft.ApiManagement/locations/deletedservices/read` on the subscription, or check `location`.",
)];

pub(crate) struct ApiManagement {
    pub recovers_soft_deleted: bool,
    pub purges_on_destroy: bool,
}

#[async_trait::async_trait]
impl Extension for ApiManagement {
    fn error_rules(&self, _: &Value) -> &'static [Rule] {
        ERROR_RULES
    }

    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        match soft_delete::holds_name(cx).await? {
            false => {
                default::create(cx, edit).await?;
                if access::closes_after_create(cx.planned) {
                    cx.undo_on_failure(access::DeleteIfOpen { purges: self.purges_on_destroy });
                }
                Ok(())
            }
            true if self.recovers_soft_deleted => soft_delete::restore(cx, edit).await,
            true => Err(soft_delete::name_is_held(cx)),
        }
    }

    fn restored_mismatch_advice(&self) -> &'static str {
        "Once it is imported, a replacement gets the same one back unless it is purged: allow that with \
         `purge_soft_delete_on_destroy` and the right to purge, or choose another name."
    }

    fn create_steps(&self, _: &Value) -> Vec<String> {
        vec![samples::STEP.to_owned()]
    }

    async fn take_step(&self, cx: &Context<'_>, step: &str) -> Fallible {
        match stored_switches::Step::parse(step) {
            Some(switches) => switches.take(cx).await?,
            None => samples::delete_or_warn(cx).await,
        }
        Ok(())
    }

    fn describe_step(&self, step: &str) -> String {
        match stored_switches::Step::parse(step) {
            Some(_) => "put back any entries of `customProperties` that an update has reset".into(),
            None => "leave any sample API and products that the create did not delete".into(),
        }
    }

    async fn send(&self, cx: &Context<'_>, write: Write, before: &Json) -> Fallible<Completion> {
        identity::send(cx, write, before).await
    }

    async fn delete(&self, cx: &Context<'_>) -> Fallible {
        default::delete(cx).await?;
        if self.purges_on_destroy { soft_delete::purge(cx).await } else { Ok(()) }
    }

    fn failed_delete_advice(&self) -> Option<&'static str> {
        let advice = "If the service is gone, it is left soft-deleted and not purged, and a create of that name restores \
                      it with its content. Purge it in Azure first, unless you want that.";
        self.purges_on_destroy.then_some(advice)
    }
}
