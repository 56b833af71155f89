//! Updating a resource with the least write.

use std::collections::BTreeSet;

use super::unfinished::{self, Stage};
use super::{Context, Engine, Failure, Fallible, Outcome, PrivateState, Sent};
use super::{confirm, object, recover, slice, sub_resources, tags};
use crate::arm::ProvisioningState;
use crate::mapping::{self, Edit, Live, Scope};
use crate::plan;
use crate::schema::{Field, Operation, Requirement, Resource, Role, SubResource};
use crate::value::{Diagnostics, Value};

impl Engine {
    pub(crate) async fn update(
        &self,
        resource: &Resource,
        [prior, planned, config]: [&Value; 3],
        mut private: PrivateState,
    ) -> Result<Outcome, Diagnostics> {
        let cx = Context::on_existing(self, resource, Operation::Update, [prior, planned])?;
        let mut edit = Edit::update(resource, prior, planned, &private.applied);
        // State only supposes the arguments of an object whose create was not seen to end well.
        let is_supposed = |field: &&Field| {
            let is_argument = matches!(field.role, Role::Required | Role::Optional(_)) && field.lens.is_some();
            is_argument && field.sub_resource.is_none() && planned[field.name].is_set()
        };
        if private.unfinished.stage != Stage::Confirmed {
            edit.add_pending(&Vec::from_iter(resource.fields.iter().filter(is_supposed)), planned);
        }
        let pending = resource.fields.iter().filter(|field| private.unfinished.blocks.contains(field.name));
        edit.add_pending(&Vec::from_iter(pending), config);
        // Terraform updates nothing that is tainted.
        private.unfinished.tainted_on_doubt = false;
        cx.begin(prior.clone(), private);
        let result = cx.bounded(update_whole(&cx, edit)).await;
        Ok(recover::conclude(&cx, "", result).await)
    }
}

async fn update_whole(cx: &Context<'_>, mut edit: Edit<'_>) -> Fallible<Value> {
    slice::read_host(cx).await?;
    if cx.progress().private.unfinished.stage == Stage::Restoring {
        return bring_in_line(cx).await;
    }
    start_from_azure(cx, &mut edit).await?;
    match cx.resource.slice() {
        Some(declared) => slice::update(cx, &edit, declared).await,
        None => cx.extension.update(cx, &edit).await,
    }
}

/// State withholds the values of an update that failed. Where Azure shows them and the configuration has moved on or
/// gone back, the edit has to start from Azure's values.
async fn start_from_azure(cx: &Context<'_>, edit: &mut Edit<'_>) -> Fallible {
    let private = cx.progress().private.clone();
    if private.refused.is_empty() && private.unfinished.stage == Stage::Confirmed {
        return Ok(());
    }
    let live = Live::new(cx.id.clone(), object::before_write(cx).await?);
    let mut start = edit.prior.clone();
    private.copy_refused(&mapping::read(&cx.resource.fields, &live, &edit.prior, Scope::Managed), &mut start);
    for field in cx.resource.fields.iter().filter(|field| field.lens.is_some()) {
        if !field.semantically_equal(&start[field.name], &edit.planned[field.name]) {
            edit.prior.set(field.name, start[field.name].clone());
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
        let written = sub_resources::write(cx, edit, sub_resource).await;
        let had_failed = cx.progress().first_seen.as_ref().is_some_and(|it| ProvisioningState::has_failed(&it.body));
        if written.is_ok() || !had_failed || cx.sent() != Sent::Nothing {
            written?;
            continue;
        }
        // A `Failed` object may lack its sub-resources until it works. This write changes nothing, so it opens nothing.
        let state = edit.prior.without_unknowns();
        object::write_as(cx, &Edit::update(cx.resource, &state, &state, &BTreeSet::new()), cx.resource.update).await?;
        sub_resources::write(cx, edit, sub_resource).await?;
    }
    cx.extension.write_object(cx, edit).await?;
    for sub_resource in late {
        sub_resources::write(cx, edit, sub_resource).await?;
    }
    unfinished::take_steps(cx).await?;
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
    let is_written = edit.changes_object() && object::write_as(cx, edit, cx.resource.update).await?;
    tags::write(cx, edit, is_written).await
}

/// Updates a restored resource to the plan, from whatever it was when it was deleted.
pub(super) async fn bring_in_line(cx: &Context<'_>) -> Fallible<Value> {
    let body = object::before_write(cx).await?;
    let (live, _) = sub_resources::read_for(cx, body, &cx.resource.fields, &Value::Null, Scope::Everything).await;
    let restored = cx.state_of(&live, &Value::Null, Scope::Everything);
    let edit = Edit::update(cx.resource, &restored, cx.planned, &BTreeSet::new());
    if let Some(fixed) = plan::replace_paths(&edit.change()).first() {
        let problem = format!("It has another `{fixed}`, which Azure cannot change in place.");
        return Err(Failure::Message(format!("{problem} {}", cx.extension.restored_mismatch_advice())));
    }
    if ProvisioningState::has_failed(&live.body) && !edit.changes_object() {
        object::write_as(cx, &edit, cx.resource.update).await?;
    }
    let state = cx.extension.update(cx, &edit).await?;
    cx.progress().private.has_unsent = false;
    Ok(state)
}
