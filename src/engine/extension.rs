//! What a resource can add to the engine. An extension sends only through the [`Context`]. It lives as long as the
//! provider's configuration, so it can know what the other calls of the run are doing.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::BoxFuture;

use super::{Context, Failure, Fallible, Step, object};
use crate::arm::{self, Completion, Request, Rule};
use crate::id::ResourceId;
use crate::locks::{Lock, LockKey};
use crate::mapping::Edit;
use crate::schema::{Change, Resource, Update};
use crate::value::{Diagnostics, Json, Value};

/// How one kind of ARM object is written, by its own resource and by each slice of it.
#[async_trait::async_trait]
pub(crate) trait Writer: Send + Sync {
    /// Classes and advice for the errors that only this object meets. `state` is that of the resource at hand.
    fn error_rules(&self, _state: &Value) -> &'static [Rule] {
        &[]
    }

    /// What a call holds while it writes the object with this ID and this state.
    fn locks(&self, id: &ResourceId, _state: &Value) -> Vec<Lock> {
        vec![Lock::exclusive(LockKey::Object(id.to_string()))]
    }

    /// Runs one try at a write. An override may have the try wait for its turn, and learn from its error.
    async fn admit(&self, _cx: &Context<'_>, attempt: Try<'_>) -> Fallible<Option<Completion>> {
        attempt.await
    }

    /// A write of the object that Azure has refused, in a form that Azure may take, and how that differs. The object's
    /// JSON was `before`.
    fn amend(&self, _refused: &Request, _before: &Json, _error: &arm::Error) -> Option<(&'static str, Request)> {
        None
    }
}

pub(crate) type Try<'a> = BoxFuture<'a, Fallible<Option<Completion>>>;

/// How one Terraform type takes the steps of an apply. An override as a rule wraps the default in [`object`].
#[async_trait::async_trait]
pub(crate) trait Lifecycle: Send + Sync {
    /// Checks a plan against the other plans of the run. A check that needs none is in the declaration.
    fn check_plan(&self, _resource: &Resource, _change: &Change, _diagnostics: &mut Diagnostics) {}

    /// Whether the resource exists, given that its object does and has this JSON.
    fn exists_in(&self, _cx: &Context<'_>, _body: &Json) -> bool {
        true
    }

    /// The lines that `explain` shows for a step, given the `usual` ones. An override of a step overrides these too.
    fn preview(&self, _step: &Step<'_>, _edit: &Edit<'_>, usual: Vec<String>) -> Vec<String> {
        usual
    }

    /// Comes before the first step.
    async fn begin(&self, _cx: &Context<'_>) -> Fallible {
        Ok(())
    }

    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        object::create(cx, &object::create_body(cx, edit)).await
    }

    async fn update(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        object::update(cx, edit).await
    }

    /// Adds, changes or removes the sub-resource that is a `SingletonChild`.
    async fn write_child(&self, _cx: &Context<'_>, _edit: &Edit<'_>) -> Fallible {
        Ok(())
    }

    /// Another way to write the object after a step has failed, or else the failure with any advice.
    fn remedy(&self, _edit: &Edit<'_>, failure: Failure) -> Fallible<Update> {
        Err(failure)
    }

    async fn delete(&self, cx: &Context<'_>) -> Fallible {
        object::delete(cx).await
    }

    /// Clears up after a delete that has worked. The resource leaves state whatever happens here.
    async fn after_delete(&self, _cx: &Context<'_>) {}

    /// What the error of a delete should add, be it a refusal, a timeout or a stop.
    fn failed_delete_advice(&self) -> Option<&'static str> {
        None
    }
}

/// A step that no block stands for, such as deleting a new service's samples. Private state keeps its name until it is
/// done, so a name must keep its meaning from release to release.
#[async_trait::async_trait]
pub(crate) trait Task: Send + Sync {
    /// What it does, to follow "This apply will".
    fn describe(&self, is_create: bool) -> &'static str;

    async fn take(&self, cx: &Context<'_>) -> Fallible;
}

/// Takes back a step that is of no use, or does harm, unless the next one succeeds.
#[async_trait::async_trait]
pub(crate) trait Undo: Send + Sync {
    /// What it does, to follow both "azfix has" and "azfix could not": "put back the old name".
    fn what(&self) -> String;

    /// Says whether there was anything to take back. It runs even after Terraform has asked to stop.
    async fn run(&self, cx: &Context<'_>, failure: &Failure) -> Fallible<bool>;
}

/// The extensions of one configured provider. Writers and lifecycles go by the names of resources.
#[derive(Clone)]
pub(crate) struct Extensions {
    pub writers: HashMap<&'static str, Arc<dyn Writer>>,
    pub lifecycles: HashMap<&'static str, Arc<dyn Lifecycle>>,
    pub task: fn(name: &str) -> Box<dyn Task>,
}

impl Extensions {
    pub(super) fn writer(&self, resource: &Resource) -> &dyn Writer {
        self.writers.get(resource.host().name).map_or(&Plain, |writer| &**writer)
    }

    pub(crate) fn lifecycle(&self, resource: &Resource) -> &dyn Lifecycle {
        self.lifecycles.get(resource.name).map_or(&Plain, |lifecycle| &**lifecycle)
    }
}

struct Plain;

impl Writer for Plain {}

impl Lifecycle for Plain {}
