//! Refreshing a resource. A part that cannot be read keeps its prior values and never blocks a plan.

use std::time::Duration;

use futures::future::join_all;

use super::failure::Fallible;
use super::job::{Job, within};
use super::{Engine, Memory, Outcome};
use crate::arm::{Provisioning, Request};
use crate::id;
use crate::mapping::{self, Live, Reading, Scope};
use crate::schema::{Access, Field, Part, Place, Requirement, Resource, lens};
use crate::value::{Diagnostics, Json, Value};

/// How long a part may take before the plan goes on without it.
const PART_PATIENCE: Duration = Duration::from_secs(15);

impl Engine {
    /// Refreshes `prior`, which after an import holds only an ID.
    pub async fn read(&self, resource: &Resource, prior: &Value, mut memory: Memory) -> Result<Outcome, Diagnostics> {
        let job = Job::on_existing(self, resource, "read", prior)?;
        let refreshed = job.bounded(async {
            Ok(match job.arm.find(&job.get()).await? {
                Some(body) => job.refresh(body, &mut memory).await,
                None => (Value::Null, Diagnostics::default()),
            })
        });
        let (state, diagnostics) = refreshed.await.map_err(|failure| job.error(&failure))?;
        memory.is_ours = true;
        Ok(Outcome { state, memory, diagnostics })
    }
}

impl Job<'_> {
    /// The job's subject, refreshed from `body` and the parts.
    pub async fn refresh(&self, body: Json, memory: &mut Memory) -> (Value, Diagnostics) {
        let scope = if self.subject["name"].is_null() { Scope::Everything } else { Scope::Managed };
        let (live, mut warnings) = self.read_parts(body, &self.resource.fields, self.subject, scope).await;
        if Provisioning::of(&live.body) == Provisioning::Failed {
            let advice =
                "Its last operation failed, and it may not work. An update may heal it; if not, apply with -replace.";
            warnings.push(self.warning(format!("Azure reports the {} as Failed", self.resource.noun), advice));
        }
        let mut state = self.state_of(&live, self.subject, scope);
        memory.withhold_refused(&live.body, self.subject, &mut state);
        (if memory.is_ours { state } else { mapping::without_default_blocks(&self.resource.fields, state) }, warnings)
    }

    pub fn state_of(&self, live: &Live, prior: &Value, scope: Scope) -> Value {
        mapping::read_resource(self.resource, live, prior, scope, &self.engine.settings.tags)
    }

    /// Adds to `body` the parts that `fields` look into, with a warning for each that cannot be read.
    pub async fn read_parts<'f>(
        &self,
        body: Json,
        fields: impl IntoIterator<Item = &'f Field>,
        prior: &Value,
        scope: Scope,
    ) -> (Live, Diagnostics) {
        let needed = mapping::parts_needed(fields, prior, scope);
        let mut live = Live { is_settled: !Provisioning::of(&body).is_underway(), ..Live::new(self.id.clone(), body) };
        let so_far = mapping::read(&self.resource.fields, &live, prior, scope);

        let parts: Vec<&Part> = self.resource.parts.iter().filter(|part| needed.contains(part.name)).collect();
        let patience = PART_PATIENCE.min(self.timeout / 2);
        let mut reads = Vec::new();
        for part in &parts {
            reads.push(within(&self.arm, patience, self.read_part(part, &live.body, &so_far)));
        }
        let readings = join_all(reads).await;

        let mut warnings = Diagnostics::default();
        for (part, reading) in parts.into_iter().zip(readings) {
            match reading {
                Ok(reading) => drop(live.parts.insert(part.name, reading)),
                Err(failure) => {
                    let hint = match part.access {
                        Access::Secrets => {
                            " To plan without reading keys, set `store_access_keys = false` in the provider block."
                        }
                        _ => "",
                    };
                    let detail =
                        format!("{failure}\n\nState keeps what it had, so a change there would not show.{hint}");
                    warnings.push(self.warning(format!("Could not read the {}", part.name), detail));
                }
            }
        }
        (live, warnings)
    }

    async fn read_part(&self, part: &Part, body: &Json, resource: &Value) -> Fallible<Reading> {
        if Requirement::fails(part.requirement, resource) {
            return Ok(Reading::Found(Json::Null));
        }
        let path = match part.place {
            Place::Below(_) => self.path_of(part),
            Place::LinkedAt(link) => match lens::text(body, link) {
                linked if id::is_resource_id(linked) => linked.to_owned(),
                _ => return Ok(Reading::Found(Json::Null)),
            },
        };
        Ok(Reading::Found(match part.access {
            Access::Secrets if !self.engine.settings.store_access_keys => return Ok(Reading::Withheld),
            Access::Secrets => self.arm.read(&Request::post(path, part.api_version)).await?,
            Access::Read | Access::Setting(_) => self.arm.read(&Request::get(path, part.api_version)).await?,
            Access::Slot => self.children(part).await?.into(),
        }))
    }

    /// The children in a slot. Azure may answer 404 for a slot that has never been filled.
    pub async fn children(&self, part: &Part) -> Fallible<Vec<Json>> {
        match self.arm.list(&Request::get(self.path_of(part), part.api_version)).await {
            Err(error) if error.has_status(404) => Ok(Vec::new()),
            listed => Ok(listed?),
        }
    }
}
