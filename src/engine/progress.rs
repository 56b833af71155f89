//! How far a call has got. It is written before each step, so it is true wherever the call is cut off.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, MutexGuard};

use super::unfinished::Stage;
use super::{Context, Failure, Fallible, PrivateState};
use crate::mapping::Live;
use crate::schema::Field;
use crate::sync::lock;
use crate::value::{Diagnostics, Value};

#[derive(Default)]
pub(super) struct Progress {
    /// The state, as far as Azure has confirmed the change.
    pub confirmed: Value,
    pub private: PrivateState,
    /// What has become of the call's writes, by their paths.
    pub sent: HashMap<String, Sent>,
    /// Whether a step is done, so that the call keeps its locks until the rest are.
    pub has_begun: bool,
    /// The arguments that the object is being written for, and the members of its blocks as `block.member`.
    pub in_flight: Vec<String>,
    /// The object, and each setting that is written, as they were before the call's first write of them.
    pub first_seen: Option<Live>,
    /// Whether an operation on the object itself has failed, whatever has become of a later try.
    pub has_met_failure: bool,
    /// A block whose child is being made, and that child's path.
    pub claimed: Option<(&'static str, String)>,
    /// The undeclared blocks that a create could not reset. They stay pending although the create succeeds.
    pub put_off: BTreeSet<String>,
    pub undo: Option<Arc<dyn Undo>>,
    pub warnings: Diagnostics,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sent {
    #[default]
    Nothing,
    /// Azure turned every write away. A create can still leave a `Failed` shell behind.
    Refused,
    /// A write went out, and no answer says what became of it.
    Possibly,
    Accepted,
    /// Azure accepted the last write, and its operation failed.
    Failed,
}

impl Sent {
    pub(crate) fn may_have_landed(self) -> bool {
        !matches!(self, Self::Nothing | Self::Refused)
    }
}

/// Takes back a step that is of no use, or does harm, unless the next one succeeds.
#[async_trait::async_trait]
pub(crate) trait Undo: Send + Sync {
    /// What it does, to follow both "azfix has" and "azfix could not": "put back the old name".
    fn what(&self) -> String;

    /// Says whether there was anything to put back. It runs even after Terraform has asked to stop.
    async fn run(&self, cx: &Context<'_>, failure: &Failure) -> Fallible<bool>;
}

impl Context<'_> {
    pub(super) fn progress(&self) -> MutexGuard<'_, Progress> {
        lock(&self.progress)
    }

    pub(super) fn begin(&self, confirmed: Value, private: PrivateState) {
        *self.progress() = Progress { confirmed, private, ..Progress::default() };
    }

    /// What has become of the call's writes of the object itself.
    pub(crate) fn sent(&self) -> Sent {
        self.sent_to(&self.id.object.to_string())
    }

    pub(crate) fn sent_to(&self, path: &str) -> Sent {
        self.progress().sent.get(path).copied().unwrap_or_default()
    }

    pub(super) fn note_sent(&self, path: &str, sent: Sent) {
        let mut progress = self.progress();
        progress.sent.insert(path.to_owned(), sent);
        progress.has_met_failure |= sent == Sent::Failed && path == self.id.object.to_string();
    }

    pub(crate) fn has_met_failure(&self) -> bool {
        self.progress().has_met_failure
    }

    /// A GET has shown that a write of the object, whose answer was lost, did reach Azure.
    pub(crate) fn note_landed(&self) {
        if self.sent() == Sent::Possibly {
            self.note_sent(&self.id.object.to_string(), Sent::Accepted);
        }
    }

    pub(crate) fn has_written(&self) -> bool {
        !self.progress().sent.is_empty()
    }

    /// Records that Azure has taken the planned values of these fields.
    pub(crate) fn record(&self, fields: &[&Field]) {
        let mut progress = self.progress();
        for field in fields {
            let planned = &self.planned[field.name];
            progress.confirmed.set(field.name, planned.clone());
            let is_of_another = |name: &String| name.split('.').next() != Some(field.name);
            progress.private.refused.retain(is_of_another);
            progress.in_flight.retain(is_of_another);
            if field.choice_to_manage().is_some() && planned.is_set() {
                progress.private.applied.insert(field.name.to_owned());
            }
        }
    }

    /// From here on the child that `block` stands for is ours, even if its write fails halfway. `new_path` is where it
    /// is being made, unless state has it already.
    pub(crate) fn claim(&self, block: &Field, new_path: Option<String>) {
        let mut progress = self.progress();
        progress.private.applied.insert(block.name.to_owned());
        progress.claimed = new_path.map(|path| (block.name, path));
    }

    /// The child that was being made is no longer in doubt: it has been recorded, or deleted again.
    pub(crate) fn settle_claim(&self) {
        self.progress().claimed = None;
    }

    /// Has `undo` run if the call fails from here on. An earlier one stays, since it knows the older state.
    pub(crate) fn undo_on_failure(&self, undo: impl Undo + 'static) {
        self.progress().undo.get_or_insert_with(|| Arc::new(undo));
    }

    /// The steps that the undo was waiting for have succeeded.
    pub(crate) fn cancel_undo(&self) {
        self.progress().undo = None;
    }

    /// The object that this create brings back has content of its own. It is updated to the plan rather than set up
    /// as a new one is, and never tainted.
    pub(crate) fn mark_as_restored(&self) {
        let unfinished = &mut self.progress().private.unfinished;
        *unfinished = Default::default();
        unfinished.stage = Stage::Restoring;
    }
}
