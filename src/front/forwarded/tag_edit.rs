//! An update of nothing but `tags` sends tags alone. If Azure does not show them then, azurerm makes its own write.

use tokio::time::Instant;

use super::Fix;
use super::answer::Answer;
use super::state::State;
use super::write::{PLANNED_IDENTITY, Write, identity_in};
use crate::arm::{Backoff, Client, Error, ProvisioningState, Request};
use crate::engine::{self, LAG};
use crate::front::azurerm::Fault;
use crate::id;
use crate::mapping::tags::{self, TagEdit};
use crate::schema::TagRoute;
use crate::value::{Diagnostic, Json};

impl Write<'_> {
    /// `None` leaves the write to azurerm.
    pub(super) async fn edit_tags(&self) -> Result<Option<Answer>, Fault> {
        let (call, prior, planned) = (self.call, &self.prior, &self.planned.without_unknowns());
        if !(changes_only_tags(prior, planned) && call.gets(Fix::TagsAlone)) {
            return Ok(None);
        }
        let policy = call.tag_policy(prior)?;
        let Some((before, set)) = prior.tags().zip(planned.tags()) else { return Ok(None) };
        let [before, set] = [before, set].map(|tags| tags.filter(|name, _| !policy.ignores(name)));
        let edit = TagEdit { removed: before.filter(|name, _| !set.has(name)), set };

        if self.in_time(self.try_routes(&edit)).await.flatten() == Some(true) {
            return Ok(Some(self.answer(planned, identity_in(&self.request, PLANNED_IDENTITY), Vec::new())));
        }
        if call.stop.is_cancelled() {
            let detail =
                "Terraform was interrupted before Azure showed the new tags. The next plan shows what is left.";
            return Err(Diagnostic::error("Interrupted", detail).into());
        }
        Ok(None)
    }

    /// Whether Azure shows the tags. `None` if no route took them.
    async fn try_routes(&self, edit: &TagEdit) -> Option<bool> {
        let (family, id) = (self.family?, self.prior.text("id").filter(|id| id::is_resource_id(id))?);
        let object = Object { arm: self.call.azfix.arm(id, &self.trace).await?, id, api_version: family.api_version? };
        let _turn = self.call.turns.take_alone(self.call.type_name, id).await;
        for &route in family.tag_routes {
            match Box::pin(object.edit(route, edit)).await {
                Ok(is_shown) => return Some(is_shown),
                Err(error) => log::info!("{id}: The tags could not be sent by {route:?}. {error}"),
            }
        }
        None
    }
}

/// What is unknown does not count. azurerm's SDK plans that of every list that is null in state.
pub(super) fn changes_only_tags(prior: &State, planned: &State) -> bool {
    let planned = planned.without_unknowns();
    *prior != planned && prior.with("tags", planned.get("tags").clone()) == planned
}

struct Object<'a> {
    arm: Client,
    id: &'a str,
    api_version: &'static str,
}

impl Object<'_> {
    /// Whether Azure shows the edit afterwards. Each try begins with a GET, which settles a lost reply.
    async fn edit(&self, route: TagRoute, edit: &TagEdit) -> Result<bool, Error> {
        let mut backoff = Backoff::retrying();
        loop {
            let Some(before) = self.healthy().await? else { return Ok(false) };
            if shows(&before, edit) {
                return Ok(true);
            }
            let wanted = edit.applied_to(&tags::of(&before)).spelled_like(&edit.set);
            let request = engine::tags::request(route, self.id, self.api_version, &before, &wanted);
            let write = async { self.arm.follow(&request, &self.arm.send(&request).await?).await };
            match write.await {
                Ok(_) => return self.confirm(edit, &before).await,
                Err(error) => self.arm.back_off(&mut backoff, &self.arm.check_retry(error)?).await,
            }
        }
    }

    async fn confirm(&self, edit: &TagEdit, before: &Json) -> Result<bool, Error> {
        let (until, mut backoff) = (Instant::now() + LAG, Backoff::rereading());
        while let Some(body) = self.healthy().await? {
            let is_shown = shows(&body, edit);
            // Only an unchanged object may be a replica's old copy.
            if is_shown || body != *before || Instant::now() >= until {
                return Ok(is_shown);
            }
            self.arm.pause(&mut backoff, None, "Azure does not show the new tags yet.").await;
        }
        Ok(false)
    }

    /// The object at rest, unless it is gone or `Failed`. Only a whole write mends a `Failed` object.
    async fn healthy(&self) -> Result<Option<Json>, Error> {
        let at_rest = self.arm.settled(&Request::get(self.id, self.api_version)).await?;
        Ok(at_rest.map(|answer| answer.body).filter(|body| !ProvisioningState::has_failed(body)))
    }
}

/// A name counts only in its exact spelling, as it does for azurerm.
fn shows(body: &Json, edit: &TagEdit) -> bool {
    edit.set.iter().all(|(name, value)| body["tags"][name] == value)
        && !tags::of(body).iter().any(|(name, _)| edit.removed.has(name))
}
