//! Creating a resource. An object that was there before is never adopted or overwritten.

use super::unfinished::{self, Stage, Unfinished};
use super::{Context, Engine, Failure, Fallible, Outcome, PrivateState, Sent};
use super::{confirm, object, recover, slice, sub_resources, update};
use crate::arm::{Completion, ProvisioningState, Request};
use crate::mapping::{self, Edit, Live};
use crate::schema::{Field, Operation, Resource};
use crate::value::{Diagnostics, Json, Value};

impl Engine {
    /// `type_name` is the name under which the configuration declares the resource.
    pub(crate) async fn create(
        &self,
        resource: &Resource,
        type_name: &str,
        planned: &Value,
    ) -> Result<Outcome, Diagnostics> {
        let cx = Context::on_named(self, resource, Operation::Create, planned)?;
        let first = (resource.created_as)(planned);
        let edit = Edit::create(resource, &first);

        let mut private = PrivateState::default();
        private.unfinished = Unfinished::of_create(&cx, &edit, &first);
        let mut confirmed = first.clone();
        confirmed.set("id", cx.id.to_string());
        for field in resource.fields.iter().filter(|field| field.choice_to_manage().is_some()) {
            // A block whose write is cut off may be in Azure all the same.
            private.applied.insert(field.name.to_owned());
            if field.sub_resource.is_some() {
                confirmed.set(field.name, field.default.clone());
            }
        }
        cx.begin(confirmed, private);

        let result = cx.bounded(create_whole(&cx, &edit, &first)).await;
        Ok(recover::conclude(&cx, type_name, result).await)
    }
}

async fn create_whole(cx: &Context<'_>, edit: &Edit<'_>, first: &Value) -> Fallible<Value> {
    match cx.resource.slice() {
        Some(declared) => slice::create(cx, edit, declared).await?,
        None => cx.extension.create(cx, edit).await?,
    }
    if cx.progress().private.unfinished.stage == Stage::Restoring {
        return update::bring_in_line(cx).await;
    }
    cx.progress().private.unfinished.stage = Stage::Unconfirmed;

    for sub_resource in &cx.resource.sub_resources {
        sub_resources::write(cx, edit, sub_resource).await?;
    }
    if first == cx.planned {
        unfinished::take_steps(cx).await?;
        return confirm::confirm(cx, edit).await;
    }
    let made = confirm::confirm(cx, edit).await?;
    let [first, planned] = [first, cx.planned].map(|value| mapping::resolve(&cx.resource.fields, value, &made));
    // A firewall is written whole again, since the read that the write starts from may lag behind the first write.
    let later: Vec<&Field> =
        cx.resource.fields.iter().filter(|field| first[field.name] != planned[field.name]).collect();
    let mut rest = Edit::update(cx.resource, &first, &planned, &Default::default());
    rest.add_pending(&later, &planned);
    cx.extension.update(cx, &rest).await
}

/// The default of [`Extension::create`](super::Extension::create).
pub(crate) async fn create(cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
    create_with(cx, &create_body(cx, edit)).await
}

pub(crate) fn create_body(cx: &Context<'_>, edit: &Edit<'_>) -> Json {
    mapping::create_body(edit, &Live::new(cx.id.clone(), Json::Null), &cx.engine.settings.tags)
}

/// PUTs this body, and waits until the object is at rest.
pub(crate) async fn create_with(cx: &Context<'_>, body: &Json) -> Fallible {
    let completion = cx.retry_write(|| attempt(cx, body)).await?;
    cx.await_end(&cx.get(), completion).await
}

async fn attempt(cx: &Context<'_>, body: &Json) -> Fallible<Completion> {
    let (get, sent) = (cx.get(), cx.sent());
    let mut must_be_new = false;
    let mut before = None;
    match cx.find(&get).await? {
        // Azure has accepted an earlier try, so this 404 is a replica's, and the header would refuse our own object.
        None if matches!(sent, Sent::Accepted | Sent::Failed) => {}
        None => must_be_new = true,
        Some(found) if !recover::is_ours(sent, &found) => return Err(Failure::Exists),
        Some(_) => {
            // Either the reply to our write was lost, or its operation failed and the same write heals it.
            cx.note_sent(get.path(), if sent == Sent::Refused { Sent::Failed } else { sent });
            cx.note_landed();
            cx.note_overwritten(get.path(), None);
            let body = cx.get_at_rest(&get).await?.body;
            if sent != Sent::Failed && !ProvisioningState::has_failed(&body) {
                return Ok(Completion::Succeeded);
            }
            before = Some(body);
        }
    }
    let put = |api_version| {
        let put = Request::put(&cx.id.object, api_version, body.clone());
        if must_be_new { put.header("if-none-match", "*") } else { put }
    };
    let completion = object::send_in_any_version(cx, put).await?;
    cx.note_overwritten(get.path(), before.as_ref());
    Ok(completion)
}
