//! A failed call, with everything that Azure said about it.

use std::fmt;
use std::time::Duration;

use derive_more::Deref;
use serde_json::Value as Json;

use super::{Call, Class, Request, Response, Rule, Secrets, class};

/// How many of the errors in a reply are kept, and how many characters of each.
const FAULTS: usize = 50;
const CHARACTERS: usize = 2000;

#[derive(Clone, Deref)]
#[deref(forward)]
pub struct Error(Box<Details>);

#[derive(Clone)]
pub struct Details {
    /// The method and path.
    pub request: String,
    pub cause: Cause,
    /// Azure's error and those within it, outermost first.
    pub faults: Vec<Fault>,
    pub request_id: Option<String>,
    pub retry_after: Option<Duration>,
    /// Whether what is taken for an operation's failure may have been the failure of its poll.
    may_be_polls_own: bool,
    /// The `az login` line that answers Azure's claims challenge, if it made one.
    login: Option<String>,
    /// What is masked when the error is shown. Its class is decided by the whole text.
    configured: Secrets,
    /// The rules of the resource that met the error.
    pub(super) rules: &'static [Rule],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Azure answered the request with this status.
    Status(u16),
    /// Azure took the request, and its operation failed.
    Operation,
    /// The request was not sent.
    Unreachable,
    /// The request may have been sent, and no whole answer came.
    NoAnswer,
    /// The answer claims success, and its body is not what was asked for.
    Unusable,
    /// No token could be had for now, so the request was not sent.
    SignIn,
    /// The issuer of tokens has refused for good, so the request was not sent.
    SignInRefused,
    /// The request leads to another host than ARM, or cannot be put into HTTP.
    Unsendable,
    /// The answer is past one of the [`limits`](super::limits).
    Excessive,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: String,
    pub message: String,
}

impl Error {
    /// An error that Azure reported in `response`. It shows neither the call's secrets nor those that were `sent`.
    pub(super) fn reported(
        request: &Request,
        cause: Cause,
        response: &Response,
        call: &Call,
        sent: Vec<String>,
    ) -> Self {
        let mut secrets = call.secrets.lock().clone();
        secrets.extend(sent);
        let mut faults = Vec::new();
        collect(&response.body, &mut faults);
        faults.truncate(FAULTS);
        for Fault { code, message } in &mut faults {
            *code = code.chars().take(CHARACTERS).collect();
            // What is not an error in ARM's shape may be a whole HTML page.
            *message = secrets.mask(message, if response.body.is_string() { CHARACTERS / 5 } else { CHARACTERS });
        }
        Self(Box::new(Details {
            faults,
            request_id: response.request_id().map(str::to_owned),
            retry_after: response.retry_after(),
            configured: call.configured.clone(),
            rules: call.rules,
            ..*Self::plain(request, cause, "").0
        }))
    }

    /// An error that Azure gave no code for.
    pub(super) fn plain(request: &Request, cause: Cause, message: impl Into<String>) -> Self {
        let faults = vec![Fault { code: String::new(), message: message.into() }];
        Self(Box::new(Details {
            request: request.to_string(),
            cause,
            faults,
            request_id: None,
            retry_after: None,
            may_be_polls_own: false,
            login: None,
            configured: Secrets::default(),
            rules: &[],
        }))
    }

    /// The same error as the end of the operation that `request` began.
    pub(super) fn into_result_of(mut self, request: &Request) -> Self {
        self.0.request = request.to_string();
        self.0.may_be_polls_own = self.has_status(500);
        self.0.cause = Cause::Operation;
        self
    }

    pub(super) fn answered_by(mut self, login: Option<String>) -> Self {
        self.0.login = login;
        self
    }

    pub fn has_status(&self, status: u16) -> bool {
        self.cause == Cause::Status(status)
    }

    /// Whether Azure says that the resource, its parent or its group does not exist. A proxy's 404 says nothing of
    /// that, and neither does ARM's for a subscription that the caller can no longer see.
    pub fn is_not_found(&self) -> bool {
        let codes: Vec<String> = self.faults.iter().map(|fault| fault.code.to_lowercase()).collect();
        let is_wider = |code: &String| code.contains("subscription") || code.contains("tenant");
        let says_so = codes.iter().any(|code| code.ends_with("notfound")) && !codes.iter().any(is_wider);
        self.has_status(404) && says_so && self.class() == Class::Final
    }

