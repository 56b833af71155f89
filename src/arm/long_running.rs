//! Long-running operations, in their three kinds: `Azure-AsyncOperation`, `Location`, and the resource's own state.

use serde_json::Value as Json;
use url::Url;

use super::{Backoff, Cause, Class, Client, Error, Request, Response};

/// How many failed polls in a row show that an operation cannot be followed. The first few may be ARM catching up.
const LOST_AFTER: u32 = 4;

/// What is known when a write has been followed as far as its headers lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    Succeeded,
    /// There was nothing to follow, or it could not be followed. Only a GET of the resource can tell.
    Unknown,
}

/// The state that a resource's JSON shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProvisioningState {
    Settled,
    Failed,
    InProgress(String),
}

impl ProvisioningState {
    pub fn of(body: &Json) -> Self {
        let member = |name: &str| body["properties"][name].as_str().unwrap_or_default();
        let is = |state: &str, names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(state));
        // API Management says `Succeeded` and shows the old values while it has a target state. A namespace may say
        // `Succeeded` before its status is `Active`.
        match (member("provisioningState"), member("targetProvisioningState"), member("status")) {
            (state, ..) if is(state, &["Failed", "Canceled", "TerminationFailed"]) => Self::Failed,
            (state, ..) if !is(state, &["", "Succeeded", "Stopped"]) => Self::InProgress(state.to_owned()),
            (_, target, _) if !is(target, &["", "Succeeded"]) => Self::InProgress(target.to_owned()),
            (.., status) if is(status, &["Activating", "Creating", "Created", "Updating"]) => {
                Self::InProgress(status.to_owned())
            }
            _ => Self::Settled,
        }
    }

    pub fn has_failed(body: &Json) -> bool {
        Self::of(body) == Self::Failed
    }

    pub fn is_in_progress(&self) -> bool {
        matches!(self, Self::InProgress(_))
    }
}

impl Client {
    /// Follows the operation that `request` began. A poll that fails is repeated; the write never is.
    pub async fn follow(&self, request: &Request, accepted: &Response) -> Result<Completion, Error> {
        self.accepted.notify_waiters();
        let link = |header| accepted.header(header).and_then(|link| Url::parse(link).ok()).map(Request::follow);
        let is_pending = matches!(accepted.status, 201 | 202);
        let working = format!("Azure is still working on {request}");
        let (mut backoff, asked) = (Backoff::polling(), accepted.retry_after());
        let (poll, has_status) = match (link("azure-asyncoperation"), link("location")) {
            (Some(poll), _) => (poll, true),
            (None, Some(poll)) if is_pending => (poll, false),
            _ => {
                if is_pending && asked.is_some() {
                    self.pause(&mut backoff, asked, working).await;
                }
                return Ok(Completion::Unknown);
            }
        };

        self.pause(&mut backoff, asked, &working).await;
        let (mut retries, mut failures) = (Backoff::retrying(), 0);
        let mut may_be_outage = true;
        loop {
            let error = match self.send(&poll).await {
                Ok(answer) => match verdict(&answer, has_status) {
                    Verdict::Ended(completion) => return Ok(completion),
                    Verdict::Failed => {
                        return Err(Error::reported(request, Cause::Operation, &answer, &self.call, poll.signature()));
                    }
                    Verdict::Running => {
                        (failures, may_be_outage) = (0, true);
                        self.pause(&mut backoff, answer.retry_after(), &working).await;
                        continue;
                    }
                },
                Err(error) if !has_status && is_result(&error, failures > 0) => {
                    return Err(error.into_result_of(request));
                }
                Err(error) => error,
            };
            // Throttling and a network outage say nothing about the operation, so they are sat out.
            failures += u32::from(!matches!(error.class(), Class::Busy | Class::Unreachable));
            let is_hopeless = matches!(error.cause, Cause::Unsendable | Cause::Excessive | Cause::SignInRefused)
                || error.has_code("InvalidResourceType");
            if failures >= LOST_AFTER && error.cause == Cause::NoAnswer && may_be_outage {
                // Either every connection is reset, or only those of the polls. A GET of the resource outlasts the
                // former, whatever it answers, and the polls get another round.
                _ = self.fetch(&request.to_get()).await;
                (failures, may_be_outage) = (0, false);
            } else if failures >= LOST_AFTER || is_hopeless {
                log::warn!("{}: The operation of {request} cannot be followed. {error}", self.call.subject);
                return Ok(Completion::Unknown);
            }
            self.back_off(&mut retries, &error).await;
        }
    }

    /// GETs a resource until no operation on it is under way. `None` if it does not exist.
    pub async fn settled(&self, get: &Request) -> Result<Option<Response>, Error> {
        let mut backoff = Backoff::polling();
        loop {
            let answer = match self.fetch(get).await {
                Err(error) if error.is_not_found() => return Ok(None),
                answer => answer?,
            };
            let ProvisioningState::InProgress(state) = ProvisioningState::of(&answer.body) else {
                return Ok(Some(answer));
            };
            self.pause(&mut backoff, answer.retry_after(), format!("{} is {state}.", get.path())).await;
        }
    }
}

/// What a poll's answer says.
enum Verdict {
    Running,
    Failed,
    Ended(Completion),
}

fn verdict(answer: &Response, has_status: bool) -> Verdict {
    match answer.body["status"].as_str().unwrap_or_default().to_lowercase().as_str() {
        "failed" | "canceled" | "cancelled" => Verdict::Failed,
        "succeeded" => Verdict::Ended(Completion::Succeeded),
        _ if answer.status == 202 => Verdict::Running,
        // API Management ends some operations with an empty body, and others with the resource.
        "" => Verdict::Ended(Completion::Unknown),
        "inprogress" | "running" => Verdict::Running,
        _ if has_status => Verdict::Running,
        _ => Verdict::Ended(Completion::Unknown),
    }
}

/// Whether an error from a `Location` poll is the operation's result, rather than trouble with the poll.
fn is_result(error: &Error, is_repeat: bool) -> bool {
    match error.cause {
        Cause::Status(401 | 403 | 404 | 408) => error.class() == Class::Denied,
        Cause::Status(429) => error.class() == Class::NetworkBusy,
        Cause::Status(400..500) => true,
        // A 500 is the result only if it has a code and comes twice. One alone may be the poll's own failure.
        Cause::Status(500) => is_repeat && error.faults.iter().any(|fault| !fault.code.is_empty()),
        _ => false,
    }
}
