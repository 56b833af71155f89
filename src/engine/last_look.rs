//! What exists after a create or an update has failed.

use std::time::Duration;

use super::apply::Run;
use super::context::within;
use super::steps::Step;
use super::{Context, Failure, Fallible, LAG, PrivateState, Sent, Stage, object, sub_resources};
use crate::arm::Cause;
use crate::mapping::{self, Scope};
use crate::schema::Operation;
use crate::value::{Json, Value};

/// How long the look at Azure may take.
const LAST_LOOK: Duration = LAG.saturating_add(Duration::from_secs(20));
/// How long it may go on after the timeout or a stop. A CI runner kills a job some seconds after it asks it to stop.
const LAST_GLANCE: Duration = Duration::from_secs(3);

/// What Azure has now, or failing that what it had taken. Null if the resource does not exist.
pub(super) async fn what_exists(cx: &Context<'_>, run: &mut Run<'_>, failure: &Failure) -> Value {
    let (is_create, sent) = (cx.operation == Operation::Create, cx.sent());
    if is_create && sent == Sent::Nothing {
        return Value::Null;
    }
    let mut taken = mapping::resolve(&cx.resource.fields, &run.taken, cx.prior);
    let doubtful_child = doubtful_child(cx, run);
    if let Some(block) = doubtful_child {
        // The new child is ours, beside one under its old name, until a read shows which of the two exists.
        let both: Value = taken[block].items().iter().chain(cx.planned[block].items()).cloned().collect();
        taken.set(block, both.without_unknowns());
    }
    let limit = LAST_LOOK.min(cx.timeout.saturating_sub(cx.began.elapsed()).saturating_add(LAST_GLANCE));
    let hurry = async {
        cx.engine.stop.cancelled().await;
        tokio::time::sleep(LAST_GLANCE).await;
    };
    let seen = tokio::select! {
        biased;
        seen = within(&cx.arm, limit, look(cx, &run.private, &taken, failure)) => seen,
        () = hurry => Err(Failure::Stopped),
    };

    // A create whose answer never came may not show yet. If it never does, the next refresh drops it.
    let may_yet_appear = match failure {
        Failure::Azure(error) => error.cause == Cause::NoAnswer || error.has_status(504),
        other => other.is_interruption(),
    };
    let mut remains = match seen {
        Ok(Some(remains)) => remains,
        _ if is_create && sent == Sent::Refused => return Value::Null,
        Ok(None) if is_create && !may_yet_appear => return Value::Null,
        _ => taken.clone(),
    };
    // A list that lags does not have the child yet, which would then pass for someone else's.
    if let Some(block) = doubtful_child.filter(|&block| remains[block].is_empty() || remains[block] == taken[block]) {
        remains.set(block, taken[block].clone());
        run.private.pending.blocks.insert(block.to_owned());
    }
    remains
}

/// The block of a child with a new name, if the step that failed may have made that child.
fn doubtful_child(cx: &Context<'_>, run: &Run<'_>) -> Option<&'static str> {
    let Step::Block(sub_resource) = run.todo.front()? else { return None };
    let block = cx.resource.block_in(sub_resource)?.name;
    let name = cx.planned[block][0].get("name").as_str()?;
    let is_new = !cx.prior[block].items().iter().any(|old| old.get("name").text().eq_ignore_ascii_case(name));
    let path = format!("{}/{name}", cx.path_of(sub_resource));
    (is_new && cx.sent_to(&path).may_have_landed() && !cx.log().has_deleted(&path)).then_some(block)
}

async fn look(cx: &Context<'_>, private: &PrivateState, taken: &Value, failure: &Failure) -> Fallible<Option<Value>> {
    let (is_create, sent) = (cx.operation == Operation::Create, cx.sent());
    let is_expected = is_create && sent.may_have_landed() && !matches!(failure, Failure::Gone(_));
    let is_on_its_way = |host: &Json| !cx.exists_in(host) && Stage::Provisioning.outlasts_absence(host);
    let patience = if is_expected { LAG } else { Duration::ZERO };
    let found = cx.find_expected(&cx.get(), patience, |body| cx.exists_in(body) || is_on_its_way(body)).await?;
    if is_expected && found.as_ref().is_some_and(is_on_its_way) {
        return Ok(Some(taken.clone()));
    }
    let is_it = |body: &Json| cx.exists_in(body) && (!is_create || object::is_made_by_this_create(sent, body));
    let Some(body) = found.filter(is_it) else { return Ok(None) };

    let (live, _) = sub_resources::read_for(cx, body, &cx.resource.fields, taken, Scope::Managed).await;
    let mut state = cx.state_of(&live, taken, Scope::Managed);
    private.copy_refused(taken, &mut state);
    Ok(Some(state))
}
