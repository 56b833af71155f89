//! Pending work: what a call has left undone. Private state keeps the list until an apply has seen all of it done.

use super::private_state::{Pending, Stage};
use super::steps::Step;
use super::{Extensions, PrivateState};
use crate::arm::ProvisioningState;
use crate::mapping::Edit;
use crate::value::Json;

impl PrivateState {
    /// That of a create which has yet to take these steps.
    pub(super) fn of_create(first: &Edit, steps: &[Step]) -> Self {
        let (mut private, mut edit) = (Self::default(), first);
        // A block whose write is cut off may be in Azure all the same.
        let blocks = first.resource.fields.iter().filter(|field| field.choice_to_manage().is_some());
        private.applied = blocks.map(|block| block.name.to_owned()).collect();
        private.pending.stage = Stage::Provisioning;
        for step in steps {
            match step {
                Step::Then(next) => edit = next,
                Step::Task(name) => private.pending.tasks.extend([name.clone()]),
                _ => private.pending.blocks.extend(step.fields(edit).iter().map(|field| field.name.to_owned())),
            }
        }
        private
    }
}

impl Stage {
    /// Whether a slice stays in state though its host lacks it. A host shows its old values while a write is under way,
    /// and a host that a write has left `Failed` needs that write again.
    pub(super) fn outlasts_absence(self, host: &Json) -> bool {
        (self != Self::Confirmed && ProvisioningState::of(host).is_in_progress())
            || (self == Self::Failed && ProvisioningState::has_failed(host))
    }
}

impl Pending {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether Azure is still at work on the create, so that what `body` shows is not what the object will be.
    pub(super) fn is_awaited(&self, body: &Json) -> bool {
        matches!(self.stage, Stage::Provisioning | Stage::Restoring) && ProvisioningState::of(body).is_in_progress()
    }

    /// Takes in what a refresh has found at rest. Blocks stay, since `ignore_changes` may hide that Azure lacks them.
    pub(super) fn refresh(&mut self, body: &Json, is_slice: bool) {
        let has_failed = ProvisioningState::has_failed(body);
        self.stage = match self.stage {
            Stage::Provisioning | Stage::Failed if has_failed => Stage::Failed,
            Stage::Restoring if has_failed => Stage::Restoring,
            _ => Stage::Confirmed,
        };
        self.tainted_on_doubt &= !has_failed || is_slice;
    }

    /// What remains, one line each.
    pub(crate) fn describe(&self, extensions: &Extensions) -> String {
        let stage = match self.stage {
            Stage::Provisioning => Some("wait until Azure has finished with it"),
            Stage::Failed => Some("write it again, since Azure shows it as Failed"),
            Stage::Restoring => Some("wait until Azure has restored it, and update it to the configuration"),
            Stage::Unconfirmed => Some("read it back"),
            Stage::Confirmed => self.tainted_on_doubt.then_some("read it back"),
        };
        let tasks = self.tasks.iter().map(|name| (extensions.task)(name).describe(false));
        let blocks = self.blocks.iter().map(|name| format!("write `{name}`, unless Azure has it already"));
        stage.into_iter().chain(tasks).map(str::to_owned).chain(blocks).map(|line| format!("\n  - {line}")).collect()
    }
}
