//! A deleted service lingers and holds its name: restoring it, and purging it.

use serde_json::json;

use super::{API_VERSION, CHILD_API_VERSION};
use crate::arm::{Backoff, Class, Completion, Request};
use crate::engine::{Context, Failure, Fallible, Intent, LAG, Start, Write, object};
use crate::id::ResourceId;
use crate::mapping::Edit;
use crate::schema::Equivalence;
use crate::value::{Json, Value};

/// How often a refused restore is sent again, which takes about a quarter of an hour.
const RESTORE_RETRIES: u32 = 40;

/// Whether a soft-deleted service has the name.
pub(super) async fn holds_name(cx: &Context<'_>) -> Fallible<bool> {
    match cx.find(&Request::get(path(cx), CHILD_API_VERSION)).await {
        // Looking takes a right on the whole subscription. Without it, the create says whether the name is free.
        Err(Failure::Azure(error)) if error.has_status(403) => Ok(false),
        Ok(Some(_)) if cx.find(&cx.get()).await?.is_some() => Err(Failure::Exists),
        found => Ok(found?.is_some()),
    }
}

pub(super) fn name_is_held(cx: &Context<'_>) -> Failure {
    Failure::Message(format!(
        "A soft-deleted {} holds this name: {}\n\nPurge it, choose another name, or have it restored by setting \
         `recover_soft_deleted = true` under `features` in the provider block.",
        cx.resource.noun,
        path(cx)
    ))
}

pub(super) async fn restore(cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
    let put = Request::put(&cx.id.object, API_VERSION, restore_body(&object::create_body(cx, edit)));
    let mut backoff = Backoff::retrying();
    loop {
        match send_restore(cx, &put).await {
            // Azure refuses a restore for a while after the delete.
            Err(Failure::Azure(error))
                if error.has_status(400) && error.class() == Class::Final && backoff.waits() < RESTORE_RETRIES =>
            {
                cx.pause(&mut backoff, error.retry_after, &error).await;
            }
            completion => return cx.await_end(&cx.get(), completion?).await,
        }
    }
}

/// A restore ignores every setting, so it gets only those that the API requires.
fn restore_body(service: &Json) -> Json {
    let [name, email] = ["publisherName", "publisherEmail"].map(|member| &service["properties"][member]);
    let properties = json!({"restore": true, "publisherName": name, "publisherEmail": email});
    json!({"location": service["location"], "sku": service["sku"], "properties": properties})
}

/// Once the service is back, even as Failed, a second restore could be taken for a PUT that leaves most of it out.
async fn send_restore(cx: &Context<'_>, put: &Request) -> Fallible<Completion> {
    let build = |_| async {
        let is_back = cx.sent().may_have_landed() && cx.find_expected(&cx.get(), LAG, |_| true).await?.is_some();
        Ok((!is_back).then(|| put.clone()))
    };
    let write = Write { get: cx.get(), intent: Intent::Restore, start: Start::Blind(None) };
    Ok(cx.write(write, build).await?.unwrap_or(Completion::Unknown))
}

/// A service may show among the deleted ones only some time after its delete.
pub(super) async fn purge(cx: &Context<'_>) -> Fallible {
    object::delete_expected(cx, Request::delete(path(cx), CHILD_API_VERSION), LAG).await
}

pub(super) fn preview_of_purge(service: &Value) -> Option<String> {
    let id = super::resource().parse_id(service["id"].text())?.object;
    Some(format!("DELETE {}\nThis purges the service, so that it cannot be restored.", path_of(&id, service)))
}

fn path(cx: &Context<'_>) -> String {
    path_of(&cx.id.object, cx.object_state())
}

fn path_of(id: &ResourceId, service: &Value) -> String {
    let region = Equivalence::Words.canonical(&service["location"]);
    let provider = format!("/subscriptions/{}/providers/{}", id.subscription, id.kind.namespace);
    format!("{provider}/locations/{}/deletedservices/{}", region.text(), id.name())
}
