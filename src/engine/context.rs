//! One call on one resource: what it is about, and its time limit. `write.rs` and `reread.rs` add its writes and reads.

use std::fmt::Display;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::time::Instant;

use super::failure::{Failure, Fallible, catch_panic};
use super::log::{Log, Sent};
use super::write::HeldLocks;
use super::{Engine, Lifecycle, Undo, Writer};
use crate::arm::{Backoff, Call, Client, Reason, Request};
use crate::mapping::{self, Live, Scope};
use crate::schema::{Field, Operation, Resource, Shape, SubResource, TerraformId, identity};
use crate::value::{Diagnostic, Diagnostics, Json, Value};

/// How long a read that the call can do without may take. It is long enough to sit out throttling.
const SIDE_READ_PATIENCE: Duration = Duration::from_secs(150);

pub(crate) struct Context<'a> {
    pub resource: &'a Resource,
    pub id: TerraformId,
    pub operation: Operation,
    /// Null in a create.
    pub prior: &'a Value,
    /// Null in a read and in a delete.
    pub planned: &'a Value,
    pub timeout: Duration,
    pub(super) began: Instant,
    pub(super) engine: &'a Engine,
    pub(super) writer: &'a dyn Writer,
    pub(super) lifecycle: &'a dyn Lifecycle,
    pub(super) arm: Client,
    pub(super) locks: Mutex<HeldLocks>,
    pub(super) undo: Mutex<Option<Box<dyn Undo>>>,
    pub(super) warnings: Mutex<Diagnostics>,
    log: Mutex<Log>,
    /// For a slice: its host, as the host's own declaration reads it.
    host_state: OnceLock<Value>,
}

impl<'a> Context<'a> {
    /// A call on the resource whose ID is in `prior`, or without one on the resource that `planned` names.
    pub(super) fn on(
        engine: &'a Engine,
        resource: &'a Resource,
        operation: Operation,
        [prior, planned]: [&'a Value; 2],
    ) -> Result<Self, Diagnostic> {
        let invalid = || Diagnostic::error("Invalid name", "`name` and its parent do not form an Azure resource ID.");
        let id = match prior.is_null() {
            true => resource.id_for(&engine.subscription, planned).ok_or_else(invalid)?,
            false => identity::parse_id(resource, prior["id"].text())?,
        };
        let writer = engine.settings.extensions.writer(resource);
        let texts = |choose| {
            let of = |field: &Field| [field.texts(prior, choose), field.texts(planned, choose)].concat();
            resource.fields.iter().flat_map(of).collect()
        };
        let secrets = Mutex::new(texts(|field| field.sensitive && matches!(field.shape, Shape::String))).into();
        let configured = texts(|field| !field.is_quotable() && (!field.is_computed() || field.sensitive));
        let rules = writer.error_rules(planned.or(prior));
        let call = Call { subject: id.to_string(), secrets, configured, rules, ..Call::default() };
        Ok(Self {
            resource,
            id,
            operation,
            prior,
            planned,
            timeout: resource.time_allowed(planned.or(prior), operation),
            began: Instant::now(),
            engine,
            writer,
            lifecycle: engine.settings.extensions.lifecycle(resource),
            arm: engine.arm.for_call(call),
            locks: Mutex::default(),
            undo: Mutex::default(),
            warnings: Mutex::default(),
            log: Mutex::default(),
            host_state: OnceLock::new(),
        })
    }

    /// The value of the resource whose object is written. For a slice, that is its host's.
    pub(crate) fn object_state(&self) -> &Value {
        self.host_state.get().unwrap_or(self.planned.or(self.prior))
    }

    pub(crate) fn note_host(&self, body: Json) {
        let live = Live::new(self.id.object.clone(), body);
        self.host_state
            .get_or_init(|| mapping::read(&self.resource.host().fields, &live, &Value::Null, Scope::Managed));
    }

    pub(super) fn exists_in(&self, body: &Json) -> bool {
        self.lifecycle.exists_in(self, body)
    }

    pub(crate) fn state_of(&self, live: &Live, prior: &Value, scope: Scope) -> Value {
        mapping::read_resource(self.resource, live, prior, scope, &self.engine.settings.tags)
    }

    pub(crate) fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock()
    }

    /// What has become of the call's writes of the object itself.
    pub(crate) fn sent(&self) -> Sent {
        self.sent_to(self.get().path())
    }

    pub(crate) fn sent_to(&self, path: &str) -> Sent {
        self.log().sent_to(path)
    }

