//! Refreshing a resource.

use futures::FutureExt;
use futures::future::try_join;

use super::failure::Fallible;
use super::job::Job;
use super::sub_resources::Readings;
use super::{Engine, Outcome, PrivateState};
use crate::arm::ProvisioningState;
use crate::mapping::{self, Live, Reading, Scope};
use crate::schema::{Resource, SubResource};
use crate::value::{Diagnostics, Json, Value};

impl Engine {
    /// Refreshes `prior`, which after an import holds only an ID.
    pub async fn read(
        &self,
        resource: &Resource,
        prior: &Value,
        mut private: PrivateState,
    ) -> Result<Outcome, Diagnostics> {
        let job = Job::on_existing(self, resource, "read", prior)?;
        let (state, diagnostics) = job.bounded(job.read(&mut private)).await.map_err(|failure| job.error(&failure))?;
        private.is_ours = true;
        Ok(Outcome { state, private, diagnostics })
    }
}

impl<'a> Job<'a> {
    /// GETs the resource side by side with the parts that stand alone. They are dropped if it is gone or unreadable.
    async fn read(&self, private: &mut PrivateState) -> Fallible<(Value, Diagnostics)> {
        let get = self.get();
        let itself = self.arm.find(&get).map(|found| found.map_err(Some).and_then(|body| body.ok_or(None)));
        let mut sub_resources = self.parts_to_refresh();
        sub_resources.retain(|sub_resource| sub_resource.stands_alone());
        let ahead = async { Ok(self.read_together(sub_resources, &Json::Null, &Value::Null).await) };
        match try_join(itself, ahead).await {
            Ok((body, ahead)) => Ok(self.refresh(body, ahead, private).await),
            Err(Some(error)) => Err(error.into()),
            Err(None) => Ok((Value::Null, Diagnostics::default())),
        }
    }

    /// The job's subject, refreshed from `body` and the parts, of which some may have been read `ahead`.
    pub async fn refresh(&self, body: Json, ahead: Readings<'a>, private: &mut PrivateState) -> (Value, Diagnostics) {
        let (prior, scope) = (self.subject, self.scope());
        let is_unchanged = private.etag.is_some() && private.etag == settled_etag(&body);
        let mut sub_resources = self.parts_to_refresh();
        sub_resources.retain(|sub_resource| {
            !(is_unchanged && sub_resource.is_linked()) && ahead.iter().all(|(read, _)| read.name != sub_resource.name)
        });
        let (live, mut warnings) = self.complete(body, ahead, sub_resources, prior, scope).await;
        if ProvisioningState::of(&live.body) == ProvisioningState::Failed {
            let advice =
                "Its last operation failed, and it may not work. An update may heal it; if not, apply with -replace.";
            warnings.push(self.warning(format!("Azure reports the {} as Failed", self.resource.noun), advice));
        }
        let mut state = self.state_of(&live, prior, scope);
        if std::mem::take(&mut private.has_unsent) {
            state = mapping::without_unreturned(&self.resource.fields, &state);
        }
        if !is_unchanged {
            private.etag = self.etag_of_links(&live);
        }
        private.withhold_refused(&live.body, prior, &mut state);
        (if private.is_ours { state } else { mapping::without_default_blocks(&self.resource.fields, state) }, warnings)
    }

    fn scope(&self) -> Scope {
        if self.subject["name"].is_null() { Scope::Everything } else { Scope::Managed }
    }

    fn parts_to_refresh(&self) -> Vec<&'a SubResource> {
        self.parts_for(&self.resource.fields, self.subject, self.scope())
    }

    pub fn state_of(&self, live: &Live, prior: &Value, scope: Scope) -> Value {
        mapping::read_resource(self.resource, live, prior, scope, &self.engine.settings.tags)
    }

    /// The resource's etag, if it has linked parts and `live` holds them all.
    pub fn etag_of_links(&self, live: &Live) -> Option<String> {
        let is_read = |sub_resource: &SubResource| {
            matches!(live.sub_resources.get(sub_resource.name), Some(Reading::Found(Json::Object(_))))
        };
        let mut links = self.resource.sub_resources.iter().filter(|sub_resource| sub_resource.is_linked()).peekable();
        settled_etag(&live.body).filter(|_| links.peek().is_some() && links.all(is_read))
    }
}

fn settled_etag(body: &Json) -> Option<String> {
    body["etag"].as_str().filter(|_| ProvisioningState::of(body) == ProvisioningState::Settled).map(str::to_owned)
}
