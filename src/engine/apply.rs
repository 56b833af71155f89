//! The one loop that runs an apply's steps, be it a create, an update or a delete.

use std::collections::{BTreeSet, VecDeque};

use super::steps::{self, Step};
use super::{Context, Engine, Failure, Fallible, Outcome, PrivateState, Sent, Stage};
use super::{confirm, ending, object, sub_resources, tags};
use crate::arm::ProvisioningState;
use crate::mapping::{self, Edit, Live, Scope};
use crate::schema::{Access, Operation, Resource, SubResource};
use crate::value::{Diagnostics, Value};
use crate::{explain, plan};

/// How far an apply has got. It outlives the loop, so it is true wherever a stop or the timeout cuts that off.
pub(super) struct Run<'a> {
    pub edit: Edit<'a>,
    /// The first of these is under way.
    pub todo: VecDeque<Step<'a>>,
    pub done: Vec<Step<'a>>,
    /// The undeclared blocks that a create could not reset. They stay pending although the create succeeds.
    pub deferred: BTreeSet<String>,
    /// The planned value, with as much of what was unknown as a [`Step::Confirm`] has read.
    pub result: Value,
    /// The state, as far as Azure has taken the change.
    pub taken: Value,
    pub private: PrivateState,
}

impl Engine {
    /// `values` are the prior value, the planned one and the configuration. `type_name` is for an `import` block.
    pub(crate) async fn apply(
        &self,
        resource: &Resource,
        type_name: &str,
        values @ [prior, planned, _]: [&Value; 3],
        private: PrivateState,
    ) -> Result<Outcome, Diagnostics> {
        let cx = Context::on(self, resource, Operation::of(prior.is_null(), planned.is_null()), [prior, planned])?;
        let mut run = Run::new(&cx, values, private);
        let ended = cx.bounded(run.work(&cx)).await;
        let mut outcome = Box::pin(ending::conclude(&cx, run, type_name, ended.err())).await;
        if self.settings.explain {
            let subject = explain::subject(resource.noun, Some(cx.id.object.name()));
            let summary = format!("What azfix sent to {} {subject}", cx.operation);
            outcome.diagnostics.push(explain::listing(summary, Some(cx.get().path()), &cx.arm.call.trace.lines()));
        }
        Ok(outcome)
    }
}

impl<'a> Run<'a> {
    fn new(cx: &Context<'a>, values: [&Value; 3], mut private: PrivateState) -> Self {
        let (edit, steps) = steps::of(cx.resource, values, &private);
        let mut taken = cx.prior.clone();
        if cx.operation == Operation::Create {
            private = PrivateState::of_create(&edit, &steps);
            taken = (cx.resource.created_as)(cx.planned);
            taken.set("id", cx.id.to_string());
            let blocks =
                cx.resource.fields.iter().filter(|it| it.sub_resource.is_some() && it.choice_to_manage().is_some());
            blocks.for_each(|block| taken.set(block.name, block.default.clone()));
        }
        // Terraform updates nothing that is tainted.
        private.pending.tainted_on_doubt &= cx.operation != Operation::Update;
        let (done, deferred) = Default::default();
        Self { edit, todo: steps.into(), done, deferred, result: cx.planned.clone(), taken, private }
    }

    async fn work(&mut self, cx: &Context<'a>) -> Fallible {
        cx.lifecycle.begin(cx).await?;
        while let Some(step) = self.todo.front().cloned() {
            match Box::pin(self.take(cx, &step)).await {
                Ok(()) => self.finish(cx, step),
                Err(failure) => {
                    let remedy = self.remedy(cx, &step, failure)?;
                    self.todo.push_front(remedy);
                }
            }
        }
        Ok(())
    }

