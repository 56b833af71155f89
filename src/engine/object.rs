//! The one loop that changes an existing object: lock, GET, overlay, write, poll.
//!
//! Each attempt starts from a GET. That settles a lost reply and a stale etag, and keeps what others have written.

use super::{Context, Failure, Fallible, Sent, sub_resources, tags};
use crate::arm::{Completion, ProvisioningState, Request};
use crate::mapping::{self, Edit, Live, Reading, Write};
use crate::schema::{Change, Field, SubResource, Update};
use crate::value::Json;

/// Brings the resource's own object into line with the edit, and says whether that took a write. An object that is
/// `Failed` is written even if it shows the edit already, since its values prove nothing.
pub(crate) async fn write_as(cx: &Context<'_>, edit: &Edit<'_>, how: Update) -> Fallible<bool> {
    let fields = edit.changed(None);
    cx.progress().in_flight =
        fields.iter().flat_map(|field| names(edit, field)).chain(tags::changed_fields(edit)).collect();
    let completion = cx.retry_write(|| attempt_object(cx, edit, how)).await?;
    if let Some(completion) = completion {
        let ended = cx.await_end(&cx.get(), completion).await;
        // An operation that has succeeded is no longer in doubt because a read after it is refused.
        let is_only_unread = completion == Completion::Succeeded && matches!(ended, Err(Failure::Azure(_)));
        if ended.is_ok() || is_only_unread {
            cx.progress().in_flight.clear();
        }
        ended?;
    }
    cx.record(&fields);
    Ok(completion.is_some())
}

/// The field's name and, if it is a block that changes in part, those parts as `block.member`.
fn names(edit: &Edit, field: &Field) -> Vec<String> {
    let mut names = vec![field.name.to_owned()];
    if let (Some(nested), [prior], [planned]) =
        (field.nested(), edit.prior[field.name].items(), edit.planned[field.name].items())
        && nested.max == Some(1)
    {
        let change = Change { fields: &nested.fields, prior, planned };
        let members = nested.fields.iter().filter(|member| change.alters(member));
        names.extend(members.map(|member| format!("{}.{}", field.name, member.name)));
    }
    names
}

async fn attempt_object(cx: &Context<'_>, edit: &Edit<'_>, how: Update) -> Fallible<Option<Completion>> {
    let (live, policy) = (Live::new(cx.id.clone(), before_write(cx).await?), &cx.engine.settings.tags);
    let write = match mapping::update(edit, &live, None, &live.body, how, policy) {
        Some(write) => write,
        None if ProvisioningState::has_failed(&live.body) => mapping::rewrite(edit, &live, how, policy),
        None if cx.sent() == Sent::Possibly => {
            // An earlier attempt has worked, and its reply was lost.
            cx.note_landed();
            cx.note_changed();
            return Ok(None);
        }
        None => return Ok(None),
    };
    let completion = cx.extension.send(cx, write, &live.body).await?;
    cx.note_overwritten(cx.get().path(), Some(&live.body));
    Ok(Some(completion))
}

/// The default of [`Extension::send`](super::Extension::send).
pub(crate) async fn send(cx: &Context<'_>, write: Write, before: &Json) -> Fallible<Completion> {
    let request = |api_version| match &write {
        Write::Patch(body) => Request::patch(&cx.id.object, api_version, body.clone()),
        Write::Put(body) => Request::put(&cx.id.object, api_version, body.clone()),
    };
    send_in_any_version(cx, |api_version| request(api_version).if_match(before["etag"].as_str())).await
}

/// Sends a write of the object at its usual API version, or at a newer one if that is what Azure's refusal calls for.
pub(super) async fn send_in_any_version(
    cx: &Context<'_>,
    request: impl Fn(&'static str) -> Request,
) -> Fallible<Completion> {
    match (cx.send(&request(cx.resource.api_version)).await, cx.resource.host().newer_api) {
        (Err(Failure::Azure(error)), Some(newer)) if error.has_code(newer.after) => {
            cx.log_retry(&format!("at API version {}", newer.version), &error);
            cx.send(&request(newer.version)).await
        }
        (sent, _) => sent,
    }
}

/// Brings a child that always exists into line with the edit.
pub(super) async fn write_setting(cx: &Context<'_>, edit: &Edit<'_>, setting: &SubResource, how: Update) -> Fallible {
    let blocks = edit.changed(Some(setting.name));
    let write = || cx.retry_write(|| attempt_setting(cx, edit, setting, how));
    let was_in_line = write().await?.is_none();
    if was_in_line && blocks.iter().any(|block| cx.planned[block.name].is_set()) && cx.outlast_predecessor().await {
        write().await?;
    }
    cx.record(&blocks);
    Ok(())
}

/// `None` if the setting is in line already.
async fn attempt_setting(
    cx: &Context<'_>,
    edit: &Edit<'_>,
    setting: &SubResource,
    how: Update,
) -> Fallible<Option<Completion>> {
    let mut live = Live::new(cx.id.clone(), before_write(cx).await?);
    sub_resources::read_resent_secrets(cx, edit, setting, &mut live).await?;
    let path = cx.path_of(setting);
    let current = cx.get_at_rest(&Request::get(&path, setting.api_version)).await?;
    if let Some(first_seen) = &mut cx.progress().first_seen {
        first_seen.sub_resources.entry(setting.name).or_insert_with(|| Reading::Found(current.body.clone()));
    }
    let etag = current.body["etag"].as_str().or(current.header("etag"));

    let request = match mapping::update(edit, &live, Some(setting.name), &current.body, how, &cx.engine.settings.tags) {
        // A setting may take no PATCH without this header.
        Some(Write::Patch(body)) => Request::patch(&path, setting.api_version, body).if_match(etag.or(Some("*"))),
        Some(Write::Put(body)) => Request::put(&path, setting.api_version, body).if_match(etag),
        None => return Ok(None),
    };
    cx.send(&request).await.map(Some)
}

/// The object's JSON, once it can take a write.
pub(super) async fn before_write(cx: &Context<'_>) -> Fallible<Json> {
    let body = cx.get_at_rest(&cx.get()).await?.body;
    cx.progress().first_seen.get_or_insert_with(|| Live::new(cx.id.clone(), body.clone()));
    Ok(body)
}
