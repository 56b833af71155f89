//! One operation on one resource: its time limit, and the record of how far it got.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::failure::{Failure, Fallible, catch_panic};
use super::recover::Progress;
use super::{Engine, PrivateState};
use crate::arm::{Client, Request};
use crate::id::ResourceId;
use crate::schema::{Resource, SubResource, timeouts};
use crate::value::{Diagnostic, Value};

pub struct Job<'a> {
    pub engine: &'a Engine,
    pub resource: &'a Resource,
    pub id: ResourceId,
    pub arm: Client,
    /// The planned value, or for a read or a delete the prior one.
    pub subject: &'a Value,
    pub operation: &'static str,
    pub timeout: Duration,
    progress: Mutex<Progress>,
}

impl<'a> Job<'a> {
    /// `operation` is a key of the `timeouts` block.
    pub fn new(
        engine: &'a Engine,
        resource: &'a Resource,
        id: ResourceId,
        operation: &'static str,
        subject: &'a Value,
    ) -> Self {
        let default = if operation == "read" { timeouts::READ } else { resource.timeout };
        let timeout = timeouts::allowed(subject, operation, default);
        let arm = engine.arm.fork(resource.fields.iter().flat_map(|field| field.secrets(subject)).collect());
        Self { engine, resource, id, arm, subject, operation, timeout, progress: Mutex::default() }
    }

    /// A job on the resource that `subject` has the ID of.
    pub fn on_existing(
        engine: &'a Engine,
        resource: &'a Resource,
        operation: &'static str,
        subject: &'a Value,
    ) -> Result<Self, Diagnostic> {
        let id = super::identity::parse_id(resource, subject["id"].text())?;
        Ok(Self::new(engine, resource, id, operation, subject))
    }

    /// A job on the resource that the arguments of `subject` name.
    pub fn on_named(
        engine: &'a Engine,
        resource: &'a Resource,
        operation: &'static str,
        subject: &'a Value,
    ) -> Result<Self, Diagnostic> {
        let invalid = || Diagnostic::error("Invalid name", "`name` and its parent do not form an Azure resource ID.");
        let id = resource.id_for(&engine.subscription, subject).ok_or_else(invalid)?;
        Ok(Self::new(engine, resource, id, operation, subject))
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, stored: Value, private: PrivateState) {
        *self.progress() = Progress { stored, private, ..Progress::default() };
    }

    pub fn get(&self) -> Request {
        Request::get(&self.id, self.resource.api_version)
    }

    /// The path of a part that lies below the resource.
    pub fn path_of(&self, sub_resource: &SubResource) -> String {
        format!("{}/{}", self.id, sub_resource.place.path())
    }

    /// Runs `work` until it ends, the timeout passes or Terraform asks to stop.
    pub fn bounded<T>(&self, work: impl Future<Output = Fallible<T>>) -> impl Future<Output = Fallible<T>> {
        self.engine.bounded(&self.arm, self.timeout, Box::pin(work))
    }

    /// The error for a failure of this job.
    pub fn error(&self, failure: &Failure) -> Diagnostic {
        let summary = format!("Could not {} the {} {:?}", self.operation, self.resource.noun, self.id.name());
        let error = Diagnostic::error(summary, format!("{}\n\n{failure}", self.id));
        match failure {
            Failure::Unstored(arguments) => {
                arguments.iter().take(1).fold(error, |error, first| error.at(first.path.clone()))
            }
            _ => error,
        }
    }

    pub fn warn(&self, summary: impl Into<String>, detail: impl std::fmt::Display) {
        self.progress().warnings.push(self.warning(summary, detail));
    }

    pub fn warning(&self, summary: impl Into<String>, detail: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::warning(summary, format!("{}\n\n{detail}", self.id))
    }
}

impl Engine {
    pub(super) async fn bounded<T>(
        &self,
        arm: &Client,
        timeout: Duration,
        work: impl Future<Output = Fallible<T>>,
    ) -> Fallible<T> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(Failure::Stopped),
            result = within(arm, timeout, work) => result,
        }
    }
}

/// Runs `work` for at most `limit`, even after a request to stop.
pub async fn within<T>(arm: &Client, limit: Duration, work: impl Future<Output = Fallible<T>>) -> Fallible<T> {
    match tokio::time::timeout(limit, catch_panic(work)).await {
        Ok(ended) => ended.map_err(Failure::Message)?,
        Err(_) => Err(Failure::TimedOut { after: limit, journal: arm.journal().clone() }),
    }
}
