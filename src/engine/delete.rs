//! Deleting a resource.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::progress::Progress;
use super::reread::{BRIEF_LAG, Doubt, LAG};
use super::{Context, Engine, Failure, Fallible, Outcome, PrivateState, Stage, recover, slice};
use crate::arm::{Completion, ProvisioningState, Request, Response};
use crate::schema::{Field, Operation, Resource};
use crate::value::{Diagnostics, Value};

impl Engine {
    /// After an error the resource is still in state.
    pub(crate) async fn delete(
        &self,
        resource: &Resource,
        prior: &Value,
        private: PrivateState,
    ) -> Result<Outcome, Diagnostics> {
        let cx = Context::on_existing(self, resource, Operation::Delete, [prior, &Value::Null])?;
        cx.begin(prior.clone(), private);
        let deleted = match resource.slice() {
            Some(declared) => cx.bounded(slice::delete(&cx, declared)).await,
            None => cx.bounded(cx.extension.delete(&cx)).await,
        };
        let extension = Some(cx.extension).filter(|_| resource.slice().is_none());

        let (state, last_word) = match deleted {
            Ok(()) => {
                if let Some(extension) = extension {
                    extension.after_delete(&cx).await;
                }
                (Value::Null, recover::delay_warning(&cx))
            }
            Err(failure) => {
                let mut error = cx.error(&failure);
                error.detail += &recover::undo(&cx, &failure).await;
                if let Some(advice) = extension.and_then(|extension| extension.failed_delete_advice()) {
                    error.detail += &format!("\n\n{advice}");
                }
                // A child that went first may not be back.
                let is_touched = |field: &&Field| {
                    let place = resource.sub_resources.iter().find(|it| field.sub_resource == Some(it.name));
                    place.is_some_and(|it| cx.progress().sent.keys().any(|path| path.starts_with(&cx.path_of(it))))
                };
                let touched: Vec<&Field> =
                    resource.fields.iter().filter(|it| !it.is_computed()).filter(is_touched).collect();
                cx.progress().private.unfinished.blocks.extend(touched.iter().map(|field| field.name.to_owned()));
                // Azure may go on deleting, so a configuration that has the resource again must not plan as done.
                if cx.sent().may_have_landed() {
                    let stage =
                        if slice::may_have_broken_host(&cx, &failure) { Stage::Failed } else { Stage::Provisioning };
                    cx.progress().private.unfinished.stage = stage;
                }
                (prior.clone(), Some(error))
            }
        };
        let Progress { private, warnings: mut diagnostics, .. } = std::mem::take(&mut *cx.progress());
        diagnostics.extend(last_word);
        Ok(Outcome { state, private, diagnostics })
    }
}

/// The default of [`Extension::delete`](super::Extension::delete).
pub(crate) async fn delete(cx: &Context<'_>) -> Fallible {
    cx.delete(Request::delete(&cx.id.object, cx.resource.api_version)).await
}

impl Context<'_> {
    /// Sends a DELETE, and waits until a GET says that the object is gone.
    pub(crate) async fn delete(&self, delete: Request) -> Fallible {
        self.delete_expected(delete, BRIEF_LAG).await
    }

    /// The same, and a DELETE that Azure answers with 404 is sent again for as long as `patience`.
    pub(crate) async fn delete_expected(&self, delete: Request, patience: Duration) -> Fallible {
        let get = delete.to_get();
        let is_in_doubt = AtomicBool::new(false);
        let attempt = || async {
            if is_in_doubt.load(Ordering::Relaxed) && self.arm.settled(&get).await?.is_none() {
                return Ok(None);
            }
            match self.send(&delete).await {
                Ok(completion) => Ok(Some(completion)),
                Err(Failure::Azure(error)) if error.is_not_found() => Ok(None),
                Err(failure) => {
                    let leaves_doubt = matches!(&failure, Failure::Azure(error) if error.leaves_doubt());
                    is_in_doubt.fetch_or(leaves_doubt, Ordering::Relaxed);
                    Err(failure)
                }
            }
        };
        let doubt =
            |sent: &Option<_>| sent.is_none().then(|| Doubt(patience, format!("Azure answers 404 to {delete}")));
        if let Some(completion) = self.read_until(|| self.retry_write(attempt), doubt).await? {
            self.await_absence(&delete, completion).await?;
        }
        self.engine.recent_writes.note_deletion(get.path());
        Ok(())
    }

    async fn await_absence(&self, delete: &Request, completion: Completion) -> Fallible {
        let still_there = format!("Azure accepted {delete}, and the object is still there");
        let doubt = |answer: &Option<Response>| {
            // With no operation to ask, `Failed` is the only sign that the delete has failed.
            let has_failed = completion == Completion::Unknown && ProvisioningState::has_failed(&answer.as_ref()?.body);
            answer.as_ref().map(|_| Doubt(if has_failed { LAG } else { Duration::MAX }, format!("{still_there}.")))
        };
        match self.read_until(|| async { Ok(self.arm.settled(&delete.to_get()).await?) }, doubt).await? {
            Some(_) => Err(Failure::Message(format!("{still_there}, in the state Failed."))),
            None => Ok(()),
        }
    }
}
