//! Refreshing a resource.

use futures::future::try_join;

use super::private_state::Arrival;
use super::reread::{BRIEF_LAG, LAG};
use super::sub_resources::{self, Readings, Unread};
use super::{Context, Engine, Failure, Fallible, Outcome, PrivateState, Stage, ending};
use crate::arm::ProvisioningState;
use crate::mapping::{self, Live, Reading, Scope, tags};
use crate::schema::{Address, Operation, Resource, Role, SubResource};
use crate::value::{Diagnostics, Json, Value};

impl Engine {
    /// Refreshes `prior`, which after an import holds only an ID.
    pub(crate) async fn read(
        &self,
        resource: &Resource,
        prior: &Value,
        mut private: PrivateState,
        scope: Scope,
    ) -> Result<Outcome, Diagnostics> {
        let cx = Context::on(self, resource, Operation::Read, [prior, &Value::Null])?;
        let (mut state, mut diagnostics) = match cx.bounded(read(&cx, &mut private, scope)).await {
            Ok(refreshed) => refreshed,
            Err(Failure::Gone(_)) => (Value::Null, Diagnostics::default()),
            Err(failure) => return Err(cx.error(&failure).into()),
        };
        diagnostics.extend(ending::delay_warning(&cx));
        // A key has no computed attribute to make a diff with, so state lacks it until Azure has finished with it.
        if private.pending.stage != Stage::Confirmed && !state.is_null() {
            let keys = resource.fields.iter().filter(|it| it.is_weaker.is_some() && matches!(it.role, Role::Required));
            keys.for_each(|key| state.set(key.name, key.default.clone()));
        }
        private.arrival = match private.arrival {
            _ if scope != Scope::Managed => None,
            _ if widened(&cx, scope) == Scope::Everything => Some(Arrival::Imported),
            Some(Arrival::Imported) => Some(Arrival::FirstPlan),
            _ => (!private.is_ours).then_some(Arrival::FirstPlan),
        };
        private.is_ours = true;
        Ok(Outcome { state, private, diagnostics })
    }
}

/// GETs the resource side by side with the sub-resources that stand alone. They are dropped if that GET fails.
async fn read(cx: &Context<'_>, private: &mut PrivateState, scope: Scope) -> Fallible<(Value, Diagnostics)> {
    let stage = private.pending.stage;
    let is_just_created = stage != Stage::Confirmed;
    let itself = async {
        match from_snapshot(cx, private).await {
            Some(body) => Ok((body, is_in_list(cx))),
            None => Ok((get(cx, stage).await?, false)),
        }
    };
    let mut alone = to_refresh(cx, scope);
    alone.retain(|sub_resource| sub_resource.stands_alone() && !is_just_created);
    let ahead = async { Fallible::Ok(sub_resources::read_together(cx, alone, &Json::Null, &Value::Null).await) };
    let ((mut body, is_from_list), ahead) = try_join(itself, ahead).await?;

    // A list may still show what has been deleted. A sub-resource that Azure has just read proves that it has not.
    let is_proof = |reading: &Fallible<Reading>| matches!(reading, Ok(Reading::Found(json)) if !json.is_null());
    if is_from_list && !ahead.iter().any(|(_, reading)| is_proof(reading)) {
        body = get(cx, stage).await?;
    }

    if private.pending.is_awaited(&body) || !cx.exists_in(&body) {
        return Ok((cx.prior.clone(), Diagnostics::default()));
    }
    refresh(cx, body, ahead, private, scope).await
}

async fn get(cx: &Context<'_>, stage: Stage) -> Fallible<Json> {
    let patience = if stage == Stage::Confirmed { BRIEF_LAG } else { LAG };
    let is_it = |body: &Json| cx.exists_in(body) || stage.outlasts_absence(body);
    let found = cx.find_expected(&cx.get(), patience, is_it).await?;
    found.filter(is_it).ok_or_else(|| Failure::Gone(cx.id.to_string()))
}

/// A list may lag, so it can only confirm the etag that state was read at. A parent's JSON is a GET like any other.
async fn from_snapshot(cx: &Context<'_>, private: &PrivateState) -> Option<Json> {
    let is_wanted = cx.engine.settings.refresh_by_lists.unwrap_or(!is_in_list(cx));
    let is_eligible = cx.resource.is_listed_alike && is_wanted && private.pending.is_empty();
    if !is_eligible || (is_in_list(cx) && private.etag.is_none()) {
        return None;
    }
    let body = Box::pin(cx.engine.snapshots.find(cx)).await?;
    (!is_in_list(cx) || sub_resources::settled_etag(&body) == private.etag).then_some(body)
}

