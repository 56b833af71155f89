//! What a resource can add to the one lifecycle.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Context, Fallible};
use crate::arm::{self, Completion, Rule};
use crate::id::ResourceId;
use crate::locks::{Guards, Lock, LockKey};
use crate::mapping::{Edit, Write};
use crate::schema::{Change, Resource, SubResource};
use crate::value::{Diagnostics, Json, Value};

/// The steps that an [`Extension`] wraps.
pub(crate) mod default {
    pub(crate) use crate::engine::confirm::confirm;
    pub(crate) use crate::engine::create::{create, create_body, create_with};
    pub(crate) use crate::engine::delete::delete;
    pub(crate) use crate::engine::object::{send, write_as};
    pub(crate) use crate::engine::update::{update, write_object};
}

/// Each step does the default unless the resource overrides it, as a rule by wrapping that default. An extension sends
/// only through the [`Context`], which supplies locks, retries and undo. It lives as long as the provider's
/// configuration, so it can know what the other calls of the run are doing.
///
/// A slice uses its host's extension, for all that concerns writing the host's object.
#[async_trait::async_trait]
pub(crate) trait Extension: Send + Sync {
    /// Classes and advice for the errors that only this resource meets. `state` is null for a slice.
    fn error_rules(&self, _state: &Value) -> &'static [Rule] {
        &[]
    }

    /// Checks a plan against the other plans of the run. A check that needs none is in the declaration.
    fn check_plan(&self, _resource: &Resource, _change: &Change, _diagnostics: &mut Diagnostics) {}

    /// What a call holds while it writes the object with this ID and this state.
    fn locks(&self, id: &ResourceId, _state: &Value) -> Vec<Lock> {
        vec![Lock::exclusive(LockKey::Object(id.to_string()))]
    }

    /// Waits until one try at a write may start.
    async fn admit(&self, _cx: &Context<'_>) -> Fallible<Admission> {
        Ok(Admission::default())
    }

    /// Learns of the error that one try at a write has met.
    fn note_error(&self, _cx: &Context<'_>, _error: &arm::Error) {}

    /// Brings the object into being, and waits until it is at rest.
    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        default::create(cx, edit).await
    }

    /// The way out, if an object that `create` has restored differs from the plan in what cannot be updated.
    fn restored_mismatch_advice(&self) -> &'static str {
        ""
    }

    /// Names the steps that follow a create and that no block stands for. Private state keeps a name until its step
    /// is done, so a name must keep its meaning from release to release.
    fn create_steps(&self, _planned: &Value) -> Vec<String> {
        Vec::new()
    }

    /// Takes one of those steps.
    async fn take_step(&self, _cx: &Context<'_>, _step: &str) -> Fallible {
        Ok(())
    }

    /// What a step does, to follow "The next apply will".
    fn describe_step(&self, step: &str) -> String {
        step.to_owned()
    }

    /// Makes a whole update, and gives the state that Azure then shows.
    async fn update(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible<Value> {
        default::update(cx, edit).await
    }

    /// The part of an update that writes the object itself, or its tags.
    async fn write_object(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        default::write_object(cx, edit).await
    }

    /// Sends one write of the object, whose JSON was `before`.
    async fn send(&self, cx: &Context<'_>, write: Write, before: &Json) -> Fallible<Completion> {
        default::send(cx, write, before).await
    }

    /// Adds, changes or removes a sub-resource that is a `SingletonChild`.
    async fn write_child(&self, _cx: &Context<'_>, _edit: &Edit<'_>, _child: &SubResource) -> Fallible {
        Ok(())
    }

    async fn delete(&self, cx: &Context<'_>) -> Fallible {
        default::delete(cx).await
    }

    /// Clears up after a delete that has worked. The resource leaves state whatever happens here.
    async fn after_delete(&self, _cx: &Context<'_>) {}

    /// What the error of a delete that has not worked should add.
    fn failed_delete_advice(&self) -> Option<&'static str> {
        None
    }
}

/// What one try at a write holds, beyond the call's locks.
#[derive(Default)]
pub(crate) struct Admission {
    pub guards: Guards,
    /// Whether the next writer may go once Azure has accepted this write, rather than when its operation ends.
    pub ends_on_acceptance: bool,
}

/// The extension of each resource that has one, by the resource's name.
#[derive(Clone)]
pub(crate) struct Extensions(HashMap<&'static str, Arc<dyn Extension>>);

impl Extensions {
    pub(crate) fn new(by_name: impl IntoIterator<Item = (&'static str, Arc<dyn Extension>)>) -> Self {
        Self(by_name.into_iter().collect())
    }

    pub(crate) fn of(&self, resource: &Resource) -> &dyn Extension {
        self.0.get(resource.host().name).map_or(&Plain, |extension| &**extension)
    }
}

struct Plain;

impl Extension for Plain {}
