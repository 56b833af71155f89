//! Long operations, in their three kinds: `Azure-AsyncOperation`, `Location`, and the resource's own state.

use serde_json::Value as Json;
use url::Url;

use super::{Cause, Class, Client, Error, Pace, Request, Response};

/// How many failed polls in a row show that an operation cannot be followed. The first few may be ARM catching up.
const LOST_AFTER: u32 = 4;

/// What is known when a write has been followed as far as its headers lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    /// There was nothing to follow, or it could not be followed. Only a GET of the resource can tell.
    Untold,
}

/// The state that a resource's JSON shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Provisioning {
    Settled,
    Failed,
    Underway(String),
}

impl Provisioning {
    pub fn of(body: &Json) -> Self {
        let member = |name: &str| body["properties"][name].as_str().unwrap_or_default();
        let is = |state: &str, names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(state));
        // API Management says `Succeeded` and shows the old values while it has a target state. A namespace may say
        // `Succeeded` before its status is `Active`.
        match (member("provisioningState"), member("targetProvisioningState"), member("status")) {
            (state, ..) if is(state, &["Failed", "Canceled", "TerminationFailed"]) => Self::Failed,
            (state, ..) if !is(state, &["", "Succeeded", "Stopped"]) => Self::Underway(state.to_owned()),
            (_, target, _) if !is(target, &["", "Succeeded"]) => Self::Underway(target.to_owned()),
            (.., status) if is(status, &["Activating", "Creating", "Created", "Updating"]) => {
                Self::Underway(status.to_owned())
            }
            _ => Self::Settled,
        }
    }

    pub fn is_underway(&self) -> bool {
        matches!(self, Self::Underway(_))
    }
}

impl Client {
    /// Sends a write once and follows its operation.
    pub async fn write(&self, request: &Request) -> Result<Ending, Error> {
        let response = self.send(request).await?;
        self.follow(request, &response).await
    }

    /// Follows the operation that `request` began. A poll that fails is repeated; the write never is.
    pub async fn follow(&self, request: &Request, accepted: &Response) -> Result<Ending, Error> {
        let link = |header| accepted.header(header).and_then(|link| Url::parse(link).ok()).map(Request::follow);
        let (poll, has_status) = match (link("azure-asyncoperation"), link("location")) {
            (Some(poll), _) => (poll, true),
            (None, Some(poll)) if matches!(accepted.status, 201 | 202) => (poll, false),
            _ => return Ok(Ending::Untold),
        };
        self.note_wait(format!("Azure is still working on {request}"));
        let mut pace = Pace::polling();
        let mut asked = accepted.retry_after();
        let mut failures = 0;
        loop {
            pace.wait(asked).await;
            match self.send(&poll).await {
                Ok(answer) => {
                    if let Some(ending) = verdict(request, &answer, has_status) {
                        return ending;
                    }
                    (asked, failures) = (answer.retry_after(), 0);
                }
                Err(error) if !has_status && is_result(&error) => return Err(error.ending(request)),
                Err(error) => {
                    // Throttling and a network outage say nothing about the operation, so they are sat out.
                    failures += u32::from(!matches!(error.class(), Class::Busy | Class::Unreachable));
                    if failures >= LOST_AFTER
                        || error.cause == Cause::Elsewhere
                        || error.has_code("InvalidResourceType")
                    {
                        log::warn!("The operation of {request} cannot be followed. {error}");
                        return Ok(Ending::Untold);
                    }
                    self.note_wait(&error);
                    asked = error.retry_after;
                }
            }
        }
    }

    /// GETs a resource until no operation on it is under way. `None` if it does not exist.
    pub async fn settled(&self, get: &Request) -> Result<Option<Json>, Error> {
        let mut pace = Pace::polling();
        loop {
            let body = self.find(get).await?;
            let Some(Provisioning::Underway(state)) = body.as_ref().map(Provisioning::of) else { return Ok(body) };
            self.note_wait(format!("{} is {state}.", get.path()));
            pace.wait(None).await;
        }
    }
}

/// What a poll's answer says, or `None` if the operation goes on.
fn verdict(request: &Request, answer: &Response, has_status: bool) -> Option<Result<Ending, Error>> {
    match answer.body["status"].as_str().unwrap_or_default().to_lowercase().as_str() {
        "failed" | "canceled" | "cancelled" => Some(Err(Error::reported(request, Cause::Operation, answer))),
        "succeeded" => Some(Ok(Ending::Succeeded)),
        _ if answer.status == 202 => None,
        // API Management ends some operations with an empty body, and others with the resource.
        "" => Some(Ok(Ending::Untold)),
        "inprogress" | "running" => None,
        _ => (!has_status).then_some(Ok(Ending::Untold)),
    }
}

/// Whether an error from a `Location` poll is the operation's result, rather than trouble with the poll.
fn is_result(error: &Error) -> bool {
    match error.cause {
        Cause::Status(401 | 403 | 404 | 408) => error.class() == Class::Denied,
        Cause::Status(429) => error.class() == Class::NetworkBusy,
        Cause::Status(400..500) => true,
        Cause::Status(500) => error.faults.iter().any(|fault| !fault.code.is_empty()),
        _ => false,
    }
}
