//! One create, update or delete: its turn, azurerm's try, and more tries while the parent is busy.

use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::answer::Answer;
use super::row::{self, Family, Row};
use super::state::State;
use super::turns::parent_of;
use super::{Fix, Forwarded};
use crate::arm::{Backoff, Trace};
use crate::front::azurerm::{Fault, SDK_TIMEOUTS};
use crate::front::explains;
use crate::front::wire::{methods, protobuf};
use crate::locks::Guards;
use crate::schema::Operation;
use crate::server::proto::tfplugin6::{self as pb, ResourceIdentityData, apply_resource_change, read_resource};
use crate::value::{Diagnostic, Json};

/// Fields of the request.
pub(super) const PRIOR_STATE: u32 = 2;
pub(super) const PLANNED_STATE: u32 = 3;
const PLANNED_PRIVATE: u32 = 5;
pub(super) const PLANNED_IDENTITY: u32 = 7;
/// A field of the request for a read, and two of its reply.
const CURRENT_STATE: u32 = 2;
const NEW_STATE: u32 = 1;
const NEW_IDENTITY: u32 = 5;

/// What azurerm's SDK allows when private state has no timeouts.
const SDK_TIMEOUT: Duration = Duration::from_mins(20);

pub(super) struct Write<'a> {
    pub call: &'a Forwarded<'a>,
    pub request: Bytes,
    pub operation: Operation,
    pub prior: State,
    pub planned: State,
    pub family: Option<&'static Family>,
    pub row: Option<&'static Row>,
    /// As the row gives it.
    pub id: Option<String>,
    parents: Vec<String>,
    /// In nanoseconds, by operation.
    timeouts: Json,
    /// The end of the resource's timeout. No wait of azfix's goes past it.
    pub deadline: Instant,
    pub trace: Trace,
}

/// What azurerm's read has found.
pub(super) enum Read {
    Present { state: State, identity: Option<ResourceIdentityData> },
    Absent,
    Failed,
}

impl Forwarded<'_> {
    /// Answers `ApplyResourceChange`.
    pub(crate) async fn apply(&self, request: Bytes) -> Result<Bytes, Fault> {
        let (explains, write) = (explains()?, Write::new(self, request).await);
        let answer = self.turns.locks.writing(Box::pin(write.run())).await?;
        Ok(if explains { write.explained(answer) } else { answer.0 })
    }
}

impl<'a> Write<'a> {
    async fn new(call: &'a Forwarded<'a>, request: Bytes) -> Self {
        let (prior, planned) = (State::read(&request, PRIOR_STATE), State::read(&request, PLANNED_STATE));
        let operation = Operation::of(prior.is_null(), planned.is_null());
        let state = planned.or(&prior);
        let (family, row) = row::find(call.type_name).unzip();
        let id = match row {
            Some(row) => row.id_of(state, call.azfix.subscription()).await,
            None => None,
        };
        id.iter().for_each(|id| log::debug!("{id}: Forwarding the {operation} of {}", call.type_name));
        let other_parent = row.and_then(|row| state.text(row.other_parent?));
        let parents = id.as_deref().into_iter().chain(other_parent).map(parent_of).collect();

        let private: Json = serde_json::from_slice(protobuf::field(&request, PLANNED_PRIVATE)).unwrap_or_default();
        let timeouts = private.get(SDK_TIMEOUTS).cloned().unwrap_or_else(|| json!({}));
        let deadline =
            Instant::now() + timeouts[operation.to_string()].as_u64().map_or(SDK_TIMEOUT, Duration::from_nanos);
        Self {
            call,
            request,
            operation,
            prior,
            planned,
            family,
            row,
            id,
            parents,
            timeouts,
            deadline,
            trace: Trace::default(),
        }
    }

