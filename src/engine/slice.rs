//! A resource that is a slice of another's object. Its create and its delete are updates of that host, under the
//! host's locks and through the host's extension.

use super::{Context, Failure, Fallible};
use crate::arm::ProvisioningState;
use crate::mapping::{self, Edit, Live, Scope};
use crate::schema::{Deletion, Slice};
use crate::value::{Json, Value};

pub async fn create(cx: &Context<'_>, edit: &Edit<'_>, slice: &Slice) -> Fallible {
    read_host(cx).await?;
    cx.lock().await;
    let body = cx.get_at_rest(&cx.get()).await?.body;
    if (slice.exists)(&body, &cx.id) {
        // A destroy leaves such a slice behind, so the very same one may be taken up again, at no risk to it.
        let live = Live::new(cx.id.clone(), body);
        let write = mapping::update(edit, &live, None, &live.body, cx.resource.update, &cx.engine.settings.tags);
        if !matches!(slice.deletion, Deletion::Impossible(_)) || write.is_some() {
            return Err(Failure::Exists);
        }
    }
    cx.extension.write_object(cx, edit).await?;
    if (slice.exists)(&cx.get_at_rest(&cx.get()).await?.body, &cx.id) {
        return Ok(());
    }
    Err(Failure::Message(format!("Azure accepted the write of the {}, and did not store it.", slice.host.noun)))
}

pub async fn delete(cx: &Context<'_>, slice: &Slice) -> Fallible {
    let remove = match slice.deletion {
        Deletion::Removes(remove) => remove,
        Deletion::Impossible(consequence) => {
            cx.warn(format!("The {} leaves state and stays in Azure", cx.resource.noun), consequence);
            return Ok(());
        }
    };
    let Some(body) = cx.find(&cx.get()).await? else { return Ok(()) };
    note_host(cx, body);

    let edit = Edit { removal: Some(remove), ..Edit::update(cx.resource, cx.prior, cx.prior, &Default::default()) };
    cx.extension.write_object(cx, &edit).await?;
    let body = cx.get_at_rest(&cx.get()).await?.body;
    if (slice.exists)(&body, &cx.id) {
        return Err(Failure::Message(format!(
            "Azure accepted the write, and the {} is still there.",
            cx.resource.noun
        )));
    }
    if ProvisioningState::has_failed(&body) && cx.has_written() {
        return Err(Failure::LeftFailed(cx.id.object.to_string()));
    }
    Ok(())
}

/// Reads a slice's host, whose state says which locks a write of it takes.
pub async fn read_host(cx: &Context<'_>) -> Fallible {
    if cx.resource.slice().is_some() {
        let get = cx.get();
        note_host(cx, cx.find_expected(&get).await?.ok_or_else(|| Failure::Gone(get.path().to_owned()))?);
    }
    Ok(())
}

fn note_host(cx: &Context<'_>, body: Json) {
    let live = Live::new(cx.id.object.clone(), body);
    cx.host_state.get_or_init(|| mapping::read(&cx.resource.host().fields, &live, &Value::Null, Scope::Managed));
}
