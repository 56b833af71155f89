//! Whatever a create has made is in state when it returns, and nothing else ever is.

use std::time::Duration;

use tokio::time::Instant;

use super::Fix;
use super::answer::{Answer, Fate};
use super::state::State;
use super::write::{Read, Write};
use crate::arm::{Backoff, ProvisioningState, Request};
use crate::engine::LAG;
use crate::front::azurerm::Fault;
use crate::locks::Guards;
use crate::server::proto::tfplugin6::diagnostic::Severity;
use crate::server::wire;
use crate::value::Diagnostic;

/// How long azfix looks for an object that Azure has said it made.
const PATIENCE: Duration = Duration::from_mins(5);

impl Write<'_> {
    pub(super) async fn create(&self, turn: Option<Guards>) -> Result<Answer, Fault> {
        let Some(id) = self.id.as_deref().filter(|_| self.call.gets(Fix::NoOrphans)) else {
            return self.send(self.request.clone()).await;
        };
        let as_planned = self.planned.without_unknowns().with("id", id.into());
        // Only what was seen to be absent can be this create's own. A stranger in state would be destroyed.
        let was_absent = matches!(self.read(&as_planned).await, Read::Absent);
        if !was_absent {
            log::debug!("{id}: It may exist already, so a failed create will leave it out of state");
        }
        let answer = self.send(self.request.clone()).await?;
        drop(turn);
        if was_absent && answer.state().is_null() {
            return Ok(self.recover(id, &as_planned, answer).await);
        }
        Ok(answer)
    }

    async fn recover(&self, id: &str, as_planned: &State, answer: Answer) -> Answer {
        let fate = answer.fate();
        let patience = match fate {
            Fate::Finished | Fate::Unseen => PATIENCE,
            Fate::Accepted | Fate::Lost => LAG,
            Fate::Refused if self.row.is_some_and(|row| row.is_made_in_steps) => Duration::ZERO,
            Fate::Refused | Fate::NotSent => return answer,
        };
        let read = self.read_until_present(as_planned, patience).await;
        let mut diagnostics = answer.diagnostics();
        match (read, fate) {
            (Read::Present { state, identity }, _) => {
                self.trace.note("Azure has the resource all the same, so azfix has put it in state");
                if fate == Fate::Finished || (fate == Fate::Unseen && self.has_succeeded(id).await) {
                    diagnostics.retain(|it| it.severity() != Severity::Error);
                }
                self.answer(&state.with_nulls_of(&self.planned), identity, diagnostics)
            }
            (Read::Absent, Fate::Accepted | Fate::Lost) | (_, Fate::Refused) => answer,
            // After a stop azurerm reads nothing. The next refresh drops the resource if it was never made.
            (Read::Absent | Read::Failed, _) => {
                let detail = format!(
                    "Azure may have made {id}, so it is in state as tainted. The next plan forgets it if it does not \
                     exist. If it is healthy, keep it with `terraform untaint`."
                );
                let error = Diagnostic::error("The new resource could not be read", detail);
                diagnostics.extend(wire::diagnostics(error.into()));
                self.answer(as_planned, None, diagnostics)
            }
        }
    }

    async fn read_until_present(&self, state: &State, patience: Duration) -> Read {
        let (until, mut backoff) = (self.deadline.min(Instant::now() + patience), Backoff::rereading());
        loop {
            let read = self.read(state).await;
            if !matches!(read, Read::Absent) || Instant::now() >= until {
                return read;
            }
            let wait = self.pause(&mut backoff, "Azure does not show the new resource yet.");
            if self.call.stop.run_until_cancelled(wait).await.is_none() {
                return Read::Failed;
            }
        }
    }

    /// Finishes azurerm's poll. A type with tag routes is left out, as its create may have steps after the poll.
    async fn has_succeeded(&self, id: &str) -> bool {
        let poll = async {
            let get = Request::get(id, self.family.filter(|family| family.tag_routes.is_empty())?.api_version?);
            self.call.azfix.arm(id, &self.trace).await?.settled(&get).await.ok()?
        };
        let at_rest = self.in_time(Box::pin(poll)).await.flatten();
        at_rest.is_some_and(|object| !ProvisioningState::has_failed(&object.body))
    }
}