    /// Whether Azure has turned the write down, as opposed to being busy, broken or out of reach.
    pub fn is_refusal(&self) -> bool {
        let is_final = matches!(self.class(), Class::Final | Class::Denied | Class::Unregistered);
        let is_stray = self.has_status(404) && !self.is_not_found();
        self.cause == Cause::Operation || (is_final && !is_stray && matches!(self.cause, Cause::Status(_)))
    }

    pub fn has_code(&self, code: &str) -> bool {
        self.faults.iter().any(|fault| fault.code.eq_ignore_ascii_case(code))
    }

    /// Whether a code or a message contains `words`, in any letter case and with or without spaces.
    pub fn mentions(&self, words: &str) -> bool {
        let squeeze = |text: &str| text.to_lowercase().replace(' ', "");
        self.faults
            .iter()
            .flat_map(|fault| [&fault.code, &fault.message])
            .any(|text| squeeze(text).contains(&squeeze(words)))
    }

    /// Whether the request was a write that may have happened all the same.
    pub fn leaves_doubt(&self) -> bool {
        self.may_be_polls_own || matches!(self.cause, Cause::NoAnswer | Cause::Excessive | Cause::Status(408 | 500..))
    }

    pub fn class(&self) -> Class {
        class::of(self)
    }

    /// What to do about it, if we know.
    pub fn advice(&self) -> Option<String> {
        let Some(login) = &self.login else { return class::advice(self).map(str::to_owned) };
        // Without the logout, `az` would hand out its cached token again.
        Some(format!(
            "Azure wants a new sign-in, as a rule with multi-factor authentication. With Azure CLI 2.76 or newer, run \
             this and try again:\n\n  az logout\n  {login}"
        ))
    }
}

/// Gathers the errors from each shape that ARM uses: under `error` or bare, with `details` or an inner error, and as
/// JSON within the message, which is how the Tags API passes on a resource provider's error.
fn collect(json: &Json, faults: &mut Vec<Fault>) {
    if let Json::String(text) = json {
        return faults.push(Fault { code: String::new(), message: text.clone() });
    }
    let Json::Object(members) = json else { return };
    let member = |name: &str| members.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, json)| json);
    let text = |name: &str| match member(name) {
        Some(Json::String(text)) => text.clone(),
        Some(Json::Number(number)) => number.to_string(),
        _ => String::new(),
    };
    let (code, message) = (text("code"), text("message"));
    let wrapped = serde_json::from_str::<Json>(&message).ok().filter(Json::is_object);
    if !code.is_empty() || !message.is_empty() {
        faults.push(Fault { code, message: if wrapped.is_some() { String::new() } else { message } });
    }
    let details = member("details").and_then(Json::as_array).into_iter().flatten();
    let inner = [member("error"), member("innererror"), wrapped.as_ref()].into_iter().flatten();
    inner.chain(details).for_each(|json| collect(json, faults));
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = &self.request;
        match self.cause {
            Cause::Status(status) => write!(f, "Azure answered {status} to {request}"),
            Cause::Operation => write!(f, "Azure took {request}, and the operation failed"),
            Cause::Unreachable => write!(f, "Azure could not be reached for {request}"),
            Cause::NoAnswer | Cause::Unusable => write!(f, "No usable answer came to {request}"),
            Cause::Unsendable => write!(f, "azfix will not send {request}"),
            Cause::Excessive => write!(f, "azfix refuses the answer to {request}"),
            Cause::SignIn | Cause::SignInRefused => write!(f, "No token could be had for {request}"),
        }?;
        for Fault { code, message } in &self.faults {
            let separator = if code.is_empty() || message.is_empty() { "" } else { ": " };
            write!(f, "\n  {code}{separator}{}", self.configured.mask_words(message))?;
        }
        self.request_id.iter().try_for_each(|id| write!(f, "\n  Request ID: {id}"))
    }
}
