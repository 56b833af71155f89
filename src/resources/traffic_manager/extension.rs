//! What profiles and their endpoints add to the lifecycle.

use super::priorities::Priorities;
use crate::arm::{Class, Rule};
use crate::engine::{Context, Extension, Failure, Fallible, default};
use crate::id::ResourceId;
use crate::locks::{Lock, LockKey};
use crate::mapping::Edit;
use crate::schema::{Change, Resource, Update};
use crate::value::{Diagnostics, Value};

const PUT_ADVICE: &str = "azfix changes an existing profile only by PATCH, which cannot lose an endpoint. If Azure \
    will not clear a value that way, set `allow_traffic_manager_put = true` in the provider block, and azfix then \
    reads the profile and PUTs it back whole. That has a race: an endpoint which something else adds between the read \
    and the PUT is deleted.";

/// Another process has written the profile's document at the same time.
const ERROR_RULES: &[Rule] = &[Rule::new("Conflict", Class::Busy).saying("conflicting changes")];

pub(crate) struct Profile {
    pub allows_put: bool,
}

#[async_trait::async_trait]
impl Extension for Profile {
    fn error_rules(&self, _: &Value) -> &'static [Rule] {
        ERROR_RULES
    }

    /// A PATCH that takes an empty value for "no change" either keeps the old one, or is refused because of it.
    async fn update(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible<Value> {
        let cleared = edit.cleared();
        let failure = match default::update(cx, edit).await {
            Err(failure @ Failure::Unstored(_)) if !cleared.is_empty() => failure,
            Err(Failure::Azure(error)) if !cleared.is_empty() && error.has_status(400) => {
                Failure::Azure(error).advised(format!("This update clears `{}`.", cleared.join("`, `")))
            }
            other => return other,
        };
        if !self.allows_put {
            return Err(failure.advised(PUT_ADVICE));
        }
        default::write_as(cx, edit, Update::Put { without: &[] }).await?;
        default::confirm(cx, edit).await
    }
}

/// One of these serves all three kinds of endpoint, which share a profile's priorities.
pub(crate) struct Endpoint {
    priorities: Priorities,
}

impl Endpoint {
    pub(crate) fn new(allows_exchange: bool) -> Self {
        Self { priorities: Priorities::new(allows_exchange) }
    }
}

#[async_trait::async_trait]
impl Extension for Endpoint {
    fn error_rules(&self, _: &Value) -> &'static [Rule] {
        ERROR_RULES
    }

    fn check_plan(&self, resource: &Resource, change: &Change, diagnostics: &mut Diagnostics) {
        self.priorities.check_plan(resource, change, diagnostics);
    }

    /// An endpoint lives inside its profile's document.
    fn locks(&self, id: &ResourceId, _: &Value) -> Vec<Lock> {
        vec![Lock::exclusive(LockKey::Object(id.outermost().to_string()))]
    }

    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        self.priorities.write(cx, edit, || default::create(cx, edit)).await
    }

    async fn write_object(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        self.priorities.write(cx, edit, || default::write_object(cx, edit)).await
    }

    async fn after_delete(&self, cx: &Context<'_>) {
        self.priorities.note_deletion(cx);
    }
}