    /// The object's JSON before the call's first write.
    pub(super) fn first_seen(&self) -> Option<Json> {
        self.log().first_seen(self.get().path())
    }

    /// Has `undo` run if the call fails from here on. An earlier undo stays, since it knows the older state.
    pub(crate) fn undo_on_failure(&self, undo: impl Undo + 'static) {
        self.undo.lock().get_or_insert_with(|| Box::new(undo));
    }

    /// The writes that the undo was waiting for have succeeded.
    pub(crate) fn cancel_undo(&self) {
        *self.undo.lock() = None;
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.engine.stop.is_cancelled()
    }

    /// A GET of the object.
    pub(crate) fn get(&self) -> Request {
        Request::get(&self.id.object, self.resource.api_version)
    }

    /// The path of a sub-resource that lies below the object.
    pub(crate) fn path_of(&self, sub_resource: &SubResource) -> String {
        format!("{}/{}", self.id.object, sub_resource.path)
    }

    /// The items of a collection. Azure may answer "not found" for one that has never had any.
    pub(crate) async fn list(&self, request: &Request) -> Fallible<Vec<Json>> {
        match self.arm.list(request).await {
            Err(error) if error.is_not_found() => Ok(Vec::new()),
            listed => Ok(listed?),
        }
    }

    /// Sends a read once, as a hint. It leaves no trace in what a timeout reports.
    pub(crate) async fn peek(&self, get: &Request) -> Fallible<Json> {
        Ok(self.arm.aside().send(get).await?.body)
    }

    /// Bounds a read that the call can do without. A refresh has two rounds of them, and both must fit in its timeout.
    pub(crate) fn on_the_side<T>(&self, read: impl Future<Output = Fallible<T>>) -> impl Future<Output = Fallible<T>> {
        within(&self.arm, SIDE_READ_PATIENCE.min(self.timeout / 3), read)
    }

    /// Waits as long as Azure has `asked`, or else for the next step of `backoff`. A timeout reports the reason.
    pub(crate) async fn pause(&self, backoff: &mut Backoff, asked: Option<Duration>, reason: impl Reason) {
        self.arm.pause(backoff, asked, reason).await;
    }

    /// Like [`pause`](Self::pause), but a timeout goes on reporting the error that led to the wait.
    pub(crate) async fn pause_after_error(&self, backoff: &mut Backoff, asked: Option<Duration>, reason: impl Reason) {
        let (started, text) = (Instant::now(), reason.to_string());
        self.arm.aside().pause(backoff, asked, reason).await;
        self.arm.journal.lock().note_delay(started.elapsed(), text);
    }

    /// Ends when Azure next accepts a write of this call, which may be long before that write's operation ends.
    pub(crate) fn next_acceptance(&self) -> impl Future<Output = ()> {
        self.arm.accepted.notified()
    }

    /// Logs a retry that needs no wait, because it is sent `how`.
    pub(crate) fn log_retry(&self, how: &str, reason: &crate::arm::Error) {
        self.arm.log_retry(how, reason);
    }

    /// Runs `work` until it ends, the timeout passes or Terraform asks to stop.
    pub(crate) fn bounded<T>(&self, work: impl Future<Output = Fallible<T>>) -> impl Future<Output = Fallible<T>> {
        self.engine.bounded(&self.arm, self.timeout, Box::pin(work))
    }

    pub(crate) fn warn(&self, summary: impl Into<String>, detail: impl Display) {
        let (warning, warnings) = (self.warning(summary, detail), &mut *self.warnings.lock());
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub(super) fn warning(&self, summary: impl Into<String>, detail: impl Display) -> Diagnostic {
        Diagnostic::warning(summary, format!("{}\n\n{detail}", self.id))
    }

    /// The error for a failure of this call.
    pub(super) fn error(&self, failure: &Failure) -> Diagnostic {
        let summary = format!("Could not {} the {} {:?}", self.operation, self.resource.noun, self.id.object.name());
        let error = Diagnostic::error(summary, format!("{}\n\n{failure}", self.id));
        match failure {
            Failure::Unstored(arguments) if !arguments.is_empty() => error.at(arguments[0].path.clone()),
            _ => error,
        }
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
pub(super) async fn within<T>(arm: &Client, limit: Duration, work: impl Future<Output = Fallible<T>>) -> Fallible<T> {
    // The clock is asked first, so that work whose time is up starts no further write.
    tokio::select! {
        biased;
        () = tokio::time::sleep(limit) => Err(Failure::TimedOut(limit, arm.journal.lock().clone())),
        ended = catch_panic(work) => ended.map_err(Failure::Message)?,
    }
}