    async fn take(&mut self, cx: &Context<'a>, step: &Step<'a>) -> Fallible {
        let edit = &self.edit;
        match step {
            Step::Create => {
                cx.lifecycle.create(cx, edit).await?;
                self.private.pending.stage = Stage::Unconfirmed;
                if cx.log().has_restored() {
                    // The object is updated to the plan, rather than set up as a new one is.
                    self.private.pending.stage = Stage::Restoring;
                    self.todo = [Step::Create, Step::Rebase].into();
                }
            }
            Step::Rebase => self.rebase(cx).await?,
            Step::Block(sub_resource) => write_block(cx, edit, sub_resource).await?,
            Step::Reset(sub_resource) => {
                let Err(failure) = write_block(cx, edit, sub_resource).await else { return Ok(()) };
                for block in step.fields(edit) {
                    let advice = "Each plan shows this step, and each apply tries it again, until it is done.";
                    cx.warn(format!("Could not turn {} off", block.name), format!("{failure}\n\n{advice}"));
                    self.deferred.insert(block.name.to_owned());
                }
            }
            Step::Object => cx.lifecycle.update(cx, edit).await?,
            Step::Rewrite(how) => object::update_as(cx, edit, *how).await?,
            Step::Heal => {
                let state = edit.prior.without_unknowns();
                object::update(cx, &Edit::update(cx.resource, &state, &state, &BTreeSet::new())).await?;
            }
            Step::Tags => tags::write(cx, edit).await?,
            Step::Task(name) => {
                (cx.engine.settings.extensions.task)(name).take(cx).await?;
                self.private.pending.tasks.remove(name);
            }
            Step::Confirm => {
                let (state, etag) = confirm::confirm(cx, edit, &mut self.deferred).await?;
                self.result = mapping::resolve(&cx.resource.fields, &self.result, &state);
                self.private.etag = etag;
            }
            Step::Then(next) => self.edit = Edit::clone(next),
            Step::Delete => cx.lifecycle.delete(cx).await?,
        }
        Ok(())
    }

    fn finish(&mut self, cx: &Context<'a>, step: Step<'a>) {
        for field in step.fields(&self.edit) {
            let planned = &cx.planned[field.name];
            self.taken.set(field.name, planned.clone());
            self.private.note_taken(field, planned);
        }
        self.todo.pop_front();
        self.done.push(step);
    }

    /// A write after which the step that has failed is worth another try. An apply makes one such write at most.
    fn remedy(&self, cx: &Context<'a>, step: &Step<'a>, failure: Failure) -> Fallible<Step<'a>> {
        if self.done.iter().chain([step]).any(|step| matches!(step, Step::Rewrite(_) | Step::Heal)) {
            return Err(failure);
        }
        let had_failed = cx.first_seen().as_ref().is_some_and(ProvisioningState::has_failed);
        match (step, cx.sent()) {
            // A `Failed` object may lack its sub-resources until it works.
            (Step::Block(_), Sent::Nothing) if had_failed => Ok(Step::Heal),
            // A write of its tags or its children has not healed it.
            (Step::Confirm, Sent::Nothing) if matches!(failure, Failure::LeftFailed(_)) => {
                Ok(Step::Rewrite(cx.resource.update))
            }
            _ => cx.lifecycle.remedy(&self.edit, failure).map(Step::Rewrite),
        }
    }

    /// Starts the edit from what Azure has: all of a restored object, or else what a failed update may have left.
    async fn rebase(&mut self, cx: &Context<'a>) -> Fallible {
        let (fields, body) = (&cx.resource.fields, cx.look_before_writing().await?);
        let has_failed = ProvisioningState::has_failed(&body);
        if self.private.pending.stage == Stage::Restoring {
            let (live, _) = sub_resources::read_for(cx, body, fields, &Value::Null, Scope::Everything).await;
            let restored = cx.state_of(&live, &Value::Null, Scope::Everything);
            self.edit = Edit::update(cx.resource, &restored, cx.planned, &BTreeSet::new());
            if let Some(fixed) = plan::replace_paths(&self.edit.change()).pop() {
                return Err(Failure::CannotChange(fixed));
            }
        } else {
            let shown = mapping::read(fields, &Live::new(cx.id.clone(), body), &self.edit.prior, Scope::Managed);
            let mut start = self.edit.prior.clone();
            self.private.copy_refused(&shown, &mut start);
            for field in fields.iter().filter(|field| field.lens.is_some()) {
                if !field.semantically_equal(&start[field.name], &self.edit.planned[field.name]) {
                    self.edit.prior.set(field.name, start[field.name].clone());
                }
            }
        }
        let tasks = self.todo.drain(1..).filter(|step| matches!(step, Step::Task(_))).collect();
        self.todo.extend((has_failed && !self.edit.changes_object()).then_some(Step::Rewrite(cx.resource.update)));
        self.todo.extend(steps::of_update(&self.edit, tasks));
        Ok(())
    }
}

async fn write_block(cx: &Context<'_>, edit: &Edit<'_>, sub_resource: &SubResource) -> Fallible {
    match sub_resource.access {
        Access::Setting(how) => object::update_setting(cx, edit, sub_resource, how).await,
        _ => cx.lifecycle.write_child(cx, edit).await,
    }
}
