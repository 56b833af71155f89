//! What profiles and their endpoints add to the engine.

use super::priorities::Priorities;
use crate::arm::{Class, Rule};
use crate::engine::{Context, Failure, Fallible, Lifecycle, Step, Writer, object};
use crate::explain::ID;
use crate::id::ResourceId;
use crate::locks::{Lock, LockKey};
use crate::mapping::Edit;
use crate::schema::{Change, Resource, Update};
use crate::value::{Diagnostics, Value};

const PUT_ADVICE: &str = "azfix changes an existing profile only by PATCH, which cannot lose an endpoint. If Azure \
    will not clear a value that way, set `allow_traffic_manager_put = true` (AZFIX_ALLOW_TRAFFIC_MANAGER_PUT), and \
    azfix then reads the profile and PUTs it back whole. That has a race: an endpoint which something else adds \
    between the read and the PUT is deleted.";

/// Another process has written the profile's document at the same time.
const ERROR_RULES: &[Rule] = &[Rule::new("Conflict", Class::Busy).saying("conflicting changes")];

pub(crate) struct Profile {
    pub allows_put: bool,
}

impl Writer for Profile {
    fn error_rules(&self, _: &Value) -> &'static [Rule] {
        ERROR_RULES
    }
}

impl Lifecycle for Profile {
    fn preview(&self, step: &Step<'_>, edit: &Edit<'_>, mut lines: Vec<String>) -> Vec<String> {
        if matches!(step, Step::Object) && self.allows_put && !edit.cleared().is_empty() {
            lines.push(format!("If Azure will not clear a value by PATCH: PUT {ID} as Azure has it, with that change"));
        }
        lines
    }

    /// A PATCH that takes an empty value for "no change" either keeps the old one, or is refused because of it.
    fn remedy(&self, edit: &Edit<'_>, failure: Failure) -> Fallible<Update> {
        let cleared = edit.cleared();
        let failure = match failure {
            _ if cleared.is_empty() || edit.is_create() => return Err(failure),
            Failure::Unstored(_) => failure,
            Failure::Azure(error) if error.has_status(400) => {
                Failure::Azure(error).advised(format!("This update clears `{}`.", cleared.join("`, `")))
            }
            _ => return Err(failure),
        };
        if self.allows_put { Ok(Update::Put { without: &[] }) } else { Err(failure.advised(PUT_ADVICE)) }
    }
}

/// One of these serves all three kinds of endpoint, which share a profile's priorities.
pub(crate) struct Endpoint(pub Priorities);

impl Writer for Endpoint {
    fn error_rules(&self, _: &Value) -> &'static [Rule] {
        ERROR_RULES
    }

    /// An endpoint lives inside its profile's document.
    fn locks(&self, id: &ResourceId, _: &Value) -> Vec<Lock> {
        vec![Lock::exclusive(LockKey::Object(id.outermost().to_string()))]
    }
}

#[async_trait::async_trait]
impl Lifecycle for Endpoint {
    fn preview(&self, step: &Step<'_>, edit: &Edit<'_>, usual: Vec<String>) -> Vec<String> {
        let moves = matches!(step, Step::Create | Step::Object)
            && !edit.planned["priority"].is_null()
            && edit.change().touches(&["priority"]);
        let trade = "\nIf another endpoint has the priority, azfix waits for it to move, or moves it by a PATCH.";
        usual.into_iter().map(|line| line + if moves { trade } else { "" }).collect()
    }

    fn check_plan(&self, resource: &Resource, change: &Change, diagnostics: &mut Diagnostics) {
        self.0.claims.check(resource, change, diagnostics);
    }

    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        let body = object::create_body(cx, edit);
        self.0.write(cx, edit, || object::create(cx, &body)).await
    }

    async fn update(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        self.0.write(cx, edit, || object::update(cx, edit)).await
    }

    async fn after_delete(&self, cx: &Context<'_>) {
        self.0.note_deletion(cx);
    }
}