    async fn run(&self) -> Result<Answer, Fault> {
        if let Some(answer) = Box::pin(self.edit_tags()).await? {
            return Ok(answer);
        }
        let take_turn = || self.call.turns.take(self.call.type_name, &self.parents);
        // If the turn does not come in time, azurerm tries without it, as it would have without azfix.
        let mut answer = self.attempt(self.in_time(take_turn()).await).await?;
        let mut backoff = Backoff::retrying();
        while let Some(code) = self.busy_code(&answer) {
            self.call.turns.note_refusal(&self.parents);
            // A second create of what is in state now could only say that it exists.
            if self.prior.is_null() && !answer.state().is_null() {
                break;
            }
            let wait = async {
                self.pause(&mut backoff, &format!("Azure is busy: {code}")).await;
                take_turn().await
            };
            let Some(turn) = self.in_time(wait).await else {
                log::info!("{}: No more tries, after a stop or the timeout", self.subject());
                break;
            };
            let next = self.attempt(Some(turn)).await?;
            if next.hides_the_cause() {
                return Ok(next.after(&answer));
            }
            answer = next;
        }
        Ok(answer)
    }

    async fn attempt(&self, turn: Option<Guards>) -> Result<Answer, Fault> {
        match self.operation {
            Operation::Create => self.create(turn).await,
            Operation::Update => self.update().await,
            _ => self.send(self.request.clone()).await,
        }
    }

    fn busy_code(&self, answer: &Answer) -> Option<&'static str> {
        let family = self.family.filter(|_| self.call.gets(Fix::WaitWhileBusy))?;
        answer.busy_code(family.busy_codes)
    }

    /// `None` if the timeout or a stop comes first.
    pub(super) async fn in_time<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.call.stop.run_until_cancelled(timeout_at(self.deadline, work)).await?.ok()
    }

    pub(super) async fn pause(&self, backoff: &mut Backoff, reason: &str) {
        let _waiting = self.trace.waiting(reason);
        backoff.wait(None, fastrand::f64(), self.subject(), reason).await;
    }

    fn subject(&self) -> &str {
        self.id.as_deref().unwrap_or(self.call.type_name)
    }

    pub(super) async fn send(&self, request: Bytes) -> Result<Answer, Fault> {
        // Some of azurerm's types would start on a call that comes after the stop.
        if self.call.stop.is_cancelled() {
            let detail = "Terraform was interrupted while this write waited for its turn. Nothing was sent.";
            return Err(Diagnostic::error("Interrupted", detail).into());
        }
        let reply = self.call.azurerm.call("ApplyResourceChange", request).await?;
        let ending = if methods::has_errors("ApplyResourceChange", &reply) { "failed" } else { "succeeded" };
        self.trace.note(format!("azurerm's {} {ending}", self.operation));
        Ok(Answer(reply))
    }

    /// Has azurerm refresh this state.
    pub(super) async fn read(&self, state: &State) -> Read {
        let type_name = self.call.type_name.to_owned();
        let private = protobuf::field(&self.request, PLANNED_PRIVATE).to_vec();
        let request = read_resource::Request { type_name, current_state: None, private }.encode_to_vec();
        let reply = match self.call.azurerm.call("ReadResource", state.write(&request, CURRENT_STATE).into()).await {
            Ok(reply) if !methods::has_errors("ReadResource", &reply) => reply,
            _ => return Read::Failed,
        };
        match State::read(&reply, NEW_STATE) {
            state if state.is_null() => Read::Absent,
            state => Read::Present { state, identity: identity_in(&reply, NEW_IDENTITY) },
        }
    }

    /// An answer of azfix's own, in the form that azurerm gives.
    pub(super) fn answer(
        &self,
        state: &State,
        new_identity: Option<ResourceIdentityData>,
        diagnostics: Vec<pb::Diagnostic>,
    ) -> Answer {
        let mut private = json!({SDK_TIMEOUTS: self.timeouts});
        if let Some(schema) = self.call.schema.resource(self.call.type_name).filter(|schema| schema.version > 0) {
            private["schema_version"] = schema.version.to_string().into();
        }
        let (new_state, private, legacy_type_system) = (None, private.to_string().into_bytes(), true);
        let reply =
            apply_resource_change::Response { new_state, private, diagnostics, legacy_type_system, new_identity };
        Answer(reply.encode_to_vec().into()).with_state(state)
    }
}

pub(super) fn identity_in(message: &[u8], number: u32) -> Option<ResourceIdentityData> {
    ResourceIdentityData::decode(protobuf::field(message, number)).ok().filter(|it| it.identity_data.is_some())
}
