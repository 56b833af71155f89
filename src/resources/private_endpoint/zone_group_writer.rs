//! Writing the DNS zone group. An endpoint has room for one, and someone else may have put it there.

use serde_json::json;

use super::API_VERSION;
use super::zone_group::{self, BLOCK, COLLECTION, SUB_RESOURCE, WAIT};
use crate::arm::{Backoff, Completion, ProvisioningState, Request};
use crate::engine::{Context, Failure, Fallible, Sent, Start, Task, Undo, Write, object};
use crate::explain::ID;
use crate::mapping::{self, Edit, Live, Reading, Scope};
use crate::schema::{Field, lens};
use crate::value::{Json, Value};

/// Adds, changes, renames or removes the group. The endpoint itself is not written.
pub(super) async fn write(cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
    let Some(&block) = edit.changed(Some(SUB_RESOURCE)).first() else { return Ok(()) };
    let Some(new) = edit.planned[BLOCK][0]["name"].as_str() else {
        for old in names(&edit.prior) {
            object::delete_at(cx, Request::delete(path(cx, old), API_VERSION)).await?;
        }
        return Ok(());
    };

    let mut groups = list(cx).await?;
    if !groups.is_empty() && cx.outlast_predecessor().await {
        groups = list(cx).await?;
    }
    let mut current = None;
    for group in groups {
        // A group of the declared name that has failed is what an earlier apply left, and the write heals it.
        if is_named(&group, new) && (is_in_state(cx, &group) || ProvisioningState::has_failed(&group)) {
            current = Some(group);
        } else if is_in_state(cx, &group) {
            set_aside(cx, group, Successor::Group(new.to_owned())).await?;
        } else {
            return accept_if_identical(cx, edit, block, &group);
        }
    }

    if let Err(failure) = put(cx, edit, block, new, current).await {
        // A policy may have got there first.
        let is_foreign = |group: &Json| !is_named(group, new) && !is_in_state(cx, group);
        let other = list(cx).await.unwrap_or_default().into_iter().find(is_foreign);
        return Err(other.map_or(failure, |other| occupied(&other)));
    }
    cx.cancel_undo();
    Ok(())
}

/// The writes that lead from the group of one value of the endpoint to that of another.
pub(super) fn preview(prior: &Value, planned: &Value) -> Vec<String> {
    let new = planned.get(BLOCK);
    let name = new[0].get("name").as_str().unwrap_or("{name}");
    let old = names(prior).filter(|old| !old.eq_ignore_ascii_case(name));
    let has_successor = planned.is_null() || !new.is_empty();
    let undo = if has_successor { "\nIf the next write fails, azfix puts this group back." } else { "" };
    let put = (!new.is_empty()).then(|| format!("PUT {ID}/{COLLECTION}/{name} with name, privateDnsZoneConfigs"));
    old.map(|old| format!("DELETE {ID}/{COLLECTION}/{old}{undo}")).chain(put).collect()
}

/// State has two groups after a rename of which nothing could be read.
fn names(endpoint: &Value) -> impl Iterator<Item = &str> {
    endpoint[BLOCK].items().iter().filter_map(|group| group["name"].as_str())
}

fn is_in_state(cx: &Context<'_>, group: &Json) -> bool {
    names(cx.prior).any(|name| is_named(group, name))
}

/// `listed` is the group as the list has just shown it, which only the first attempt can start from.
async fn put(cx: &Context<'_>, edit: &Edit<'_>, block: &Field, name: &str, listed: Option<Json>) -> Fallible {
    let get = Request::get(path(cx, name), API_VERSION);
    let build = |current: Option<Json>| {
        // A failed group reads as having no zones, which here would pass for someone having removed them.
        let groups = current.iter().cloned().map(without_state).collect();
        let body = mapping::singleton_child_body(edit, &Live::new(cx.id.clone(), Json::Null), block, &groups);
        let is_needed = groups[0] != body || current.as_ref().is_some_and(ProvisioningState::has_failed);
        std::future::ready(Ok(
            is_needed.then(|| Request::put(get.path(), API_VERSION, mapping::writable(cx.resource, body)))
        ))
    };
    let write = Write { start: Start::Known(listed), ..Write::of(get.clone()) };
    let completion = cx.write(write, build).await?.unwrap_or(Completion::Succeeded);
    match cx.await_end(&get, completion).await {
        // Only the look at the group was refused. As an error it would pass for a refusal of the group itself.
        Err(Failure::Azure(error)) if completion == Completion::Succeeded && error.is_refusal() => Ok(()),
        ended => ended,
    }
}

fn without_state(mut group: Json) -> Json {
    lens::take(&mut group, "properties/provisioningState");
    group
}

/// Someone else's group may be declared just as it is. It is not written.
fn accept_if_identical(cx: &Context<'_>, edit: &Edit<'_>, block: &Field, other: &Json) -> Fallible {
    let mut live = Live::new(cx.id.clone(), Json::Null);
    live.sub_resources.insert(SUB_RESOURCE, Reading::Found(json!([other])));
    let found = mapping::read(std::slice::from_ref(block), &live, &Value::Null, Scope::Everything);
    if !block.semantically_equal(&found[BLOCK], &edit.planned[BLOCK]) {
        return Err(occupied(other));
    }
    Ok(())
}

