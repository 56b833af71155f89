//! Updating a resource with the least write.

use super::failure::{Failure, Fallible};
use super::job::Job;
use super::recover::Presence;
use super::{Engine, Outcome, PrivateState};
use crate::arm::{Completion, ProvisioningState, Request};
use crate::mapping::{self, Edit, Live, Reading, Write};
use crate::schema::{Access, Origin, Patch, Requirement, Resource, SubResource, Update};
use crate::value::{Diagnostics, Json, Value};

impl Engine {
    pub async fn update(
        &self,
        resource: &Resource,
        prior: &Value,
        planned: &Value,
        private: PrivateState,
    ) -> Result<Outcome, Diagnostics> {
        let job = Job::on_existing(self, resource, "update", planned)?;
        let edit = Edit::update(resource, prior, planned, &private.applied);
        job.begin(prior.clone(), private);
        let result = job.bounded(job.update(&edit)).await;
        Ok(job.conclude(&edit, result).await)
    }
}

/// The resource itself or one of its settings, and how it is written.
#[derive(Clone, Copy)]
struct Object<'a> {
    sub_resource: Option<&'a SubResource>,
    how: Update,
}

impl Job<'_> {
    pub async fn update(&self, edit: &Edit<'_>) -> Fallible<Value> {
        let result = Box::pin(self.write_all(edit)).await;
        let Update::Patch(Patch { put_fallback: Some(advice), .. }) = self.resource.update else { return result };

        // A PATCH that takes an empty value for "no change" either keeps the old one, or is refused because of it.
        let cleared = edit.cleared();
        let failure = match result {
            Err(failure @ Failure::Unstored(_)) if !cleared.is_empty() => failure.to_string(),
            Err(Failure::Azure(error)) if !cleared.is_empty() && error.has_status(400) => {
                format!("{}\n\nThis update clears `{}`.", Failure::Azure(error), cleared.join("`, `"))
            }
            other => return other,
        };
        if !self.engine.settings.allow_put {
            return Err(Failure::Message(format!("{failure}\n\n{advice}")));
        }
        self.write_object(edit, Object { sub_resource: None, how: Update::Put { without: &[] } }).await?;
        self.confirm(edit).await
    }

    async fn write_all(&self, edit: &Edit<'_>) -> Fallible<Value> {
        // A firewall is in place before the resource opens up. Only a part that the old tier lacks has to wait.
        let (late, early): (Vec<&SubResource>, _) = self
            .resource
            .sub_resources
            .iter()
            .partition(|sub_resource| Requirement::fails(sub_resource.requirement, &edit.prior));
        for sub_resource in early {
            self.write_part(edit, sub_resource).await?;
        }
        let itself = Object { sub_resource: None, how: self.resource.update };
        if !self.in_spite_of_clashes(edit, || self.write_object(edit, itself)).await? {
            self.write_tags(edit).await?;
        }
        self.restore_guarded().await?;
        for sub_resource in late {
            self.write_part(edit, sub_resource).await?;
        }
        self.confirm(edit).await
    }

    pub async fn write_part(&self, edit: &Edit<'_>, sub_resource: &SubResource) -> Fallible {
        // Neither tier has the part, or the new one has done away with it.
        let is_lacking = Requirement::fails(sub_resource.requirement, &edit.planned)
            && (self.operation == "create" || Requirement::fails(sub_resource.requirement, &edit.prior));
        match sub_resource.access {
            Access::Setting(how) if !is_lacking => {
                self.write_object(edit, Object { sub_resource: Some(sub_resource), how }).await.map(drop)
            }
            Access::SingletonChild => self.write_slot(edit, sub_resource).await,
            _ => Ok(()),
        }
    }

    /// Brings one object into line with the edit, and says whether that took a write.
    async fn write_object(&self, edit: &Edit<'_>, object: Object<'_>) -> Fallible<bool> {
        let fields = edit.changed(object.sub_resource.map(|sub_resource| sub_resource.name));
        if fields.is_empty() {
            return Ok(false);
        }
        if object.sub_resource.is_none() {
            self.progress().private.refused.extend(fields.iter().map(|field| field.name.to_owned()));
        }
        let completion = self.retry_write(|| self.attempt_update(edit, object)).await?;
        if let Some(completion) = completion.filter(|_| object.sub_resource.is_none()) {
            self.await_end(&self.get(), completion).await?;
        }
        self.record(&fields);
        Ok(completion.is_some())
    }

    /// Each attempt starts from a GET. That settles a lost reply and a stale etag, and keeps what others have written.
    async fn attempt_update(&self, edit: &Edit<'_>, object: Object<'_>) -> Fallible<Option<Completion>> {
        let body = self.get_at_rest().await?;
        let part_name = object.sub_resource.map(|sub_resource| sub_resource.name);
        let (path, api_version) = match object.sub_resource {
            Some(sub_resource) => (self.path_of(sub_resource), sub_resource.api_version),
            None => (self.id.to_string(), self.resource.api_version),
        };
        let (live, current, etag) = match object.sub_resource {
            Some(_) => {
                let live = self.with_resent_secrets(edit, part_name, body).await?;
                let answer = self.arm.fetch(&Request::get(&path, api_version)).await?;
                let etag = answer.header("etag").map(str::to_owned);
                (live, answer.body, etag)
            }
            None => (Live::new(self.id.clone(), body.clone()), body, None),
        };
        let etag = current["etag"].as_str().or(etag.as_deref());

        let needs_healing = ProvisioningState::of(&current) == ProvisioningState::Failed;
        let policy = &self.engine.settings.tags;
        let write = match mapping::update(edit, &live, part_name, &current, object.how, policy) {
            Some(write) => write,
            None if needs_healing && matches!(object.how, Update::Put { .. }) => {
                mapping::write(edit, part_name, &current, current.clone(), object.how, policy)
            }
            None => return Ok(None),
        };
        self.check_exclusive(edit).await?;

        Ok(Some(match write {
            // A child of API Management takes no PATCH without this header.
            Write::Patch(body) if object.sub_resource.is_some() => {
                self.arm.write(&Request::patch(&path, api_version, body).if_match(etag.or(Some("*")))).await?
            }
            Write::Patch(body) => self.patch(body, &current).await?,
            Write::Put(body) => self.arm.write(&Request::put(&path, api_version, body).if_match(etag)).await?,
        }))
    }

    /// The resource's JSON once no operation is under way. Until then it may show values that are about to change.
    pub async fn get_at_rest(&self) -> Fallible<Json> {
        let gone = || Failure::Message("It no longer exists in Azure. Plan again, and it will be created.".into());
        self.arm.settled(&self.get()).await?.ok_or_else(gone)
    }

    /// `body` with the secrets that a write has to repeat. They are read even where state may not hold them, since
    /// what it holds may be out of date. A write is not risked if the plan has none to fall back on.
    async fn with_resent_secrets(&self, edit: &Edit<'_>, sub_resource: Option<&str>, body: Json) -> Fallible<Live> {
        let mut live = Live::new(self.id.clone(), body);
        // A new resource has none yet.
        if self.operation == "create" && self.progress().presence != Presence::Restored {
            return Ok(live);
        }
        for field in edit.changed(sub_resource) {
            let Some(nested) = field.nested().filter(|_| self.subject[field.name].is_set()) else { continue };
            for member in &nested.fields {
                let Origin::SubResource(source, _) = member.origin else { continue };
                let Some(source) = self.resource.sub_resources.iter().find(|sub_resource| sub_resource.name == source)
                else {
                    continue;
                };
                match self.read_keys(source).await {
                    Ok(keys) => drop(live.sub_resources.insert(source.name, Reading::Found(keys))),
                    Err(_) if self.subject[field.name][0][member.name].is_set() => {}
                    Err(failure) => return Err(failure),
                }
            }
        }
        Ok(live)
    }
}
