//! Never orphan: after an error, a timeout or Ctrl-C, state holds whatever exists.

use std::time::Duration;

use super::failure::{Failure, Fallible};
use super::job::{Job, within};
use super::{Outcome, PrivateState};
use crate::arm::{Cause, ProvisioningState, Request};
use crate::mapping::{self, Edit, Scope};
use crate::schema::{Field, Requirement};
use crate::value::{Diagnostic, Diagnostics, Json, Value};

/// How long the look at Azure after an error may take.
const LAST_LOOK: Duration = Duration::from_secs(20);
/// How long it may go on after a timeout or Ctrl-C. A CI runner kills a job some seconds after it asks it to stop.
const LAST_GLANCE: Duration = Duration::from_secs(3);

/// How far a job has got. It is written before each step, so it is true wherever the job is cut off.
#[derive(Default)]
pub struct Progress {
    /// The state, as far as Azure has confirmed the change.
    pub stored: Value,
    pub private: PrivateState,
    pub presence: Presence,
    /// A block whose child object may exist by now.
    pub claimed: Option<&'static str>,
    pub undo: Option<Undo>,
    /// The resource's JSON before a PATCH that left out its guarded map.
    pub unguarded: Option<Json>,
    pub warnings: Diagnostics,
}

/// Whether the resource exists through azfix's doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    /// No create was sent.
    NotSent,
    /// Azure turned every create away. It can still leave a failed shell behind.
    Refused,
    /// A create was sent, and no answer came.
    Possible,
    #[default]
    Certain,
    /// A restore of a soft-deleted resource was sent.
    Restored,
}

impl Presence {
    /// Whether an object found at the resource's ID is the one that this job made.
    pub fn owns(self, body: &Json) -> bool {
        match self {
            Self::NotSent => false,
            Self::Refused => ProvisioningState::of(body) == ProvisioningState::Failed,
            Self::Possible | Self::Certain | Self::Restored => true,
        }
    }
}

/// The writes that take back a step which is of no use unless the next one succeeds.
pub struct Undo {
    /// Names what is put back, such as "the priority 1".
    pub what: String,
    pub requests: Vec<Request>,
}

