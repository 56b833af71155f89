//! The table of error classes. Codes count at every level of an error; the status comes second. A resource adds the
//! rules that are its own.

use super::{Cause, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The network that the resource is in is being written. Wait for it, then try again.
    NetworkBusy,
    /// Something else is busy, or ARM is throttling. Try again until the timeout.
    Busy,
    /// May pass and may not. Try again a few times.
    Transient,
    /// Azure is out of reach. Until it has answered once, try again only briefly, so that a wrong setting shows
    /// within seconds.
    Unreachable,
    /// Our etag is out of date. Read again.
    Stale,
    /// The subscription has not registered the resource provider.
    Unregistered,
    /// A lock, a policy or too weak a sign-in forbids the write, by whatever route it is sent.
    Denied,
    Final,
}

pub struct Rule {
    /// `None` for any code.
    code: Option<&'static str>,
    /// Text that the same error's message must contain, in lower case.
    saying: &'static str,
    /// `None` for a rule that only advises, on an error that is final.
    class: Option<Class>,
    /// How many retries it gets, if not as many as its class.
    retries: Option<u32>,
    advice: &'static str,
}

impl Rule {
    pub const fn new(code: &'static str, class: Class) -> Self {
        Self { code: Some(code), saying: "", class: Some(class), retries: None, advice: "" }
    }

    /// Matches any error that other rules, or its status, make final.
    pub const fn any_final() -> Self {
        Self { code: None, saying: "", class: None, retries: None, advice: "" }
    }

    pub const fn saying(self, saying: &'static str) -> Self {
        Self { saying, ..self }
    }

    pub const fn retries(self, retries: u32) -> Self {
        Self { retries: Some(retries), ..self }
    }

    pub const fn advice(self, advice: &'static str) -> Self {
        Self { advice, ..self }
    }

    fn matches(&self, error: &Error) -> bool {
        error.faults.iter().any(|fault| {
            self.code.is_none_or(|code| fault.code.eq_ignore_ascii_case(code))
                && fault.message.to_lowercase().contains(self.saying)
        })
    }
}

const GRANT_ROLE: &str = "Grant the identity that azfix signs in as a role with the action that the message names.";

/// What any resource can meet. The first rule that matches decides.
const RULES: &[Rule] = &[
    Rule::new("ScopeLocked", Class::Denied)
        .advice("Remove the management lock that the message names, then apply again."),
    Rule::new("RequestDisallowedByPolicy", Class::Denied)
        .advice("Change the configuration to meet the policy, or get an exemption."),
    Rule::new("RequestDisallowedByAzure", Class::Denied),
    Rule::new("MissingSubscriptionRegistration", Class::Unregistered).advice(
        "Register the resource provider with `az provider register`, or let azfix do it by setting \
         `resource_provider_registrations` to something other than \"none\".",
    ),
    Rule::new("ReferencedResourceNotProvisioned", Class::Transient)
        .saying("in failed state")
        .advice("The resource that the message names is Failed, and waiting will not mend it. Write it again first."),
    Rule::new("ReferencedResourceNotProvisioned", Class::NetworkBusy),
    Rule::new("RetryableErrorDueToAnotherOperation", Class::NetworkBusy),
    Rule::new("AnotherOperationInProgress", Class::NetworkBusy),
    Rule::new("CanceledAndSupersededDueToAnotherOperation", Class::NetworkBusy),
    Rule::new("RetryableError", Class::NetworkBusy),
    // A busy service gives these to its own writers, and passes them on to whatever is being linked to it.
    Rule::new("ServiceLocked", Class::Busy),
    Rule::new("429", Class::Busy),
    Rule::new("NamespaceInTransition", Class::Busy),
    Rule::new("Conflict", Class::Busy).saying("conflict in backend"),
    Rule::new("InternalServerError", Class::Transient),
    Rule::new("AuthorizationFailed", Class::Final).advice(GRANT_ROLE),
    Rule::new("LinkedAuthorizationFailed", Class::Final).advice(GRANT_ROLE),
    Rule::new("SubscriptionNotFound", Class::Final)
        .advice("Check the tenant that azfix signs in to, and that its identity still has a role in the subscription."),
    Rule::new("ResourceGroupNotFound", Class::Final)
        .advice("Check `resource_group_name` and the provider's subscription."),
    Rule::new("InvalidResourceReference", Class::Final)
        .advice("Check that the ID in the message exists, in the same region."),
];

