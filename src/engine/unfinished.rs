//! What a call has left undone. Private state keeps the list, and the next apply works through it.
//!
//! Most of it comes from a create, which warns where an error would have Terraform destroy the resource.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Context, Extension, Failure, Fallible, Sent};
use crate::arm::ProvisioningState;
use crate::mapping::{Edit, Live};
use crate::schema::Requirement;
use crate::value::{Json, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Unfinished {
    pub stage: Stage,
    /// The blocks in sub-resources that are still to be written: as declared, or as a create resets them.
    pub blocks: BTreeSet<String>,
    /// The extension's steps.
    pub steps: BTreeSet<String>,
}

/// What is known of the object itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// Its create has not been seen to end.
    Provisioning,
    /// Its create turned out to have failed, so it is replaced.
    Failed,
    /// It is being brought back with its content, and is never replaced for that.
    Restoring,
    /// It exists, and state has not been checked against it.
    Unconfirmed,
    #[default]
    Confirmed,
}

impl Unfinished {
    /// All that a create has to do.
    pub(crate) fn of_create(cx: &Context, edit: &Edit) -> Self {
        let written = cx.resource.sub_resources.iter().filter(|it| !Requirement::fails(it.requirement, &edit.planned));
        let blocks = written.flat_map(|sub_resource| edit.changed(Some(sub_resource.name)));
        let steps = if cx.resource.slice().is_some() { Vec::new() } else { cx.extension.create_steps(cx.planned) };
        Self {
            stage: Stage::Provisioning,
            blocks: blocks.map(|block| block.name.to_owned()).collect(),
            steps: steps.into_iter().collect(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether Azure is still at work on the create, so that what `body` shows is not what the object will be.
    pub(crate) fn is_awaited(&self, body: &Json) -> bool {
        matches!(self.stage, Stage::Provisioning | Stage::Restoring) && ProvisioningState::of(body).is_in_progress()
    }

    /// Drops what a refresh has settled. Once state shows the truth of a declared block, an ordinary diff takes over.
    pub(crate) fn refresh(&mut self, cx: &Context, live: &Live) {
        self.stage = match self.stage {
            Stage::Provisioning | Stage::Failed if ProvisioningState::has_failed(&live.body) => Stage::Failed,
            Stage::Restoring if ProvisioningState::has_failed(&live.body) => Stage::Restoring,
            _ => Stage::Confirmed,
        };

        for field in cx.resource.fields.iter().filter(|field| cx.prior[field.name].is_set()) {
            if field.sub_resource.is_some_and(|name| live.sub_resources.contains_key(name)) {
                self.blocks.remove(field.name);
            }
        }
    }

    /// What remains, one line each. `state` tells the declared blocks from the others.
    pub(crate) fn describe(&self, extension: &dyn Extension, state: &Value) -> String {
        let stage = match self.stage {
            Stage::Provisioning => Some("wait until Azure has made it"),
            Stage::Failed => Some("replace it, since Azure failed to make it"),
            Stage::Restoring => Some("wait until Azure has restored it, and update it to the configuration"),
            Stage::Unconfirmed => Some("read it back"),
            Stage::Confirmed => None,
        };
        let steps = self.steps.iter().map(|step| extension.describe_step(step));
        let blocks = self.blocks.iter().map(|name| match state.get(name).is_empty() {
            true => format!("turn `{name}` off"),
            false => format!("write `{name}`"),
        });
        stage.map(str::to_owned).into_iter().chain(steps).chain(blocks).map(|line| format!("\n  - {line}")).collect()
    }
}

/// Waits for the object of an earlier create, and writes it again if that create has failed meanwhile.
pub(super) async fn await_object(cx: &Context<'_>) -> Fallible {
    let stage = cx.progress().private.unfinished.stage;
    if stage != Stage::Provisioning {
        return Ok(());
    }
    if ProvisioningState::has_failed(&cx.get_at_rest(&cx.get()).await?.body) && cx.resource.slice().is_none() {
        cx.note_sent(cx.get().path(), Sent::Failed);
        cx.extension.create(cx, &Edit::create(cx.resource, cx.planned)).await?;
    }
    cx.progress().private.unfinished.stage = Stage::Unconfirmed;
    Ok(())
}

/// Takes the extension's steps. One that fails stays for the next apply, and is a warning unless it protects.
pub(super) async fn take_steps(cx: &Context<'_>) -> Fallible {
    let mut queue = cx.progress().private.unfinished.steps.clone();
    while let Some(step) = queue.pop_first() {
        match cx.extension.take_step(cx, &step).await {
            Ok(further) => {
                let steps = &mut cx.progress().private.unfinished.steps;
                steps.remove(&step);
                steps.extend(further.iter().cloned());
                queue.extend(further);
            }
            Err(failure) if cx.extension.step_protects(&step) => return Err(Failure::BlockRefused(failure.into())),
            Err(failure) => {
                let summary = format!("Could not {}", cx.extension.describe_step(&step));
                cx.warn(summary, format!("{failure}\n\n{TRIED_AGAIN}"));
            }
        }
    }
    Ok(())
}

pub(super) const TRIED_AGAIN: &str = "Each plan shows this step, and each apply tries it again, until it is done.";
