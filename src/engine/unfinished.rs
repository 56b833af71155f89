//! Pending work: what a call has left undone. Private state keeps the list until an apply has seen all of it done.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::private_state::or_default;
use super::{Context, Extension, Fallible};
use crate::arm::ProvisioningState;
use crate::mapping::{Edit, Live};
use crate::schema::Requirement;
use crate::value::{Json, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Unfinished {
    #[serde(deserialize_with = "or_default")]
    pub stage: Stage,
    /// The blocks and arguments that are still to be written: as declared, or as a create resets them.
    #[serde(deserialize_with = "or_default")]
    pub blocks: BTreeSet<String>,
    /// The extension's steps.
    #[serde(deserialize_with = "or_default")]
    pub steps: BTreeSet<String>,
    /// Whether azfix's own error has tainted a resource that is costly to replace, and that may be healthy.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub tainted_on_doubt: bool,
}

/// What is known of the object itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// Its create, or its destroy, has not been seen to end.
    Provisioning,
    /// Its create, or the destroy of a slice, turned out to have left it `Failed`.
    Failed,
    /// It is being brought back with its content, and is never replaced for that.
    Restoring,
    /// It exists, and state has not been checked against it.
    Unconfirmed,
    #[default]
    Confirmed,
}

impl Unfinished {
    /// All that a create has to do, whose first step is `edit`.
    pub(crate) fn of_create(cx: &Context, edit: &Edit, first: &Value) -> Self {
        let written = cx.resource.sub_resources.iter().filter(|it| !Requirement::fails(it.requirement, &edit.planned));
        let blocks = written.flat_map(|sub_resource| edit.changed(Some(sub_resource.name)));
        let later = cx.resource.fields.iter().filter(|field| first[field.name] != cx.planned[field.name]);
        let steps = if cx.resource.slice().is_some() { Vec::new() } else { cx.extension.create_steps(cx.planned) };
        Self {
            stage: Stage::Provisioning,
            blocks: blocks.chain(later).map(|field| field.name.to_owned()).collect(),
            steps: steps.into_iter().collect(),
            tainted_on_doubt: false,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether Azure is still at work on the create, so that what `body` shows is not what the object will be.
    pub(crate) fn is_awaited(&self, body: &Json) -> bool {
        matches!(self.stage, Stage::Provisioning | Stage::Restoring) && ProvisioningState::of(body).is_in_progress()
    }

    /// Takes in what a refresh has found at rest. Blocks stay, since `ignore_changes` may hide that Azure lacks them.
    pub(crate) fn refresh(&mut self, cx: &Context, live: &Live) {
        let has_failed = ProvisioningState::has_failed(&live.body);
        self.stage = match self.stage {
            Stage::Provisioning | Stage::Failed if has_failed => Stage::Failed,
            Stage::Restoring if has_failed => Stage::Restoring,
            _ => Stage::Confirmed,
        };
        self.tainted_on_doubt &= !has_failed || cx.resource.slice().is_some();
    }

    /// What remains, one line each.
    pub(crate) fn describe(&self, extension: &dyn Extension) -> String {
        let stage = match self.stage {
            Stage::Provisioning => Some("wait until Azure has finished with it"),
            Stage::Failed => Some("write it again, since Azure shows it as Failed"),
            Stage::Restoring => Some("wait until Azure has restored it, and update it to the configuration"),
            Stage::Unconfirmed => Some("read it back"),
            Stage::Confirmed => self.tainted_on_doubt.then_some("read it back"),
        };
        let steps = self.steps.iter().map(|step| extension.describe_step(step));
        let blocks = self.blocks.iter().map(|name| format!("write `{name}`, unless Azure has it already"));
        stage.map(str::to_owned).into_iter().chain(steps).chain(blocks).map(|line| format!("\n  - {line}")).collect()
    }
}

/// Takes the extension's steps.
pub(super) async fn take_steps(cx: &Context<'_>) -> Fallible {
    let steps = cx.progress().private.unfinished.steps.clone();
    for step in steps {
        cx.extension.take_step(cx, &step).await?;
        cx.progress().private.unfinished.steps.remove(&step);
    }
    Ok(())
}