impl Job<'_> {
    /// Records that Azure has taken the planned values of these fields.
    pub fn record(&self, fields: &[&Field]) {
        let mut progress = self.progress();
        for field in fields {
            let planned = &self.subject[field.name];
            progress.stored.set(field.name, planned.clone());
            progress.private.refused.remove(field.name);
            if field.choice_to_manage().is_some() && planned.is_set() {
                progress.private.applied.insert(field.name.to_owned());
            }
        }
    }

    /// The outcome of a create or an update that ended with `result`.
    pub async fn conclude(&self, edit: &Edit<'_>, result: Fallible<Value>) -> Outcome {
        let (state, error) = match result {
            Ok(actual) => (mapping::resolve(&self.resource.fields, self.subject, &actual), None),
            Err(failure) => self.salvage(edit, &failure).await,
        };
        let Progress { mut private, warnings: mut diagnostics, .. } = std::mem::take(&mut *self.progress());
        private.is_ours = true;
        private.applied.retain(|block| state[block.as_str()].is_set());
        diagnostics.extend(error);
        Outcome { state, private, diagnostics }
    }

    async fn salvage(&self, edit: &Edit<'_>, failure: &Failure) -> (Value, Option<Diagnostic>) {
        let mut error = self.error(failure);
        self.progress().private.etag = None;
        self.undo(&mut error).await;
        let (state, body) = self.what_exists(edit, failure).await;
        let guard_advice = self.guard_advice(body.as_ref()).unwrap_or_default();
        error.detail += &guard_advice;
        if self.operation != "create" || state.is_null() {
            return (state, Some(error));
        }
        if self.progress().presence != Presence::Restored {
            error.detail += &self.taint_advice(body.as_ref());
            return (state, Some(error));
        }
        // An error, or a result unlike the plan, would taint the resource, and the next apply would purge it.
        self.progress().private.has_unsent = true;
        let detail = format!("{failure}{guard_advice}\n\nThe next plan shows what remains to be done.");
        let warning = self.warning("Restored from soft delete, but not brought in line with the configuration", detail);
        (mapping::resolve(&self.resource.fields, self.subject, &state), Some(warning))
    }

    fn taint_advice(&self, seen: Option<&Json>) -> String {
        let mut advice =
            "\n\nIt is recorded in state as tainted, so the next apply replaces it and a destroy removes it. "
                .to_owned();
        if seen.is_some_and(|body| ProvisioningState::of(body) == ProvisioningState::Failed) {
            return advice + "Azure shows it as Failed, and `terraform untaint` would keep it that way.";
        }
        advice += "To keep it instead, wait until Azure has finished with it, run `terraform untaint` with its address, \
                   and apply again.";
        // These steps of a create stand for no argument, so no later plan makes up for them.
        let samples = self.resource.samples.iter().map(|samples| format!("delete the sample {}", samples.collection));
        let is_skipped = |field: &&Field| {
            field.choice_to_manage().is_some_and(|choice| choice.reset_at_create)
                && self.subject[field.name].is_empty()
                && !Requirement::fails(field.requirement, self.subject)
        };
        let resets = self.resource.fields.iter().filter(is_skipped).map(|field| format!("turn `{}` off", field.name));
        let steps: Vec<String> = samples.chain(resets).collect();
        if !steps.is_empty() {
            advice += &format!(" Then do in Azure what the create may not have got to: {}.", steps.join(", "));
        }
        advice
    }

    /// Takes back a half-made step, even after Ctrl-C, and adds to `error` how that went.
    pub async fn undo(&self, error: &mut Diagnostic) {
        let Some(Undo { what, requests }) = self.progress().undo.take() else { return };
        let limit = self.timeout.clamp(Duration::from_secs(20), Duration::from_secs(5 * 60));
        let undone = within(&self.arm, limit, async {
            for request in &requests {
                match self.retry_request(request).await {
                    Err(Failure::Azure(error)) if error.has_status(404) && request.is_delete() => {}
                    other => other?,
                }
            }
            Ok(())
        });
        error.detail += &match undone.await {
            Ok(()) => format!("\n\nazfix has put back {what}."),
            Err(failure) => {
                format!("\n\nazfix could not put back {what}. Apply again to finish the change.\n{failure}")
            }
        };
    }

    /// What Azure has now, with its JSON, or failing that what it had confirmed.
    async fn what_exists(&self, edit: &Edit<'_>, failure: &Failure) -> (Value, Option<Json>) {
        let (presence, claimed, stored) = {
            let progress = self.progress();
            let stored = mapping::resolve(&self.resource.fields, &progress.stored, &edit.prior);
            (progress.presence, progress.claimed, stored)
        };
        if presence == Presence::NotSent {
            return (Value::Null, None);
        }
        let mut candidates = stored.clone();
        if let Some(block) = claimed {
            candidates.set(
                block,
                stored[block].items().iter().chain(self.subject[block].items()).cloned().collect::<Value>(),
            );
        }

        let limit = if matches!(failure, Failure::TimedOut { .. }) { LAST_GLANCE } else { LAST_LOOK };
        let look = within(&self.arm, limit, async {
            let Some(body) = self.arm.find(&self.get()).await?.filter(|body| presence.owns(body)) else {
                return Ok(None);
            };
            let (live, unread) = self.read_parts(body, &self.resource.fields, &candidates, Scope::Managed).await;
            let prior = if unread == Diagnostics::default() { &candidates } else { &stored };
            let mut state = self.state_of(&live, prior, Scope::Managed);
            self.progress().private.withhold_refused(&live.body, &stored, &mut state);
            Ok(Some((state, live.body)))
        });
        // A create that Azure is still working on may not show yet. If it never does, the next refresh drops it.
        let may_yet_appear = match failure {
            Failure::Azure(error) => error.cause == Cause::NoAnswer || error.has_status(504),
            _ => true,
        };
        let hurry = async {
            self.engine.stop.cancelled().await;
            tokio::time::sleep(LAST_GLANCE).await;
        };
        let seen = tokio::select! {
            seen = look => seen,
            () = hurry => Err(Failure::Stopped),
        };
        match seen {
            Ok(Some((state, body))) => (state, Some(body)),
            _ if presence == Presence::Refused => (Value::Null, None),
            Ok(None) if self.operation == "create" && !may_yet_appear => (Value::Null, None),
            _ => (stored, None),
        }
    }
}
