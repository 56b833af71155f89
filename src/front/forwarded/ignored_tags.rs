//! `ignore_tags`. State keeps all that azurerm reads, and azurerm is told that an ignored tag is to stay as it is.

use std::sync::LazyLock;

use bytes::Bytes;
use rmpv::Value as Wire;

use super::answer::Answer;
use super::state::{State, entries};
use super::write::{PLANNED_STATE, PRIOR_STATE, Read, Write};
use super::{Fix, Forwarded};
use crate::front::azurerm::Fault;
use crate::front::wire::protobuf;
use crate::provider;
use crate::schema::tags::Policy;
use crate::value::Diagnostics;

/// A field of the request for a plan, and one of its reply.
const PROPOSED_NEW_STATE: u32 = 3;
const LEGACY_TYPE_SYSTEM: u32 = 5;

impl Forwarded<'_> {
    /// azurerm's reply to `PlanResourceChange`.
    pub(super) async fn plan_keeping_ignored(&self, request: Bytes) -> Result<Bytes, Fault> {
        let (prior, proposed) = (State::read(&request, PRIOR_STATE), State::read(&request, PROPOSED_NEW_STATE));
        let keeping = keep_ignored(&self.tag_policy(&prior)?, &prior, &proposed);
        if keeping != proposed {
            let request = keeping.write(&request, PROPOSED_NEW_STATE).into();
            let reply = self.azurerm.call("PlanResourceChange", request).await?;
            // Terraform lets only the types of azurerm's older SDK plan other tags than are configured.
            if protobuf::field(&reply, LEGACY_TYPE_SYSTEM) == [1] {
                return Ok(reply);
            }
        }
        self.azurerm.call("PlanResourceChange", request).await
    }

    /// What is ignored on this resource, which is nothing unless it exists and has ARM tags.
    pub(super) fn tag_policy(&self, prior: &State) -> Result<Policy, Diagnostics> {
        static POLICY: LazyLock<Result<Policy, Diagnostics>> =
            LazyLock::new(|| Ok(provider::by_variables("ignore_tags")?.tags));
        let is_in_arm = prior.text("id").is_some_and(|id| id.starts_with("/subscriptions/"));
        if is_in_arm && prior.has("tags") && self.gets(Fix::IgnoreTags) {
            POLICY.clone()
        } else {
            Ok(Policy::default())
        }
    }
}

impl Write<'_> {
    /// Has azurerm make the update, with each ignored tag as Azure has it now.
    pub(super) async fn update(&self) -> Result<Answer, Fault> {
        let policy = self.call.tag_policy(&self.prior)?;
        if policy.ignored_keys.is_empty() && policy.ignored_prefixes.is_empty() {
            return self.send(self.request.clone()).await;
        }
        let Read::Present { state: live, .. } = self.read(&self.prior).await else {
            return self.send(self.request.clone()).await;
        };
        // On both sides, so that azurerm sees no change that the plan did not show.
        let request = keep_ignored(&policy, &live, &self.prior).write(&self.request, PRIOR_STATE);
        let request = keep_ignored(&policy, &live, &self.planned).write(&request, PLANNED_STATE);
        let answer = self.send(request.into()).await?;
        // Dependents were planned with the plan's tags. The next refresh brings the new values.
        Ok(answer.with_state(&keep_ignored(&policy, &self.planned, &answer.state())))
    }
}

/// `state` with the ignored tags of `source` in place of its own.
fn keep_ignored(policy: &Policy, source: &State, state: &State) -> State {
    let is_ignored = |(name, _): &&(Wire, Wire)| name.as_str().is_some_and(|name| policy.ignores(name));
    let (kept, own) = (entries(source.get("tags")).iter().filter(is_ignored), entries(state.get("tags")));
    // An unknown map is left for the plan that Terraform makes at apply.
    if state.get("tags").is_ext() || kept.clone().eq(own.iter().filter(is_ignored)) {
        return state.clone();
    }
    state.with("tags", Wire::Map(own.iter().filter(|tag| !is_ignored(tag)).chain(kept).cloned().collect()))
}
