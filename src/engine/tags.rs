//! A tag edit sends tags, and nothing else while any route will take them so.

use serde_json::json;

use super::{Context, Failure, Fallible, Sent, object};
use crate::arm::Request;
use crate::mapping::Edit;
use crate::mapping::tags::{self, TagEdit};
use crate::schema::tags::Tags;
use crate::schema::{TagRoute, lens};
use crate::value::Json;

const TAGS_API_VERSION: &str = "2021-04-01";
const UNCHANGED: &str = "Azure accepted the write, and does not show the edit. If a policy sets a tag that the edit \
                         changes, name that tag in the provider's `ignore_tags`.";

/// What became of a write of tags that Azure did not refuse.
#[derive(PartialEq)]
enum Effect {
    Taken,
    /// The object was written, and its tags are as before. That is what a policy does.
    Overruled,
    Ignored,
}

/// Tries the resource's tag routes in order, whatever each answers, until the object shows the edit.
/// `is_sent_along` says that a write of the object has carried the tags already.
pub(super) async fn write(cx: &Context<'_>, edit: &Edit<'_>, is_sent_along: bool) -> Fallible {
    let tag_edit = TagEdit::new(edit, &cx.engine.settings.tags);
    let has_taken = async || {
        let first_seen = cx.progress().first_seen.as_ref().map(|live| live.body.clone()).unwrap_or_default();
        Fallible::Ok(effect(cx, edit, &first_seen).await? == Effect::Taken)
    };
    if tag_edit.is_empty() || (is_sent_along && has_taken().await?) {
        return Ok(());
    }
    let (mut answers, mut is_overruled) = (Vec::new(), false);
    cx.progress().in_flight = changed_fields(edit);
    for &route in cx.resource.tag_routes {
        match cx.retry_write(|| attempt(cx, route, &tag_edit)).await {
            Ok(None) => return Ok(()),
            Ok(Some(before)) => match effect(cx, edit, &before).await? {
                Effect::Taken => return Ok(()),
                Effect::Overruled if route != TagRoute::TagsApi => is_overruled = true,
                _ => answers.push((route, Failure::Message(UNCHANGED.into()))),
            },
            Err(Failure::Azure(error)) if error.request != cx.get().to_string() => {
                if cx.sent() == Sent::Failed {
                    cx.note_changed();
                } else if error.leaves_doubt() && has_taken().await? {
                    return Ok(());
                }
                answers.push((route, error.into()));
            }
            Err(failure) => return Err(failure),
        }
    }
    // The closing GET of the update warns of the policy.
    if is_overruled { Ok(()) } else { Err(Failure::NoTagRoute(answers)) }
}

/// The attributes that show a tag edit, and their entries that change, as `tags.team`.
pub(super) fn changed_fields(edit: &Edit) -> Vec<String> {
    let mut names = Vec::new();
    for name in ["tags", "tags_all"].into_iter().filter(|name| edit.prior.get(name) != edit.planned.get(name)) {
        let (prior, planned) = (edit.prior.get(name), edit.planned.get(name));
        let changed = prior.entries().chain(planned.entries()).filter(|(key, _)| prior.get(key) != planned.get(key));
        names.extend(changed.map(|(key, _)| format!("{name}.{key}")).chain([name.to_owned()]));
    }
    names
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

/// Reads the object, whose JSON was `before`, once a write of its tags should show. If the tags have changed and one
/// merely has another value than was sent, a policy has rewritten that tag, and would on any route.
async fn effect(cx: &Context<'_>, edit: &Edit<'_>, before: &Json) -> Fallible<Effect> {
    cx.note_overwritten(cx.get().path(), Some(before));
    let (body, policy) = (cx.get_at_rest(&cx.get()).await?.body, &cx.engine.settings.tags);
    let (live, removed) = (tags::of(&body), TagEdit::new(edit, policy).removed);
    let is_set = tags::unstored(edit, policy, &body).is_none();
    if !live.iter().any(|(name, _)| removed.has(name)) && (is_set || live != tags::of(before)) {
        return Ok(Effect::Taken);
    }
    // With no etag, nothing shows a write whose only change a policy has undone by adding its tag again.
    let is_overruled = body != *before || (is_set && body["etag"].is_null());
    Ok(if is_overruled { Effect::Overruled } else { Effect::Ignored })
}