fn matching(error: &Error) -> impl Iterator<Item = &'static Rule> {
    RULES.iter().chain(error.rules).filter(|rule| rule.matches(error))
}

pub(super) fn of(error: &Error) -> Class {
    let by_status = match error.cause {
        Cause::Status(429) => Class::Busy,
        Cause::Status(412) => Class::Stale,
        Cause::Status(408 | 424 | 500 | 502..=504) | Cause::NoAnswer | Cause::Unusable => Class::Transient,
        Cause::Unreachable | Cause::SignIn => Class::Unreachable,
        Cause::Status(_) | Cause::Operation | Cause::SignInRefused | Cause::Unsendable | Cause::Excessive => {
            Class::Final
        }
    };
    matching(error).find_map(|rule| rule.class).unwrap_or(by_status)
}

pub(super) fn retries(error: &Error) -> Option<u32> {
    matching(error).find(|rule| rule.class.is_some())?.retries
}

pub(super) fn advice(error: &Error) -> Option<&'static str> {
    let advises = |rule: &&Rule| !rule.advice.is_empty() && (rule.class.is_some() || of(error) == Class::Final);
    matching(error).find(advises).map(|rule| rule.advice).or(match error.cause {
        Cause::Unreachable => {
            Some("Check the network, HTTPS_PROXY and, for a private certificate authority, SSL_CERT_FILE.")
        }
        Cause::Status(404) if of(error) == Class::Final && !error.is_not_found() => Some(
            "That is not Azure saying that the resource is gone, so azfix does not take it for gone. Check any proxy \
             on the way.",
        ),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::arm::{Request, Response};

    const OWN_RULES: &[Rule] = &[Rule::new("PreconditionFailed", Class::Busy).saying("call to microsoft.")];

    fn answer(status: u16, body: Json) -> Error {
        let response = Response { status, headers: Default::default(), body, size: 0 };
        let call = crate::arm::Call { rules: OWN_RULES, ..Default::default() };
        Error::reported(&Request::get("/x", "v"), Cause::Status(status), &response, &call, Vec::new())
    }

    fn class(status: u16, body: Json) -> Class {
        answer(status, body).class()
    }

    fn error(code: &str, message: &str) -> Json {
        json!({"error": {"code": code, "message": message}})
    }

    #[test]
    fn a_code_counts_at_every_level() {
        let nested =
            json!({"error": {"code": "Other", "details": [{"details": [{"code": "AnotherOperationInProgress"}]}]}});
        assert_eq!(class(400, nested), Class::NetworkBusy);
        assert_eq!(class(409, json!({"code": "ServiceLocked"})), Class::Busy);
        assert_eq!(class(400, error("ProviderError", &error("429", "in transition").to_string())), Class::Busy);
        assert_eq!(class(429, error("ProviderError", &error("ScopeLocked", "").to_string())), Class::Denied);
    }

    #[test]
    fn a_conflict_alone_is_never_retried() {
        assert_eq!(class(409, error("Conflict", "The name is taken.")), Class::Final);
        assert_eq!(class(409, error("Conflict", "Namespace update failed with conflict in backend")), Class::Busy);
    }

    #[test]
    fn a_resources_own_rule_comes_before_the_status() {
        assert_eq!(
            class(412, error("PreconditionFailed", "Call to Microsoft.DocumentDB/databaseAccounts failed.")),
            Class::Busy
        );
        assert_eq!(class(412, error("PreconditionFailed", "The etag does not match.")), Class::Stale);
    }

    #[test]
    fn only_azures_word_on_the_resource_its_parent_or_its_group_means_gone() {
        for code in ["ResourceNotFound", "ParentResourceNotFound", "ResourceGroupNotFound", "NamespaceNotFound"] {
            assert!(answer(404, error(code, "")).is_not_found(), "{code}");
        }
        assert!(answer(404, json!({"code": "NotFound"})).is_not_found());
        for body in [error("SubscriptionNotFound", ""), error("InvalidResourceType", ""), json!("<html>"), Json::Null] {
            assert!(!answer(404, body.clone()).is_not_found(), "{body}");
        }
    }

    #[test]
    fn the_status_decides_when_no_code_does() {
        assert_eq!(class(503, json!("<html>")), Class::Transient);
        assert_eq!(class(429, Json::Null), Class::Busy);
        assert_eq!(class(400, json!([1])), Class::Final);
    }
}
