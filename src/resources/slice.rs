//! The lifecycle of a resource that is a slice of another's object. Its create and its delete are updates of that host,
//! under the host's locks.

use crate::engine::{BRIEF_LAG, Context, Doubt, Failure, Fallible, LAG, Lifecycle, Step, object, preview};
use crate::mapping::{self, Edit, Live, Scope};
use crate::schema::{Deletion, Operation, Resource, Slice, TerraformId};
use crate::value::{Json, Value};

#[async_trait::async_trait]
impl Lifecycle for &Slice {
    fn exists_in(&self, cx: &Context<'_>, host: &Json) -> bool {
        has_slice(cx, host) || (self.is_built_in)(cx.prior) || (self.is_built_in)(cx.planned)
    }

    fn preview(&self, step: &Step<'_>, edit: &Edit<'_>, usual: Vec<String>) -> Vec<String> {
        match (step, self.deletion) {
            (Step::Create, _) => vec![preview::update_of_object(edit)],
            (Step::Delete, Deletion::Removes(remove)) => {
                vec![preview::update_of_object(&removal(edit.resource, &edit.prior, remove))]
            }
            (Step::Delete, Deletion::Impossible(_)) => Vec::new(),
            _ => usual,
        }
    }

    /// The host's state says which locks a write of it takes. A delete, for which the host may be gone, reads it itself.
    async fn begin(&self, cx: &Context<'_>) -> Fallible {
        if cx.operation != Operation::Delete {
            let host = cx.find_expected(&cx.get(), LAG, |_| true).await?;
            cx.note_host(host.ok_or_else(|| Failure::Gone(cx.id.object.to_string()))?);
        }
        Ok(())
    }

    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        cx.lock().await;
        let mut live = Live::new(cx.id.clone(), cx.get_at_rest(&cx.get()).await?.body);
        if has_slice(cx, &live.body) && cx.outlast_predecessor().await {
            live.body = cx.get_at_rest(&cx.get()).await?.body;
        }
        if has_slice(cx, &live.body) {
            if !mapping::unstored(edit, &cx.state_of(&live, &edit.planned, Scope::Managed)).is_empty() {
                return Err(has_another(cx));
            }
            // A destroy leaves a key behind, so the very same key may be taken up again, at no risk to it.
            if !matches!(self.deletion, Deletion::Impossible(_)) {
                return Err(Failure::Exists);
            }
        }
        self.check_host.map_or(Ok(()), |check| check(&live.body, cx.planned)).map_err(Failure::Message)?;
        object::update(cx, edit).await?;
        if (self.is_built_in)(cx.planned) { Ok(()) } else { await_existence(cx, true).await }
    }

    async fn update(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        if let Some(check) = self.check_host {
            check(&cx.get_at_rest(&cx.get()).await?.body, cx.planned).map_err(Failure::Message)?;
        }
        object::update(cx, edit).await
    }

    async fn delete(&self, cx: &Context<'_>) -> Fallible {
        let remove = match self.deletion {
            Deletion::Removes(remove) => remove,
            Deletion::Impossible(consequence) => {
                cx.warn(format!("The {} leaves state and stays in Azure", cx.resource.noun), consequence);
                return Ok(());
            }
        };
        let Some(host) = cx.find_expected(&cx.get(), BRIEF_LAG, |_| true).await? else { return Ok(()) };
        cx.note_host(host);
        match object::update(cx, &removal(cx.resource, cx.prior, remove)).await {
            // The host has gone meanwhile, and the slice with it.
            Err(Failure::Gone(_)) => Ok(()),
            Err(failure) => Err(failure),
            Ok(()) => await_existence(cx, false).await,
        }
    }
}

/// An item that cannot go, such as the built-in host name, returns to its defaults.
fn removal<'a>(resource: &'a Resource, prior: &Value, remove: fn(&mut Json, &TerraformId)) -> Edit<'a> {
    let mut emptied = prior.clone();
    let blocks = resource.fields.iter().filter(|field| field.as_block().is_some());
    blocks.for_each(|block| emptied.set(block.name, block.default.clone()));
    Edit { removal: Some(remove), ..Edit::update(resource, prior, &emptied, &Default::default()) }
}

fn has_slice(cx: &Context<'_>, host: &Json) -> bool {
    cx.resource.slice().is_some_and(|slice| (slice.exists)(host, &cx.id))
}

/// Waits until the host shows that the slice does or does not exist, as a write should have made it.
async fn await_existence(cx: &Context<'_>, should_exist: bool) -> Fallible {
    let (host, noun) = (cx.resource.host().noun, cx.resource.noun);
    let outcome = if should_exist { "is not there" } else { "is still there" };
    let problem = format!("Azure accepted the write of the {host}, and the {noun} {outcome}.");
    let read = || async { Ok(has_slice(cx, &cx.get_at_rest(&cx.get()).await?.body) == should_exist) };
    let is_shown = cx.read_until(read, |is_shown| (!is_shown).then(|| Doubt(LAG, problem.clone()))).await?;
    if is_shown { Ok(()) } else { Err(Failure::Message(problem)) }
}

fn has_another(cx: &Context<'_>) -> Failure {
    let (host, noun) = (cx.resource.host().noun, cx.resource.noun);
    Failure::Message(format!(
        "The {host} has one {noun} at most, and it has another already. azfix has written nothing.\n\nIf another \
         resource manages that {noun}, declare these values there. If none does, import {} with all that it should \
         keep declared, since an apply removes the rest.",
        cx.id
    ))
}
