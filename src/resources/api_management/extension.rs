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
                let mut body = default::create_body(cx, edit);
                access::open_for_create(cx.planned, &mut body);
                default::create_with(cx, &body).await
            }
            true if self.recovers_soft_deleted => soft_delete::restore(cx, edit).await,
            true => Err(soft_delete::name_is_held(cx)),
        }
    }

    fn restored_mismatch_advice(&self) -> &'static str {
        "Each apply will replace it and get the same one back, unless it is purged: allow that with \
         `purge_soft_delete_on_destroy` and the right to purge, or choose another name."
    }

    fn create_steps(&self, planned: &Value) -> Vec<String> {
        let mut steps = samples::steps();
        if access::closes_after_create(planned) {
            steps.push(access::STEP.to_owned());
        }
        steps
    }

    async fn take_step(&self, cx: &Context<'_>, step: &str) -> Fallible<Vec<String>> {
        match (step, stored_switches::Step::parse(step)) {
            (access::STEP, _) => access::close(cx, self).await?,
            (_, Some(switches)) => switches.take(cx).await?,
            (_, None) => return samples::take_step(cx, step).await,
        }
        Ok(Vec::new())
    }

    fn step_protects(&self, step: &str) -> bool {
        step == access::STEP
    }

    fn describe_step(&self, step: &str) -> String {
        match (step, stored_switches::Step::parse(step)) {
            (access::STEP, _) => "turn public access off".into(),
            (_, Some(_)) => "put back any entries of `customProperties` that an update has reset".into(),
            (_, None) => format!("delete the sample {step}"),
        }
    }

    async fn send(&self, cx: &Context<'_>, write: Write, before: &Json) -> Fallible<Completion> {
        identity::send(cx, write, before).await
    }

    async fn after_delete(&self, cx: &Context<'_>) {
        if self.purges_on_destroy {
            soft_delete::purge(cx).await;
        }
    }

    fn failed_delete_advice(&self) -> Option<&'static str> {
        let advice = "If Azure completes the delete all the same, it is left soft-deleted and not purged.";
        self.purges_on_destroy.then_some(advice)
    }
}
