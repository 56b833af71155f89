//! A tag edit sends tags, and nothing else while any route will take them so.

use serde_json::json;

use super::lag::{LAG, Rereads};
use super::{Context, Failure, Fallible, Sent, object};
use crate::arm::{Cause, Class, Error, Request};
use crate::mapping::Edit;
use crate::mapping::tags::{self, TagEdit};
use crate::schema::tags::Tags;
use crate::schema::{TagRoute, lens};
use crate::value::Json;

const TAGS_API_VERSION: &str = "2021-04-01";

/// Tries the resource's tag routes in order. The closing GET of the update warns of any tag that is not as planned.
pub(super) async fn write(cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
    let tag_edit = TagEdit::new(edit, &cx.engine.settings.tags);
    let mut routes = cx.resource.tag_routes.iter().copied().filter(|_| !tag_edit.is_empty()).peekable();
    let mut refusals = Vec::new();
    cx.progress().in_flight = changed_fields(edit);
    while let Some(route) = routes.next() {
        match cx.retry_write(|| attempt(cx, route, &tag_edit)).await {
            Ok(None) => break,
            Ok(Some(before)) => {
                let is_worth_a_patch = routes.peek() == Some(&TagRoute::Patch);
                if is_worth_a_patch && was_ignored(cx, &tag_edit, &before).await? {
                    return patch_as_well(cx, &tag_edit).await;
                }
                cx.note_overwritten(cx.get().path(), Some(&before));
                break;
            }
            Err(Failure::Azure(error)) if routes.peek().is_some() && rules_out_this_route_only(&error) => {
                if cx.sent() == Sent::Failed {
                    cx.note_changed();
                }
                refusals.push((route, error.into()));
            }
            Err(failure) if refusals.is_empty() || routes.peek().is_some() => return Err(failure),
            Err(failure) => {
                refusals.push((route, failure));
                return Err(Failure::NoTagRoute(refusals));
            }
        }
    }
    Ok(())
}

/// The attributes that show a tag edit.
pub(super) fn changed_fields(edit: &Edit) -> Vec<&'static str> {
    ["tags", "tags_all"].into_iter().filter(|name| edit.prior.get(name) != edit.planned.get(name)).collect()
}

/// The object's JSON before the write, or `None` if it has the tags already.
async fn attempt(cx: &Context<'_>, route: TagRoute, tag_edit: &TagEdit) -> Fallible<Option<Json>> {
    let body = object::before_write(cx).await?;
    let live = tags::of(&body);
    let wanted = tag_edit.applied_to(&live);
    if wanted == live {
        return Ok(None);
    }
    let id = cx.id.object.to_string();
    object::send_in_any_version(cx, |api_version| request(route, &id, api_version, &body, &wanted)).await?;
    Ok(Some(body))
}

/// The request by which `route` gives the object at `id` the `wanted` tags. `body` is what a GET of it has just shown.
pub(crate) fn request(route: TagRoute, id: &str, api_version: &'static str, body: &Json, wanted: &Tags) -> Request {
    let (live, etag) = (tags::of(body), body["etag"].as_str());
    match route {
        TagRoute::TagsApi => {
            // `Replace` also removes the last tag, where a delete lock would refuse a DELETE.
            let removes_none = live.iter().all(|(name, _)| wanted.has(name));
            let (operation, tags) =
                if removes_none { ("Merge", wanted.not_in(&live)) } else { ("Replace", wanted.clone()) };
            let patch = json!({"operation": operation, "properties": {"tags": tags.to_json()}});
            Request::patch(format!("{id}/providers/Microsoft.Resources/tags/default"), TAGS_API_VERSION, patch)
        }
        TagRoute::Patch => Request::patch(id, api_version, json!({"tags": wanted.to_json()})).if_match(etag),
        TagRoute::Put => {
            let mut echo = body.clone();
            lens::put(&mut echo, "tags", wanted.to_json());
            Request::put(id, api_version, echo).if_match(etag)
        }
    }
}

/// Whether a route that has accepted the edit seems to have ignored it, or its removals. If the object has changed and
/// a tag merely has another value, a policy has rewritten that, and would on any route.
async fn was_ignored(cx: &Context<'_>, tag_edit: &TagEdit, before: &Json) -> Fallible<bool> {
    let mut rereads = Rereads::new();
    loop {
        let body = cx.get_at_rest(&cx.get()).await?.body;
        if body != *before {
            return Ok(tags::of(&body).iter().any(|(name, _)| tag_edit.removed.has(name)));
        }
        if !rereads.wait(cx, LAG, "Azure does not show the new tags yet.").await {
            return Ok(true);
        }
    }
}

/// A PATCH of tags costs little. A PUT is never tried once Azure has accepted the tags, and a refusal is no error then.
async fn patch_as_well(cx: &Context<'_>, tag_edit: &TagEdit) -> Fallible {
    match cx.retry_write(|| attempt(cx, TagRoute::Patch, tag_edit)).await {
        Ok(before) => cx.note_overwritten(cx.get().path(), before.as_ref()),
        Err(failure) => log::warn!("{}: A second try at the tags failed. {failure}", cx.id),
    }
    Ok(())
}

/// A lock or a policy stops every route, and a transient error has been retried already.
fn rules_out_this_route_only(error: &Error) -> bool {
    error.class() == Class::Final && matches!(error.cause, Cause::Status(400..=499 | 501) | Cause::Operation)
}
