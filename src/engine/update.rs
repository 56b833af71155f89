//! Updating a resource with the least write.

use std::collections::BTreeSet;

use super::unfinished::{self, Stage};
use super::{Context, Engine, Failure, Fallible, Outcome, PrivateState, Sent};
use super::{confirm, object, recover, slice, sub_resources, tags};
use crate::arm::ProvisioningState;
use crate::mapping::{self, Edit, Live, Scope};
use crate::plan;
use crate::schema::{Operation, Requirement, Resource, SubResource};
use crate::value::{Diagnostics, Value};

impl Engine {
    pub(crate) async fn update(
        &self,
        resource: &Resource,
        prior: &Value,
        planned: &Value,
        mut private: PrivateState,
    ) -> Result<Outcome, Diagnostics> {
        let cx = Context::on_existing(self, resource, Operation::Update, [prior, planned])?;
        let mut edit = Edit::update(resource, prior, planned, &private.applied);
        for block in resource.fields.iter().filter(|field| private.unfinished.blocks.contains(field.name)) {
            edit.write_as_at_create(block);
        }
        // A block that has been let go since leaves nothing to write.
        private.unfinished.blocks.retain(|name| edit.planned.get(name).is_set());
        cx.begin(prior.clone(), private);
        let result = cx.bounded(update_whole(&cx, edit)).await;
        Ok(recover::conclude(&cx, result).await)
    }
}

/// First whatever earlier applies have left, and then the planned change.
async fn update_whole(cx: &Context<'_>, mut edit: Edit<'_>) -> Fallible<Value> {
    slice::read_host(cx).await?;
    if cx.progress().private.unfinished.stage == Stage::Restoring {
        return bring_in_line(cx).await;
    }
    unfinished::await_object(cx).await?;
    unfinished::take_steps(cx).await?;
    include_refused(cx, &mut edit).await?;
    match cx.resource.slice() {
        Some(declared) => slice::update(cx, &edit, declared).await,
        None => cx.extension.update(cx, &edit).await,
    }
}

/// State withholds the values of an update that failed. Where Azure shows them and the configuration has moved on or
/// gone back, the edit has to start from them.
async fn include_refused(cx: &Context<'_>, edit: &mut Edit<'_>) -> Fallible {
    let refused = cx.progress().private.refused.clone();
    if refused.is_empty() {
        return Ok(());
    }
    let live = Live::new(cx.id.clone(), object::before_write(cx).await?);
    let shown = mapping::read(&cx.resource.fields, &live, &edit.prior, Scope::Managed);
    for field in cx.resource.fields.iter().filter(|field| refused.contains(field.name)) {
        if !field.semantically_equal(&shown[field.name], &edit.planned[field.name]) {
            edit.prior.set(field.name, shown[field.name].clone());
        }
    }
    if ProvisioningState::has_failed(&live.body) && !edit.changes_object() {
        object::write_as(cx, edit, cx.resource.update).await?;
    }
    Ok(())
}

/// The default of [`Extension::update`](super::Extension::update).
pub(crate) async fn update(cx: &Context<'_>, edit: &Edit<'_>) -> Fallible<Value> {
    // What protects the resource is in place before it opens up. Only a sub-resource that it lacks so far has to wait.
    let (late, early): (Vec<&SubResource>, _) =
        cx.resource.sub_resources.iter().partition(|it| Requirement::fails(it.requirement, &edit.prior));
    for sub_resource in early {
        sub_resources::write(cx, edit, sub_resource).await?;
    }
    cx.extension.write_object(cx, edit).await?;
    for sub_resource in late {
        sub_resources::write(cx, edit, sub_resource).await?;
    }
    match confirm::confirm(cx, edit).await {
        // Only its tags or its children were written, which has not healed it.
        Err(Failure::LeftFailed(_)) if cx.sent() == Sent::Nothing => {
            object::write_as(cx, edit, cx.resource.update).await?;
            confirm::confirm(cx, edit).await
        }
        confirmed => confirmed,
    }
}

/// The default of [`Extension::write_object`](super::Extension::write_object). A write of the object takes the tags
/// along.
pub(crate) async fn write_object(cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
    if edit.changes_object() && object::write_as(cx, edit, cx.resource.update).await? {
        return Ok(());
    }
    tags::write(cx, edit).await
}

/// Updates a restored resource to the plan, from whatever it was when it was deleted.
pub(super) async fn bring_in_line(cx: &Context<'_>) -> Fallible<Value> {
    let body = cx.get_at_rest(&cx.get()).await?.body;
    let (live, _) = sub_resources::read_for(cx, body, &cx.resource.fields, &Value::Null, Scope::Everything).await;
    let restored = cx.state_of(&live, &Value::Null, Scope::Everything);
    let edit = Edit::update(cx.resource, &restored, cx.planned, &BTreeSet::new());
    if let Some(fixed) = plan::replace_paths(&edit.change()).first() {
        let problem = format!("It has another `{fixed}`, which Azure cannot change in place.");
        return Err(Failure::Message(format!("{problem} {}", cx.extension.restored_mismatch_advice())));
    }
    if ProvisioningState::has_failed(&live.body) {
        // It may lack its sub-resources until it works. This write changes nothing, so it need not wait for them.
        let no_change = Edit::update(cx.resource, &restored, &restored, &BTreeSet::new());
        object::write_as(cx, &no_change, cx.resource.update).await?;
    }
    let state = cx.extension.update(cx, &edit).await?;
    cx.progress().private.has_unsent = false;
    Ok(state)
}
