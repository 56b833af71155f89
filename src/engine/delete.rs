//! Deleting a resource.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Engine;
use super::confirm::REREADS;
use super::failure::{Failure, Fallible};
use super::job::Job;
use crate::arm::{Backoff, Class, Completion, ProvisioningState, Request};
use crate::schema::{Access, Resource};
use crate::value::{Diagnostics, Value};

impl Engine {
    /// Deletes the resource, and returns any warnings. After an error it is still in state.
    pub async fn delete(&self, resource: &Resource, prior: &Value) -> Result<Diagnostics, Diagnostics> {
        let job = Job::on_existing(self, resource, "delete", prior)?;
        if let Err(failure) = job.bounded(job.delete()).await {
            let mut error = job.error(&failure);
            // After a timeout or Ctrl-C the delete may well go on. After a refusal the resource has to keep working.
            if matches!(failure, Failure::Azure(_)) {
                job.undo(&mut error).await;
            }
            if job.purged_from().is_some() {
                error.detail +=
                    "\n\nIf Azure completes the delete all the same, it is left soft-deleted and not purged.";
            }
            return Err(error.into());
        }
        if let Err(failure) = job.bounded(job.purge()).await {
            let detail =
                format!("{failure}\n\nIt is deleted, and holds its name until it is purged or Azure lets it go.");
            job.warn(format!("Could not purge the {}", resource.noun), detail);
        }
        Ok(std::mem::take(&mut job.progress().warnings))
    }
}

impl Job<'_> {
    async fn delete(&self) -> Fallible {
        let delete = || self.delete_object(Request::delete(&self.id, self.resource.api_version));
        let Some(slot) = self
            .resource
            .sub_resources
            .iter()
            .find(|sub_resource| matches!(sub_resource.access, Access::SingletonChild))
        else {
            return delete().await;
        };

        // Our child goes first, since Azure is not known to clean up after it, as with a zone group's DNS records.
        let block =
            self.resource.fields.iter().find(|field| field.sub_resource == Some(slot.name) && !field.is_computed());
        if let Some(name) = block.and_then(|block| self.subject[block.name][0]["name"].as_str())
            && let (Some(ours), _) = self.occupants(slot, Some(name)).await?
        {
            self.clear_slot(slot, &ours, None).await?;
        }
        match delete().await {
            // Someone else's child cannot outlive the resource, and is deleted only if Azure insists on that.
            Err(Failure::Azure(error)) if error.class() == Class::Final && error.mentions(slot.name) => {
                for child in self.children(slot).await? {
                    self.clear_slot(slot, &child, None).await?;
                }
                delete().await
            }
            deleted => deleted,
        }
    }

    /// Sends a DELETE, and waits until a GET answers 404.
    pub async fn delete_object(&self, delete: Request) -> Fallible {
        let get = delete.to_get();
        let was_sent = AtomicBool::new(false);
        let attempt = || async {
            if was_sent.load(Ordering::Relaxed) && self.arm.settled(&get).await?.is_none() {
                return Ok(None);
            }
            let completion = self.arm.write(&delete).await;
            was_sent.fetch_or(completion.as_ref().is_err_and(|error| error.leaves_doubt()), Ordering::Relaxed);
            match completion {
                Err(error) if error.has_status(404) => Ok(None),
                completion => Ok(Some(completion?)),
            }
        };
        let Some(completion) = self.retry_write(attempt).await? else { return Ok(()) };

        let mut backoff = Backoff::polling();
        while let Some(body) = self.arm.settled(&get).await? {
            if completion == Completion::Unknown
                && ProvisioningState::of(&body) == ProvisioningState::Failed
                && backoff.waits() > 2 * REREADS
            {
                return Err(Failure::Message(format!(
                    "Azure accepted {delete}, and the object is still there, in the state Failed."
                )));
            }
            self.arm
                .pause(&mut backoff, None, format!("Azure accepted {delete}, and the object is still there."))
                .await;
        }
        Ok(())
    }
}
