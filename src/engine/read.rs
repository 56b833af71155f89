//! Refreshing a resource.

use futures::FutureExt;
use futures::future::try_join;

use super::failure::Fallible;
use super::job::Job;
use super::parts::Readings;
use super::{Engine, Memory, Outcome};
use crate::arm::Provisioning;
use crate::mapping::{self, Live, Reading, Scope};
use crate::schema::{Part, Resource};
use crate::value::{Diagnostics, Json, Value};

impl Engine {
    /// Refreshes `prior`, which after an import holds only an ID.
    pub async fn read(&self, resource: &Resource, prior: &Value, mut memory: Memory) -> Result<Outcome, Diagnostics> {
        let job = Job::on_existing(self, resource, "read", prior)?;
        let (state, diagnostics) = job.bounded(job.read(&mut memory)).await.map_err(|failure| job.error(&failure))?;
        memory.is_ours = true;
        Ok(Outcome { state, memory, diagnostics })
    }
}

impl<'a> Job<'a> {
    /// GETs the resource side by side with the parts that stand alone. They are dropped if it is gone or unreadable.
    async fn read(&self, memory: &mut Memory) -> Fallible<(Value, Diagnostics)> {
        let get = self.get();
        let itself = self.arm.find(&get).map(|found| found.map_err(Some).and_then(|body| body.ok_or(None)));
        let mut parts = self.parts_to_refresh();
        parts.retain(|part| part.stands_alone());
        let ahead = async { Ok(self.read_together(parts, &Json::Null, &Value::Null).await) };
        match try_join(itself, ahead).await {
            Ok((body, ahead)) => Ok(self.refresh(body, ahead, memory).await),
            Err(Some(error)) => Err(error.into()),
            Err(None) => Ok((Value::Null, Diagnostics::default())),
        }
    }

    /// The job's subject, refreshed from `body` and the parts, of which some may have been read `ahead`.
    pub async fn refresh(&self, body: Json, ahead: Readings<'a>, memory: &mut Memory) -> (Value, Diagnostics) {
        let (prior, scope) = (self.subject, self.scope());
        let is_unchanged = memory.etag.is_some() && memory.etag == settled_etag(&body);
        let mut parts = self.parts_to_refresh();
        parts
            .retain(|part| !(is_unchanged && part.is_linked()) && ahead.iter().all(|(read, _)| read.name != part.name));
        let (live, mut warnings) = self.complete(body, ahead, parts, prior, scope).await;
        if Provisioning::of(&live.body) == Provisioning::Failed {
            let advice =
                "Its last operation failed, and it may not work. An update may heal it; if not, apply with -replace.";
            warnings.push(self.warning(format!("Azure reports the {} as Failed", self.resource.noun), advice));
        }
        let mut state = self.state_of(&live, prior, scope);
        if std::mem::take(&mut memory.has_unsent) {
            state = mapping::without_unreturned(&self.resource.fields, &state);
        }
        if !is_unchanged {
            memory.etag = self.etag_of_links(&live);
        }
        memory.withhold_refused(&live.body, prior, &mut state);
        (if memory.is_ours { state } else { mapping::without_default_blocks(&self.resource.fields, state) }, warnings)
    }

    fn scope(&self) -> Scope {
        if self.subject["name"].is_null() { Scope::Everything } else { Scope::Managed }
    }

    fn parts_to_refresh(&self) -> Vec<&'a Part> {
        self.parts_for(&self.resource.fields, self.subject, self.scope())
    }

    pub fn state_of(&self, live: &Live, prior: &Value, scope: Scope) -> Value {
        mapping::read_resource(self.resource, live, prior, scope, &self.engine.settings.tags)
    }

    /// The resource's etag, if it has linked parts and `live` holds them all.
    pub fn etag_of_links(&self, live: &Live) -> Option<String> {
        let is_read = |part: &Part| matches!(live.parts.get(part.name), Some(Reading::Found(Json::Object(_))));
        let mut links = self.resource.parts.iter().filter(|part| part.is_linked()).peekable();
        settled_etag(&live.body).filter(|_| links.peek().is_some() && links.all(is_read))
    }
}

fn settled_etag(body: &Json) -> Option<String> {
    body["etag"].as_str().filter(|_| Provisioning::of(body) == Provisioning::Settled).map(str::to_owned)
}
