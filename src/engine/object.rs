//! The create, the update and the delete of an ARM object, each as one [`Write`].

use std::time::Duration;

use super::log::Intent;
use super::reread::{BRIEF_LAG, Doubt, LAG};
use super::{Context, Failure, Fallible, Sent, Start, Write, sub_resources};
use crate::arm::{Completion, ProvisioningState, Request, Response};
use crate::mapping::{self, Edit, Live};
use crate::schema::{SubResource, Update};
use crate::value::Json;

pub(crate) fn create_body(cx: &Context<'_>, edit: &Edit<'_>) -> Json {
    mapping::create_body(edit, &Live::new(cx.id.clone(), Json::Null), &cx.engine.settings.tags)
}

/// PUTs this body, and waits until the object is at rest. An object that was there before is never overwritten.
pub(crate) async fn create(cx: &Context<'_>, body: &Json) -> Fallible {
    let build = |found: Option<Json>| async move {
        let (put, sent) = (Request::put(&cx.id.object, cx.resource.api_version, body.clone()), cx.sent());
        match found {
            Some(found) if !is_made_by_this_create(sent, &found) => Err(Failure::Exists),
            // Either the reply to our write was lost, or its operation failed and the same write heals it.
            Some(found) => Ok((sent == Sent::Failed || ProvisioningState::has_failed(&found)).then_some(put)),
            // Azure has accepted an earlier try, so this 404 is a replica's, and the header would refuse our own object.
            None if sent.is_accepted() || sent == Sent::Failed => Ok(Some(put)),
            None => Ok(Some(put.header("if-none-match", "*"))),
        }
    };
    let completion = cx.write(Write { get: cx.get(), intent: Intent::Create, start: Start::Any }, build).await?;
    cx.await_end(&cx.get(), completion.unwrap_or(Completion::Succeeded)).await
}

/// Whether an object found at the resource's ID is the one that this create has made.
pub(super) fn is_made_by_this_create(sent: Sent, body: &Json) -> bool {
    sent.may_have_landed() || (sent == Sent::Refused && ProvisioningState::has_failed(body))
}

pub(crate) async fn update(cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
    update_as(cx, edit, cx.resource.update).await
}

/// Brings the object into line with the edit. One that is `Failed` is written even if it shows the edit already.
pub(super) async fn update_as(cx: &Context<'_>, edit: &Edit<'_>, how: Update) -> Fallible {
    let build = |body: Option<Json>| async move {
        let (live, policy) = (Live::new(cx.id.clone(), body.unwrap_or_default()), &cx.engine.settings.tags);
        let write = mapping::update(edit, &live, None, &live.body, how, policy);
        let rewrite = || ProvisioningState::has_failed(&live.body).then(|| mapping::rewrite(edit, &live, how, policy));
        Ok(write.or_else(rewrite).map(|body| request(how, cx.get().path(), cx.resource.api_version, body)))
    };
    match cx.write(Write::of(cx.get()), build).await? {
        Some(completion) => cx.await_end(&cx.get(), completion).await,
        None => Ok(()),
    }
}

/// Brings a child that always exists, such as a rule set, into line with the edit.
pub(super) async fn update_setting(cx: &Context<'_>, edit: &Edit<'_>, setting: &SubResource, how: Update) -> Fallible {
    let path = &cx.path_of(setting);
    let write = || async {
        cx.lock().await;
        let mut live = Live::new(cx.id.clone(), cx.look_before_writing().await?);
        sub_resources::read_resent_secrets(cx, edit, setting, &mut live).await?;
        let build = |current: Option<Json>| {
            let (current, policy) = (current.unwrap_or_default(), &cx.engine.settings.tags);
            let write = mapping::update(edit, &live, Some(setting.name), &current, how, policy);
            // A setting may take no PATCH without this header.
            let any = matches!(how, Update::Patch { .. }).then_some("*");
            std::future::ready(Ok(write.map(|body| request(how, path, setting.api_version, body).if_match(any))))
        };
        cx.write(Write::of(Request::get(path, setting.api_version)), build).await
    };
    // A replaced namespace has the ID of the old one, whose firewall a GET may still show.
    let is_declared = sub_resources::is_declared(cx, setting, cx.planned);
    if write().await?.is_none() && is_declared && cx.outlast_predecessor().await {
        write().await?;
    }
    Ok(())
}

fn request(how: Update, path: &str, api_version: &'static str, body: Json) -> Request {
    match how {
        Update::Patch { .. } => Request::patch(path, api_version, body),
        Update::Put { .. } => Request::put(path, api_version, body),
    }
}

pub(crate) async fn delete(cx: &Context<'_>) -> Fallible {
    delete_at(cx, Request::delete(&cx.id.object, cx.resource.api_version)).await
}

/// Sends a DELETE, and waits until a GET says that the object is gone.
pub(crate) async fn delete_at(cx: &Context<'_>, delete: Request) -> Fallible {
    delete_expected(cx, delete, BRIEF_LAG).await
}

/// The same, and a DELETE that meets a 404 is sent again for as long as `patience`.
pub(crate) async fn delete_expected(cx: &Context<'_>, delete: Request, patience: Duration) -> Fallible {
    let (get, delete) = (delete.to_get(), &delete);
    let send = || async {
        let write = Write { get: get.clone(), intent: Intent::Delete, start: Start::Known(Some(Json::Null)) };
        match cx.write(write, |found| async move { Ok(found.map(|_| delete.clone())) }).await {
            Err(Failure::Azure(error)) if error.is_not_found() => Ok(None),
            // The reply was lost, and a GET has found the object gone.
            Ok(None) if cx.log().has_deleted(get.path()) => Ok(Some(Completion::Succeeded)),
            sent => sent,
        }
    };
    let doubt = |sent: &Option<_>| sent.is_none().then(|| Doubt(patience, format!("Azure answers 404 to {delete}")));
    if let Some(completion) = cx.read_until(send, doubt).await? {
        let still_there = format!("Azure accepted {delete}, and the object is still there");
        let doubt = |answer: &Option<Response>| {
            // With no operation to ask, `Failed` is the only sign that the delete has failed.
            let has_failed = ProvisioningState::has_failed(&answer.as_ref()?.body) && completion == Completion::Unknown;
            Some(Doubt(if has_failed { LAG } else { Duration::MAX }, format!("{still_there}.")))
        };
        if cx.read_until(|| async { Ok(cx.arm.settled(&get).await?) }, doubt).await?.is_some() {
            return Err(Failure::Message(format!("{still_there}, in the state Failed.")));
        }
    }
    cx.engine.recent_writes.note_deletion(get.path());
    Ok(())
}
