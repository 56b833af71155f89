//! A resource that is a slice of another's object. Its create and its delete are updates of that host, under the
//! host's locks and through the host's extension.

use super::reread::{BRIEF_LAG, Doubt, LAG};
use super::unfinished::{self, Stage};
use super::{Context, Failure, Fallible, Sent, update};
use crate::arm::ProvisioningState;
use crate::mapping::{self, Edit, Live, Scope};
use crate::schema::{Deletion, Slice};
use crate::value::{Json, Value};

pub(super) async fn create(cx: &Context<'_>, edit: &Edit<'_>, slice: &Slice) -> Fallible {
    read_host(cx).await?;
    cx.lock().await;
    let mut live = Live::new(cx.id.clone(), cx.get_at_rest(&cx.get()).await?.body);
    if (slice.exists)(&live.body, &cx.id) && cx.outlast_predecessor().await {
        live.body = cx.get_at_rest(&cx.get()).await?.body;
    }
    if (slice.exists)(&live.body, &cx.id) {
        let is_same = mapping::unstored(edit, &cx.state_of(&live, &edit.planned, Scope::Managed)).is_empty();
        if !is_same {
            let (host, noun) = (slice.host.noun, cx.resource.noun);
            return Err(Failure::Message(format!(
                "The {host} has one {noun} at most, and it has another already. azfix has written nothing.\n\nIf \
                 another resource manages that {noun}, declare these values there. If none does, import {} with all \
                 that it should keep declared, since an apply removes the rest.",
                cx.id
            )));
        }
        // A destroy leaves a key behind, so the very same key may be taken up again, at no risk to it.
        if !matches!(slice.deletion, Deletion::Impossible(_)) {
            return Err(Failure::Exists);
        }
    }
    check_host(cx, slice, &live.body)?;
    cx.extension.write_object(cx, edit).await?;
    if (slice.is_built_in)(cx.planned) { Ok(()) } else { await_existence(cx, slice, true).await }
}

pub(super) async fn update(cx: &Context<'_>, edit: &Edit<'_>, slice: &Slice) -> Fallible<Value> {
    if edit.changes_object() && slice.check_host.is_some() {
        check_host(cx, slice, &cx.get_at_rest(&cx.get()).await?.body)?;
    }
    update::update(cx, edit).await
}

fn check_host(cx: &Context<'_>, slice: &Slice, host: &Json) -> Fallible {
    slice.check_host.map_or(Ok(()), |check| check(host, cx.planned).map_err(Failure::Message))
}

pub(super) async fn delete(cx: &Context<'_>, slice: &Slice) -> Fallible {
    let remove = match slice.deletion {
        Deletion::Removes(remove) => remove,
        Deletion::Impossible(consequence) => {
            cx.warn(format!("The {} leaves state and stays in Azure", cx.resource.noun), consequence);
            return Ok(());
        }
    };
    let Some(body) = cx.find_expected(&cx.get(), BRIEF_LAG, |_| true).await? else { return Ok(()) };
    note_host(cx, body);
    unfinished::take_steps(cx).await?;

    // An item that cannot go, such as the built-in host name, returns to its defaults.
    let mut emptied = cx.prior.clone();
    let blocks = cx.resource.fields.iter().filter(|field| field.as_block().is_some());
    blocks.for_each(|block| emptied.set(block.name, block.default.clone()));
    let edit = Edit { removal: Some(remove), ..Edit::update(cx.resource, cx.prior, &emptied, &Default::default()) };
    match cx.extension.write_object(cx, &edit).await {
        // The host has gone meanwhile, and the slice with it.
        Err(Failure::Gone(_)) => Ok(()),
        Err(failure) => Err(failure),
        Ok(()) => await_existence(cx, slice, false).await,
    }
}

/// Whether a delete that ended in this failure may have left the host `Failed`.
pub(super) fn may_have_broken_host(cx: &Context<'_>, failure: &Failure) -> bool {
    cx.resource.slice().is_some() && (cx.sent() == Sent::Failed || matches!(failure, Failure::LeftFailed(_)))
}

/// Waits until the host shows that the slice does or does not exist, as a write should have made it.
async fn await_existence(cx: &Context<'_>, slice: &Slice, should_exist: bool) -> Fallible {
    let outcome = if should_exist { "is not there" } else { "is still there" };
    let problem =
        format!("Azure accepted the write of the {}, and the {} {outcome}.", slice.host.noun, cx.resource.noun);
    let read = || async { Ok((slice.exists)(&cx.get_at_rest(&cx.get()).await?.body, &cx.id) == should_exist) };
    let is_shown = cx.read_until(read, |is_shown| (!is_shown).then(|| Doubt(LAG, problem.clone()))).await?;
    if is_shown { Ok(()) } else { Err(Failure::Message(problem)) }
}

/// GETs the object of a resource that azfix has reason to expect. A host that is at rest and lacks the slice is doubted
/// for as long as a 404 is.
pub(super) async fn find_expected(cx: &Context<'_>) -> Fallible<Option<Json>> {
    cx.find_expected(&cx.get(), LAG, |body| may_exist_in(cx, body)).await
}

fn may_exist_in(cx: &Context<'_>, body: &Json) -> bool {
    cx.exists_in(body) || ProvisioningState::of(body).is_in_progress()
}

/// Whether a slice at this stage stays in state though its host lacks it. A host shows its old values while a write is
/// under way, and one that a write has left `Failed` needs that write again.
pub(super) fn is_pending(stage: Stage, host: &Json) -> bool {
    (stage != Stage::Confirmed && ProvisioningState::of(host).is_in_progress())
        || (stage == Stage::Failed && ProvisioningState::has_failed(host))
}

/// Reads a slice's host, whose state says which locks a write of it takes.
pub(super) async fn read_host(cx: &Context<'_>) -> Fallible {
    if cx.resource.slice().is_some() {
        let get = cx.get();
        note_host(
            cx,
            cx.find_expected(&get, LAG, |_| true).await?.ok_or_else(|| Failure::Gone(get.path().to_owned()))?,
        );
    }
    Ok(())
}

fn note_host(cx: &Context<'_>, body: Json) {
    let live = Live::new(cx.id.object.clone(), body);
    cx.host_state.get_or_init(|| mapping::read(&cx.resource.host().fields, &live, &Value::Null, Scope::Managed));
}
