//! Creating a resource. An object that was there before is never adopted or overwritten.

use serde_json::json;

use super::failure::{Failure, Fallible};
use super::job::Job;
use super::recover::Presence;
use super::{Engine, Outcome, PrivateState};
use crate::arm::{Backoff, Completion, ProvisioningState, Request, Response};
use crate::id;
use crate::mapping::{self, Edit, Live};
use crate::schema::{Equivalence, Resource, Samples, lens};
use crate::value::{Diagnostics, Json, Value};

impl Engine {
    /// `type_name` is the name under which the configuration declares the resource.
    pub async fn create(&self, resource: &Resource, type_name: &str, planned: &Value) -> Result<Outcome, Diagnostics> {
        let job = Job::on_named(self, resource, "create", planned)?;
        let edit = Edit::create(resource, planned);

        let mut stored = planned.clone();
        stored.set("id", job.id.to_string());
        for child in resource.fields.iter().filter(|field| field.sub_resource.is_some() && !field.is_computed()) {
            stored.set(child.name, child.default.clone());
        }
        job.begin(stored, PrivateState::default());
        job.progress().presence = Presence::NotSent;

        let result = job.bounded(job.create(&edit)).await.map_err(|failure| match failure {
            Failure::Exists => Failure::Message(format!("{failure} {}", import_advice(type_name, &job.id.to_string()))),
            other => other,
        });
        Ok(job.conclude(&edit, result).await)
    }
}

fn import_advice(type_name: &str, id: &str) -> String {
    let id = json!(id).to_string().replace("${", "$${").replace("%{", "%%{");
    let provider = if type_name.starts_with("azfix_") { "" } else { "    provider = azfix\n" };
    format!(
        "To manage it here, add this block, with the resource's own name in place of `this`:\n\n  \
         import {{\n    to = {type_name}.this\n    id = {id}\n{provider}  }}"
    )
}

impl Job<'_> {
    async fn create(&self, edit: &Edit<'_>) -> Fallible<Value> {
        if self.restore_if_soft_deleted(edit).await? {
            return self.bring_restored_in_line().await;
        }
        let body = mapping::create_body(edit, &Live::new(self.id.clone(), Json::Null), &self.engine.settings.tags);
        let completion = match self.with_zone_default(&body).await {
            Some(zonal) => match self.put_new(edit, &zonal).await {
                Err(Failure::Azure(error)) if error.has_status(400) && error.mentions("zone") => {
                    self.put_new(edit, &body).await
                }
                other => other,
            },
            None => self.put_new(edit, &body).await,
        }?;
        self.record(&edit.changed(None));
        self.await_end(&self.get(), completion).await?;

        for samples in self.resource.samples {
            if let Err(failure) = self.delete_samples(samples).await {
                // Not worth an error, which would taint a resource that took long to make.
                self.warn(
                    format!("Could not delete the sample {}", samples.collection),
                    format!("{failure}\n\nDelete them in Azure."),
                );
            }
        }
        for sub_resource in &self.resource.sub_resources {
            self.write_part(edit, sub_resource).await?;
        }
        self.await_attachment().await?;
        self.confirm(edit).await
    }

    async fn put_new(&self, edit: &Edit<'_>, body: &Json) -> Fallible<Completion> {
        self.in_spite_of_clashes(edit, || self.retry_write(|| self.attempt_create(edit, body))).await
    }

    async fn attempt_create(&self, edit: &Edit<'_>, body: &Json) -> Fallible<Completion> {
        let before = self.progress().presence;
        let mut put = Request::put(&self.id, self.resource.api_version, body.clone());
        match self.arm.find(&self.get()).await? {
            None => put = put.header("if-none-match", "*"),
            Some(found) if !before.owns(&found) => return Err(Failure::Exists),
            Some(_) => {
                // Either the reply to our write was lost, or its operation failed and the same write heals it.
                self.progress().presence = Presence::Certain;
                let settled = self.arm.settled(&self.get()).await?;
                if before == Presence::Possible
                    && settled.is_some_and(|body| ProvisioningState::of(&body) == ProvisioningState::Settled)
                {
                    return Ok(Completion::Succeeded);
                }
            }
        }
        self.check_exclusive(edit).await?;
        let accepted = self.send_creating(&put, Presence::Possible).await?;
        self.progress().presence = Presence::Certain;
        Ok(self.arm.follow(&put, &accepted).await?)
    }

    /// Sends a write that may bring the resource into being, and holds it to be `meanwhile` unless Azure refuses.
    pub async fn send_creating(&self, put: &Request, meanwhile: Presence) -> Fallible<Response> {
        let is_first = matches!(self.progress().presence, Presence::NotSent | Presence::Refused);
        if is_first {
            self.progress().presence = meanwhile;
        }
        let answer = self.arm.send(put).await;
        if is_first && answer.as_ref().is_err_and(|error| !error.leaves_doubt()) {
            self.progress().presence = Presence::Refused;
        }
        Ok(answer?)
    }

    /// `body` with the zone flag set, unless the configuration has spoken or the region is known to have no zones.
    async fn with_zone_default(&self, body: &Json) -> Option<Json> {
        let default = self.resource.zone_default?;
        if !lens::get(body, default.path).is_null()
            || !(default.applies)(self.subject)
            || self.region_lacks_zones().await
        {
            return None;
        }
        let mut zonal = body.clone();
        lens::put(&mut zonal, default.path, json!(true));
        Some(zonal)
    }

    async fn region_lacks_zones(&self) -> bool {
        let request = Request::get(format!("/subscriptions/{}/locations", self.id.subscription), "2022-12-01");
        let regions = self.on_the_side(async { Ok(self.arm.list(&request).await?) }).await;
        let wanted = Equivalence::Words.canonical(&self.subject["location"]);
        let region = regions.unwrap_or_default().into_iter().find(|region| region["name"] == wanted.text());
        region.is_some_and(|region| lens::items(&region["availabilityZoneMappings"]).is_empty())
    }

    async fn delete_samples(&self, samples: &Samples) -> Fallible {
        let collection = format!("{}/{}", self.id, samples.collection);
        for sample in self.arm.list(&Request::get(&collection, samples.api_version)).await? {
            let Some(name) = sample["name"].as_str().filter(|name| id::is_segment(name)) else { continue };
            let delete = Request::delete(format!("{collection}/{name}"), samples.api_version);
            self.delete_object(delete.flag(samples.cascade).header("if-match", "*")).await?;
        }
        Ok(())
    }

    /// Waits for the child that someone else attaches, if the configuration asks for that.
    async fn await_attachment(&self) -> Fallible {
        let Some(awaited) = self.resource.awaited.filter(|awaited| self.subject[awaited.argument].is_true()) else {
            return Ok(());
        };
        for sub_resource in
            self.resource.sub_resources.iter().filter(|sub_resource| sub_resource.name == awaited.sub_resource)
        {
            let mut backoff = Backoff::polling();
            while !self
                .children(sub_resource)
                .await?
                .iter()
                .any(|child| ProvisioningState::of(child) == ProvisioningState::Settled)
            {
                let reason =
                    format!("`{}` is set, and no {} has been attached yet.", awaited.argument, sub_resource.name);
                self.arm.pause(&mut backoff, None, reason).await;
            }
        }
        Ok(())
    }
}
