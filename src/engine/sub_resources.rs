//! Reading a resource's parts. One that cannot be read keeps its prior values and never blocks a plan.

use std::time::Duration;

use futures::future::join_all;

use super::failure::Fallible;
use super::job::{Job, within};
use crate::arm::{ProvisioningState, Request};
use crate::id;
use crate::mapping::{self, Live, Reading, Scope};
use crate::schema::{Access, Field, Place, Requirement, SubResource, lens};
use crate::value::{Diagnostics, Json, Value};

/// How long a part may take before the job goes on without it. It is long enough to sit out throttling.
const PATIENCE: Duration = Duration::from_secs(150);

pub type Readings<'a> = Vec<(&'a SubResource, Fallible<Reading>)>;

impl<'a> Job<'a> {
    /// Adds to `body` the parts that `fields` look into, with a warning for each that cannot be read.
    pub async fn read_parts<'f>(
        &self,
        body: Json,
        fields: impl IntoIterator<Item = &'f Field>,
        prior: &Value,
        scope: Scope,
    ) -> (Live, Diagnostics) {
        self.complete(body, Readings::new(), self.parts_for(fields, prior, scope), prior, scope).await
    }

    pub fn parts_for<'f>(
        &self,
        fields: impl IntoIterator<Item = &'f Field>,
        prior: &Value,
        scope: Scope,
    ) -> Vec<&'a SubResource> {
        let needed = mapping::sub_resources_needed(fields, prior, scope);
        self.resource.sub_resources.iter().filter(|sub_resource| needed.contains(sub_resource.name)).collect()
    }

    /// Adds to `body` the parts that have been read already, and the `remaining` ones.
    pub async fn complete(
        &self,
        body: Json,
        mut readings: Readings<'a>,
        remaining: Vec<&'a SubResource>,
        prior: &Value,
        scope: Scope,
    ) -> (Live, Diagnostics) {
        let mut live =
            Live { is_settled: !ProvisioningState::of(&body).is_in_progress(), ..Live::new(self.id.clone(), body) };
        if !remaining.is_empty() {
            let so_far = mapping::read(&self.resource.fields, &live, prior, scope);
            readings.extend(self.read_together(remaining, &live.body, &so_far).await);
        }

        let mut warnings = Diagnostics::default();
        for (sub_resource, reading) in readings {
            match reading {
                Ok(reading) => drop(live.sub_resources.insert(sub_resource.name, reading)),
                Err(failure) => {
                    let hint = match sub_resource.access {
                        Access::Secrets => {
                            " To plan without reading keys, set `store_access_keys = false` in the provider block."
                        }
                        _ => "",
                    };
                    let detail =
                        format!("{failure}\n\nState keeps what it had, so a change there would not show.{hint}");
                    warnings.push(self.warning(format!("Could not read the {}", sub_resource.name), detail));
                }
            }
        }
        (live, warnings)
    }

    /// `body` and `resource` are the resource's JSON and value, which a part that stands alone has no need of.
    pub async fn read_together(
        &self,
        sub_resources: Vec<&'a SubResource>,
        body: &Json,
        resource: &Value,
    ) -> Readings<'a> {
        let mut reads = Vec::new();
        for sub_resource in &sub_resources {
            reads.push(self.on_the_side(self.read_part(sub_resource, body, resource)));
        }
        let readings = join_all(reads).await;
        sub_resources.into_iter().zip(readings).collect()
    }

    /// Bounds a read that the job can do without. A refresh has two rounds of them, and both must fit in its timeout.
    pub fn on_the_side<T>(&self, read: impl Future<Output = Fallible<T>>) -> impl Future<Output = Fallible<T>> {
        within(&self.arm, PATIENCE.min(self.timeout / 3), read)
    }

    async fn read_part(&self, sub_resource: &SubResource, body: &Json, resource: &Value) -> Fallible<Reading> {
        if Requirement::fails(sub_resource.requirement, resource) {
            return Ok(Reading::Found(Json::Null));
        }
        let path = match sub_resource.place {
            Place::Below(_) => self.path_of(sub_resource),
            Place::LinkedAt(link) => match lens::text(body, link) {
                linked if id::is_resource_id(linked) => linked.to_owned(),
                _ => return Ok(Reading::Found(Json::Null)),
            },
        };
        Ok(Reading::Found(match sub_resource.access {
            Access::Secrets if !self.engine.settings.store_access_keys => return Ok(Reading::Withheld),
            Access::Secrets => self.read_keys(sub_resource).await?,
            Access::Read | Access::Setting(_) => self.arm.read(&Request::get(path, sub_resource.api_version)).await?,
            Access::SingletonChild => self.children(sub_resource).await?.into(),
        }))
    }

    /// A write may have to repeat a key that no configuration holds, and its error must not show that one either.
    pub async fn read_keys(&self, sub_resource: &SubResource) -> Fallible<Json> {
        let listed = self.arm.read(&Request::post(self.path_of(sub_resource), sub_resource.api_version)).await?;
        let keys = listed.as_object().into_iter().flatten().filter(|(name, _)| name.ends_with("Key"));
        self.arm.secrets().extend(keys.filter_map(|(_, key)| key.as_str()));
        Ok(listed)
    }

    /// The children in a slot. Azure may answer 404 for a slot that has never been filled.
    pub async fn children(&self, sub_resource: &SubResource) -> Fallible<Vec<Json>> {
        match self.arm.list(&Request::get(self.path_of(sub_resource), sub_resource.api_version)).await {
            Err(error) if error.has_status(404) => Ok(Vec::new()),
            listed => Ok(listed?),
        }
    }
}
