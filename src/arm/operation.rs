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
        self.accepted.notify_waiters();
        let link = |header| accepted.header(header).and_then(|link| Url::parse(link).ok()).map(Request::follow);
        let is_pending = matches!(accepted.status, 201 | 202);
        let working = format!("Azure is still working on {request}");
        let (mut pace, asked) = (Pace::polling(), accepted.retry_after());
        let (poll, has_status) = match (link("azure-asyncoperation"), link("location")) {
            (Some(poll), _) => (poll, true),
            (None, Some(poll)) if is_pending => (poll, false),
            _ => {
                if is_pending && asked.is_some() {
                    self.pause(&mut pace, asked, working).await;
                }
                return Ok(Ending::Untold);
            }
        };

        self.pause(&mut pace, asked, &working).await;
        let (mut retries, mut failures) = (Pace::retrying(), 0);
        loop {
            let error = match self.send(&poll).await {
                Ok(answer) => match verdict(&answer, has_status) {
                    Verdict::Ended(ending) => return Ok(ending),
                    Verdict::Failed => {
                        return Err(Error::reported(request, Cause::Operation, &answer, &self.secrets_of(&poll)));
                    }
                    Verdict::Running => {
                        failures = 0;
                        self.pause(&mut pace, answer.retry_after(), &working).await;
                        continue;
                    }
                },
                Err(error) if !has_status && is_result(&error, failures > 0) => return Err(error.ending(request)),
                Err(error) => error,
            };
            // Throttling and a network outage say nothing about the operation, so they are sat out.
            failures += u32::from(!matches!(error.class(), Class::Busy | Class::Unreachable));
            let is_hopeless =
                matches!(error.cause, Cause::Elsewhere | Cause::Excessive) || error.has_code("InvalidResourceType");
            if failures >= LOST_AFTER || is_hopeless {
                log::warn!("The operation of {request} cannot be followed. {error}");
                return Ok(Ending::Untold);
            }
            self.pause(&mut retries, error.retry_after, &error).await;
        }
    }

    /// GETs a resource until no operation on it is under way. `None` if it does not exist.
    pub async fn settled(&self, get: &Request) -> Result<Option<Json>, Error> {
        let mut pace = Pace::polling();
        loop {
            let answer = match self.fetch(get).await {
                Err(error) if error.has_status(404) => return Ok(None),
                answer => answer?,
            };
            let Provisioning::Underway(state) = Provisioning::of(&answer.body) else { return Ok(Some(answer.body)) };
            self.pause(&mut pace, answer.retry_after(), format!("{} is {state}.", get.path())).await;
        }
    }
}

/// What a poll's answer says.
enum Verdict {
    Running,
    Failed,
    Ended(Ending),
}

fn verdict(answer: &Response, has_status: bool) -> Verdict {
    match answer.body["status"].as_str().unwrap_or_default().to_lowercase().as_str() {
        "failed" | "canceled" | "cancelled" => Verdict::Failed,
        "succeeded" => Verdict::Ended(Ending::Succeeded),
        _ if answer.status == 202 => Verdict::Running,
        // API Management ends some operations with an empty body, and others with the resource.
        "" => Verdict::Ended(Ending::Untold),
        "inprogress" | "running" => Verdict::Running,
        _ if has_status => Verdict::Running,
        _ => Verdict::Ended(Ending::Untold),
    }
}

/// Whether an error from a `Location` poll is the operation's result, rather than trouble with the poll.
fn is_result(error: &Error, is_repeat: bool) -> bool {
    match error.cause {
        Cause::Status(401 | 403 | 404 | 408) => error.class() == Class::Denied,
        Cause::Status(429) => error.class() == Class::NetworkBusy,
        Cause::Status(400..500) => true,
        // A result stays, and a server's hiccup does not.
        Cause::Status(500) => is_repeat && error.faults.iter().any(|fault| !fault.code.is_empty()),
        _ => false,
    }
}