fn is_in_list(cx: &Context<'_>) -> bool {
    !matches!(cx.resource.address, Address::InParent { .. })
}

/// The prior state, refreshed from `body` and the sub-resources, of which some may have been read `ahead`.
pub(super) async fn refresh(
    cx: &Context<'_>,
    body: Json,
    ahead: Readings,
    private: &mut PrivateState,
    scope: Scope,
) -> Fallible<(Value, Diagnostics)> {
    let is_unchanged = private.etag.is_some() && private.etag == sub_resources::settled_etag(&body);
    let mut remaining = to_refresh(cx, scope);
    remaining.retain(|it| !(is_unchanged && it.is_linked()) && ahead.iter().all(|(read, _)| read.name != it.name));
    let (live, mut unread) = sub_resources::complete(cx, body, ahead, remaining, cx.prior, widened(cx, scope)).await;
    // A `Failed` object may lack its sub-resources, and a plan has to be possible for its repair or its replacement.
    // Pending blocks show as a diff, read or not.
    if !ProvisioningState::has_failed(&live.body) {
        let mut settled = cx.prior.clone();
        private.pending.blocks.iter().for_each(|block| settled.set(block, Value::Null));
        unread.fail_if(|it| sub_resources::is_declared(cx, it, &settled))?;
    }

    let mut state = cx.state_of(&live, cx.prior, widened(cx, scope));
    if !is_unchanged {
        private.etag = sub_resources::etag_of_links(cx, &live);
    }
    reconcile(cx, &live, private, &mut state);
    if !private.is_ours && scope == Scope::Managed {
        state = mapping::without_default_blocks(&cx.resource.fields, state);
    }
    Ok((state, warnings(cx, &live, &unread)))
}

/// Brings what azfix remembers up to date with what Azure shows, and the other way round.
fn reconcile(cx: &Context<'_>, live: &Live, private: &mut PrivateState, state: &mut Value) {
    private.pending.refresh(&live.body, cx.resource.slice().is_some());
    if std::mem::take(&mut private.has_unsent) {
        *state = mapping::without_unreturned(&cx.resource.fields, state);
    }
    if ProvisioningState::of(&live.body) == ProvisioningState::Settled {
        private.refused.clear();
    }
    if cx.resource.unfinished_marker.is_none() && ProvisioningState::has_failed(&live.body) {
        blank_refused(cx, private, state);
    } else {
        // The refused arguments keep their prior values, so that the next apply sends them again.
        private.copy_refused(cx.prior, state);
    }

    let policy = &cx.engine.settings.tags;
    if cx.resource.has_tags() && !policy.defaults.has_unknown() {
        if let Some(shared) = &private.shared_tags {
            tags::release_moved(policy, shared, state);
        }
        private.shared_tags = Some(tags::shared_names(policy, state));
    }
}

/// Where a failed update has left its value showing, state takes neither that nor the prior one. With no marker to
/// make a diff, a configuration that went back to the prior value would otherwise plan nothing.
fn blank_refused(cx: &Context<'_>, private: &PrivateState, state: &mut Value) {
    for field in cx.resource.fields.iter().filter(|field| private.refused.contains(field.name)) {
        if state[field.name] != cx.prior[field.name] {
            state.set(field.name, field.default.clone());
        }
    }
}

fn warnings(cx: &Context<'_>, live: &Live, unread: &Unread) -> Diagnostics {
    let mut warnings = unread.warnings(cx);
    if ProvisioningState::has_failed(&live.body) {
        let advice =
            "Its last operation failed, and it may not work. An update may heal it; if not, apply with -replace.";
        warnings.push(cx.warning(format!("Azure reports the {} as Failed", cx.resource.host().noun), advice));
    }
    warnings
}

/// An import's state holds only an ID, and takes in everything.
fn widened(cx: &Context<'_>, scope: Scope) -> Scope {
    let mut attributes = cx.prior.entries();
    if attributes.all(|(name, value)| name == "id" || value.is_empty()) { Scope::Everything } else { scope }
}

fn to_refresh(cx: &Context<'_>, scope: Scope) -> Vec<SubResource> {
    sub_resources::needed(cx, &cx.resource.fields, cx.prior, widened(cx, scope))
}
