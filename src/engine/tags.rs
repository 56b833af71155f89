//! A tag edit sends tags, and nothing else while any route will take them so.

use parking_lot::Mutex;
use serde_json::json;

use super::{Context, Failure, Fallible, Sent, Write};
use crate::arm::Request;
use crate::mapping::Edit;
use crate::mapping::tags::{self, TagEdit};
use crate::schema::tags::Tags;
use crate::schema::{TagRoute, lens};
use crate::value::Json;

pub(super) const TAGS_API: &str = "providers/Microsoft.Resources/tags/default";
const TAGS_API_VERSION: &str = "2021-04-01";
const UNCHANGED: &str = "Azure accepted the write, and does not show the edit. If a policy sets a tag that the edit \
                         changes, name that tag in `ignore_tags` (AZFIX_IGNORE_TAGS_KEYS).";

/// What became of a write of tags that Azure did not refuse.
#[derive(PartialEq)]
enum Effect {
    Taken,
    /// The object was written, and its tags are as before. That is what a policy does.
    Overruled,
    Ignored,
}

/// Tries the resource's tag routes in order, whatever each answers, until the object shows the edit.
pub(super) async fn write(cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
    let tag_edit = &TagEdit::new(edit, &cx.engine.settings.tags);
    let has_taken = || async {
        let first_seen = cx.first_seen().unwrap_or_default();
        Fallible::Ok(effect(cx, edit, &first_seen).await? == Effect::Taken)
    };
    // A write of the object has taken the tags along.
    if tag_edit.is_empty() || (cx.sent().may_have_landed() && has_taken().await?) {
        return Ok(());
    }
    let (mut answers, mut is_overruled) = (String::from("No route took the tags."), false);
    for &route in cx.resource.tag_routes {
        let before = Mutex::new(Json::Null);
        let build = |body: Option<Json>| {
            let (body, get) = (body.unwrap_or_default(), cx.get());
            let wanted = Some(tag_edit.applied_to(&tags::of(&body))).filter(|wanted| *wanted != tags::of(&body));
            let request = wanted.map(|wanted| request(route, get.path(), cx.resource.api_version, &body, &wanted));
            *before.lock() = body;
            std::future::ready(Ok(request))
        };
        let written = cx.write(Write::of(cx.get()), build).await;
        let before = std::mem::take(&mut *before.lock());
        match written {
            Ok(None) => return Ok(()),
            Ok(Some(_)) => match effect(cx, edit, &before).await? {
                Effect::Taken => return Ok(()),
                Effect::Overruled if route != TagRoute::TagsApi => is_overruled = true,
                _ => answers += &format!("\n\n{route}: {UNCHANGED}"),
            },
            Err(Failure::Azure(error)) if error.request != cx.get().to_string() => {
                if cx.sent() == Sent::Failed {
                    cx.note_overwritten(cx.get().path(), Some(&before));
                } else if error.leaves_doubt() && has_taken().await? {
                    return Ok(());
                }
                answers += &format!("\n\n{route}: {}", Failure::Azure(error));
            }
            Err(failure) => return Err(failure),
        }
    }
    // The closing GET of the update warns of the policy.
    if is_overruled { Ok(()) } else { Err(Failure::Message(answers)) }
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
            Request::patch(format!("{id}/{TAGS_API}"), TAGS_API_VERSION, patch)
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
