//! Resources that linger after a delete and hold their name: restoring and purging them.

use std::collections::BTreeSet;

use super::failure::{Failure, Fallible};
use super::job::Job;
use super::recover::Presence;
use crate::arm::{Backoff, Class, Completion, Request};
use crate::mapping::{self, Edit, Live, Scope};
use crate::plan;
use crate::schema::{Equivalence, SoftDelete};
use crate::value::{Diagnostics, Json, Value};

/// How often a refused restore is sent again, which takes about a quarter of an hour.
const RESTORE_RETRIES: u32 = 40;

impl Job<'_> {
    /// Restores the resource if it lies soft-deleted under the wanted name, and says whether it did.
    pub async fn restore_if_soft_deleted(&self, edit: &Edit<'_>) -> Fallible<bool> {
        let Some(soft_delete) = self.resource.soft_delete else { return Ok(false) };
        let path = self.soft_deleted_at(soft_delete);
        match self.arm.find(&Request::get(&path, soft_delete.api_version)).await {
            // Looking takes a right on the whole subscription. Without it, the create says whether the name is free.
            Err(error) if error.has_status(403) => return Ok(false),
            Err(error) => return Err(error.into()),
            Ok(None) => return Ok(false),
            Ok(Some(_)) if self.arm.find(&self.get()).await?.is_some() => return Err(Failure::Exists),
            Ok(Some(_)) => {}
        }
        if !self.engine.settings.recover_soft_deleted {
            return Err(Failure::Message(format!(
                "A soft-deleted {} holds this name: {path}\n\nPurge it, choose another name, or have it restored by \
                 setting `recover_soft_deleted = true` under `features` in the provider block.",
                self.resource.noun
            )));
        }

        let whole = mapping::create_body(edit, &Live::new(self.id.clone(), Json::Null), &self.engine.settings.tags);
        let put = Request::put(&self.id, self.resource.api_version, (soft_delete.restore)(&whole));
        let mut backoff = Backoff::retrying();
        let completion = loop {
            match self.retry_write(|| self.attempt_restore(&put)).await {
                // Azure refuses a restore for a while after the delete.
                Err(Failure::Azure(error))
                    if error.has_status(400) && error.class() == Class::Final && backoff.waits() < RESTORE_RETRIES =>
                {
                    self.arm.pause(&mut backoff, error.retry_after, &error).await;
                }
                completion => break completion?,
            }
        };
        self.await_end(&self.get(), completion).await?;
        Ok(true)
    }

    async fn attempt_restore(&self, put: &Request) -> Fallible<Completion> {
        let was_sent = self.progress().presence == Presence::Restored;
        // Once the service is back, even as Failed, a second restore could be taken for a PUT that leaves most of it out.
        if was_sent && self.arm.find(&self.get()).await?.is_some() {
            return Ok(Completion::Unknown);
        }
        let accepted = self.send_creating(put, Presence::Restored).await?;
        Ok(self.arm.follow(put, &accepted).await?)
    }

    /// Updates a restored resource to the plan. It holds real content, so no sample is deleted and nothing is reset.
    pub async fn bring_restored_in_line(&self) -> Fallible<Value> {
        let body = self.get_at_rest().await?;
        let (live, _) = self.read_parts(body, &self.resource.fields, &Value::Null, Scope::Everything).await;
        let restored = self.state_of(&live, &Value::Null, Scope::Everything);
        let edit = Edit::update(self.resource, &restored, self.subject, &BTreeSet::new());
        if let Some(fixed) = plan::replace_paths(&edit.change(), &mut Diagnostics::default()).first() {
            return Err(Failure::Message(format!(
                "It has another `{fixed}`, which Azure cannot change in place. Each apply will replace it and get the \
                 same one back, unless it is purged: allow that with `purge_soft_delete_on_destroy` and the right \
                 to purge, or choose another name."
            )));
        }
        self.update(&edit).await
    }

    /// Where the resource lingers after a delete, if it is to be purged from there.
    pub fn purged_from(&self) -> Option<SoftDelete> {
        self.resource.soft_delete.filter(|_| self.engine.settings.purge_on_destroy)
    }

    pub async fn purge(&self) -> Fallible {
        let Some(soft_delete) = self.purged_from() else {
            return Ok(());
        };
        self.delete_object(Request::delete(self.soft_deleted_at(soft_delete), soft_delete.api_version)).await
    }

    fn soft_deleted_at(&self, soft_delete: SoftDelete) -> String {
        let region = Equivalence::Words.canonical(&self.subject["location"]);
        let provider = format!("/subscriptions/{}/providers/{}", self.id.subscription, self.id.kind.namespace);
        format!("{provider}/locations/{}/{}/{}", region.text(), soft_delete.collection, self.id.name())
    }
}
