//! Finish with a GET. A write's own answer may only echo what was sent.

use super::failure::{Failure, Fallible};
use super::job::Job;
use crate::arm::{Backoff, Completion, ProvisioningState, Request};
use crate::mapping::tags::{self, TagEdit};
use crate::mapping::{self, Edit, Scope, Unstored};
use crate::schema::Field;
use crate::value::{Json, Value};

/// How many more GETs a write gets to show up in, since ARM's replicas can lag behind it.
pub const REREADS: u32 = 4;

impl Job<'_> {
    /// GETs an object that has just been written, once it is at rest.
    pub async fn get_written(&self, get: &Request) -> Fallible<Json> {
        let mut backoff = Backoff::retrying();
        loop {
            let may_lag = backoff.waits() < 2 * REREADS;
            let reason = match self.arm.settled(get).await {
                Ok(Some(body)) => return Ok(body),
                Ok(None) if may_lag => format!("Azure answers 404 to {get}"),
                Ok(None) => {
                    return Err(Failure::Message(format!("Azure accepted the write, and answers 404 to {get}")));
                }
                Err(error) if may_lag && error.has_status(403) && self.operation == "create" => error.to_string(),
                Err(error) => return Err(error.into()),
            };
            self.arm.pause(&mut backoff, None, reason).await;
        }
    }

    /// Waits for a write to end, where its own operation has not told.
    pub async fn await_end(&self, get: &Request, completion: Completion) -> Fallible {
        if ProvisioningState::of(&self.get_written(get).await?) == ProvisioningState::Failed
            && completion == Completion::Unknown
        {
            return Err(left_failed(get));
        }
        Ok(())
    }

    /// Reads the resource back, and fails if Azure has not stored what was written.
    pub async fn confirm(&self, edit: &Edit<'_>) -> Fallible<Value> {
        let change = edit.change();
        let in_doubt: Vec<_> = change
            .fields
            .iter()
            .filter(|field| edit.planned[field.name].has_unknown() || change.alters(field))
            .collect();
        let mut links = self.parts_for(in_doubt.clone(), &edit.planned, Scope::Managed);
        links.retain(|sub_resource| sub_resource.is_linked());
        let tag_edit = TagEdit::new(edit, &self.engine.settings.tags);
        let mut backoff = Backoff::retrying();
        loop {
            let body = self.get_written(&self.get()).await?;
            let (live, warnings) = self.read_parts(body, in_doubt.clone(), &edit.planned, Scope::Managed).await;
            let actual = self.state_of(&live, &edit.planned, Scope::Managed);

            let mut unstored = mapping::unstored(edit, &actual);
            let live_tags = tags::of(&live.body);
            let missing = tag_edit.set.not_in(&live_tags);
            if !missing.is_empty() {
                let found = live_tags.filter(|name, _| missing.has(name));
                unstored.push(Unstored { path: "tags".into(), values: Some((missing.to_value(), found.to_value())) });
            }

            // A linked resource, such as an endpoint's network interface, can lag too.
            let lacks_link = links.iter().any(|link| !live.sub_resources.contains_key(link.name));
            let is_last_look = backoff.waits() == REREADS;
            if unstored.is_empty() && (!lacks_link || is_last_look) {
                self.progress().warnings.extend(warnings);
                let result = mapping::resolve(change.fields, self.subject, &actual);
                let is_as_read =
                    in_doubt.iter().all(|field| self.shows_no_link(field) || result[field.name] == actual[field.name]);
                self.progress().private.etag = self.etag_of_links(&live).filter(|_| is_as_read);
                for (name, _) in live_tags.iter().filter(|(name, _)| tag_edit.removed.has(name)) {
                    let advice = "A policy may put it back. If so, name it in the provider's `ignore_tags`.";
                    self.warn(format!("The removed tag {name:?} is still there"), advice);
                }
                return Ok(actual);
            }
            if is_last_look {
                let has_failed = ProvisioningState::of(&live.body) == ProvisioningState::Failed;
                return Err(if has_failed { left_failed(&self.get()) } else { Failure::Unstored(unstored) });
            }
            self.arm.pause(&mut backoff, None, "Azure does not show all of the write yet.").await;
        }
    }

    fn shows_no_link(&self, field: &Field) -> bool {
        !self.parts_for([field], self.subject, Scope::Managed).iter().any(|sub_resource| sub_resource.is_linked())
    }
}

fn left_failed(get: &Request) -> Failure {
    Failure::Message(format!(
        "Azure accepted the write, and {get} now shows the state Failed. Its activity log has the reason."
    ))
}