/// Our group goes before the endpoint, since Azure is not known to remove the DNS records otherwise.
pub(super) async fn delete_with_endpoint(cx: &Context<'_>) -> Fallible {
    if cx.prior[BLOCK].is_set() {
        // With the locks held from here, no queue comes between the two deletes.
        cx.lock().await;
        if let Some(ours) = list(cx).await?.into_iter().find(|group| is_in_state(cx, group)) {
            set_aside(cx, ours, Successor::NoEndpoint).await?;
        }
    }
    match object::delete(cx).await {
        // Someone else's group cannot outlive the endpoint, and is deleted only if Azure insists on that.
        Err(Failure::Azure(error)) if error.has_code("CannotDeleteResource") => {
            for group in list(cx).await? {
                set_aside(cx, group, Successor::NoEndpoint).await?;
            }
            object::delete(cx).await
        }
        deleted => deleted,
    }
}

/// Waits for the group that someone else attaches.
pub(crate) struct AwaitZoneGroup;

#[async_trait::async_trait]
impl Task for AwaitZoneGroup {
    fn describe(&self, _: bool) -> &'static str {
        "wait for a DNS zone group to be attached"
    }

    async fn take(&self, cx: &Context<'_>) -> Fallible {
        cx.unlock();
        let (mut backoff, is_settled) =
            (Backoff::polling(), |it: &Json| ProvisioningState::of(it) == ProvisioningState::Settled);
        // The configuration may have stopped asking for the wait since the create.
        while cx.planned[WAIT].is_true() && !list(cx).await?.iter().any(is_settled) {
            cx.pause(&mut backoff, None, format!("`{WAIT}` is set, and no {SUB_RESOURCE} has been attached yet."))
                .await;
        }
        Ok(())
    }
}

/// What a group is deleted for.
enum Successor {
    Group(String),
    NoEndpoint,
}

/// Deletes a group, to be put back unless its successor comes about.
async fn set_aside(cx: &Context<'_>, group: Json, successor: Successor) -> Fallible {
    let delete = Request::delete(path(cx, lens::text(&group, "name")), API_VERSION);
    cx.undo_on_failure(PutBack { group, successor });
    object::delete_at(cx, delete).await
}

struct PutBack {
    group: Json,
    successor: Successor,
}

#[async_trait::async_trait]
impl Undo for PutBack {
    fn what(&self) -> String {
        format!("put back the {SUB_RESOURCE} {:?}", lens::text(&self.group, "name"))
    }

    async fn run(&self, cx: &Context<'_>, failure: &Failure) -> Fallible<bool> {
        let own_path = path(cx, lens::text(&self.group, "name"));
        if !cx.sent_to(&own_path).may_have_landed() {
            return Ok(false);
        }
        match &self.successor {
            Successor::NoEndpoint if is_going(cx, failure).await => return Ok(false),
            Successor::Group(name) if cx.sent_to(&path(cx, name)).may_have_landed() => {
                object::delete_at(cx, Request::delete(path(cx, name), API_VERSION)).await?;
            }
            _ => {}
        }
        let body = mapping::writable(cx.resource, json!({"properties": self.group["properties"]}));
        match cx.write_blindly(&Request::put(own_path, API_VERSION, body), None).await {
            Err(Failure::Azure(error)) if error.is_not_found() => Ok(false),
            restored => restored.map(|()| true),
        }
    }
}

/// Whether the endpoint's delete has gone through, or is on its way.
async fn is_going(cx: &Context<'_>, failure: &Failure) -> bool {
    let has_met_failure = cx.log().has_met_failure(cx.get().path());
    match cx.sent() {
        Sent::Nothing | Sent::Refused => false,
        // A DELETE that follows a failed one may well fail too, so its end is waited for.
        _ if has_met_failure => matches!(cx.get_at_rest(&cx.get()).await, Err(Failure::Gone(_))),
        Sent::Accepted | Sent::Succeeded if failure.is_interruption() => true,
        _ => match cx.find(&cx.get()).await {
            Ok(found) => found.is_none_or(|endpoint| ProvisioningState::of(&endpoint).is_in_progress()),
            // A group for an endpoint that is going does no harm, and an endpoint that stays needs one.
            Err(_) => false,
        },
    }
}

async fn list(cx: &Context<'_>) -> Fallible<Vec<Json>> {
    cx.list(&Request::get(format!("{}/{COLLECTION}", cx.id.object), API_VERSION)).await
}

fn path(cx: &Context<'_>, name: &str) -> String {
    format!("{}/{COLLECTION}/{name}", cx.id.object)
}

fn is_named(group: &Json, name: &str) -> bool {
    lens::text(group, "name").eq_ignore_ascii_case(name)
}

fn occupied(other: &Json) -> Failure {
    Failure::Message(format!("`{BLOCK}` {}", zone_group::occupied(lens::text(other, "name"))))
}
