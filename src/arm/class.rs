//! The one table of error classes. Codes count at every level of an error; the status comes second.

use super::{Cause, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The network that the resource is in is being written. Wait for it, then try again.
    NetworkBusy,
    /// Something else is busy, or ARM is throttling. Try again until the timeout.
    Busy,
    /// May pass and may not. Try again a few times.
    Transient,
    /// Azure is out of reach. Try again at most briefly, so that a wrong setting shows within seconds.
    Unreachable,
    /// Our etag is out of date. Read again.
    Stale,
    /// The subscription has not registered the resource provider.
    Unregistered,
    /// A lock or a policy forbids the write, by whatever route it is sent.
    Denied,
    Final,
}

struct Rule {
    code: &'static str,
    /// Text that the same error's message must contain, in lower case.
    saying: &'static str,
    class: Class,
    advice: &'static str,
}

const fn rule(code: &'static str, class: Class) -> Rule {
    Rule { code, saying: "", class, advice: "" }
}

impl Rule {
    const fn saying(self, saying: &'static str) -> Self {
        Self { saying, ..self }
    }

    const fn advice(self, advice: &'static str) -> Self {
        Self { advice, ..self }
    }

    fn matches(&self, error: &Error) -> bool {
        let mut faults = error.faults.iter().filter(|fault| fault.code.eq_ignore_ascii_case(self.code));
        faults.any(|fault| fault.message.to_lowercase().contains(self.saying))
    }
}

const GRANT_ROLE: &str = "Grant the identity that azfix signs in as a role with the action that the message names.";
const KEEP_ADDRESS: &str =
    "Azure lets an endpoint pin only the addresses that it has. For others, apply with -replace.";

/// The first rule that matches decides.
const RULES: &[Rule] = &[
    rule("ScopeLocked", Class::Denied).advice("Remove the management lock that the message names, then apply again."),
    rule("RequestDisallowedByPolicy", Class::Denied)
        .advice("Change the configuration to meet the policy, or get an exemption."),
    rule("MissingSubscriptionRegistration", Class::Unregistered).advice(
        "Register the resource provider with `az provider register`, or let azfix do it by setting \
         `resource_provider_registrations` to something other than \"none\".",
    ),
    rule("ReferencedResourceNotProvisioned", Class::NetworkBusy),
    rule("RetryableErrorDueToAnotherOperation", Class::NetworkBusy),
    rule("AnotherOperationInProgress", Class::NetworkBusy),
    rule("CanceledAndSupersededDueToAnotherOperation", Class::NetworkBusy),
    rule("RetryableError", Class::NetworkBusy),
    // The target of a private endpoint answers with its own codes, so this part can never be complete. The provider's
    // `additional_retryable_error_codes` adds to it.
    rule("StorageAccountOperationInProgress", Class::Busy),
    rule("AccountProvisioningStateInvalid", Class::Busy),
    rule("ConflictError", Class::Busy),
    rule("ConcurrentUpdateError", Class::Busy),
    rule("PreconditionFailed", Class::Busy).saying("call to microsoft."),
    rule("ServiceLocked", Class::Busy),
    rule("429", Class::Busy),
    rule("Conflict", Class::Busy).saying("conflict in backend"),
    rule("InternalServerError", Class::Transient),
    rule("InvalidPrivateLinkServiceId", Class::Transient)
        .advice("Check the connection's target. A new alias can take some minutes to become usable."),
    rule("AuthorizationFailed", Class::Final).advice(GRANT_ROLE),
    rule("LinkedAuthorizationFailed", Class::Final).advice(GRANT_ROLE),
    rule("ServiceAlreadyExistsInSoftDeletedState", Class::Final).advice(
        "azfix restores such a service unless its look for it gets AuthorizationFailed or it lies in another region. \
         Grant `Microsoft.ApiManagement/locations/deletedservices/read` on the subscription, or check `location`.",
    ),
    rule("ResourceGroupNotFound", Class::Final).advice("Check `resource_group_name` and the provider's subscription."),
    rule("InvalidResourceReference", Class::Final)
        .advice("Check that the ID in the message exists, in the same region."),
    rule("BadRequest", Class::Final).saying("geo replicated").advice(
        "Azure checks every full write of an endpoint with its target, and a geo-replicated cache refuses. Unlink \
         the cache for this change, and link it again afterwards.",
    ),
    rule("PrivateEndpointIpConfigurationMissingMemberNamesRequiredByFps", Class::Final)
        .advice("Declare one `ip_configuration` block for each member name in the message."),
    rule("PrivateEndpointWithStaticIpConfigurationsCannotChangeIpAddress", Class::Final).advice(KEEP_ADDRESS),
    rule("PrivateEndpointStaticIpMustMatchDynamicIpMapping", Class::Final).advice(KEEP_ADDRESS),
];

pub(super) fn of(error: &Error) -> Class {
    let by_status = match error.cause {
        Cause::Status(429) => Class::Busy,
        Cause::Status(412) => Class::Stale,
        Cause::Status(408 | 500 | 502..=504) | Cause::NoAnswer => Class::Transient,
        Cause::Unreachable | Cause::SignIn => Class::Unreachable,
        Cause::Status(_) | Cause::Operation | Cause::Elsewhere | Cause::Excessive => Class::Final,
    };
    RULES.iter().find(|rule| rule.matches(error)).map_or(by_status, |rule| rule.class)
}

pub(super) fn advice(error: &Error) -> Option<&'static str> {
    let by_code = RULES.iter().find(|rule| !rule.advice.is_empty() && rule.matches(error)).map(|rule| rule.advice);
    by_code.or(match error.cause {
        Cause::Unreachable => {
            Some("Check the network, HTTPS_PROXY and, for a private certificate authority, SSL_CERT_FILE.")
        }
        _ if of(error) == Class::Final && error.mentions("call to microsoft.") => Some(
            "The endpoint's target refused. If this error passes by itself, add its code to the provider's \
             `additional_retryable_error_codes`.",
        ),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::arm::{Request, Response};

    fn class(status: u16, body: Json) -> Class {
        let response = Response { status, headers: Default::default(), body, size: 0 };
        Error::reported(&Request::get("/x", "v"), Cause::Status(status), &response, &Default::default()).class()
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
    fn a_failed_precondition_is_transient_only_as_the_targets_error() {
        assert_eq!(
            class(412, error("PreconditionFailed", "Call to Microsoft.DocumentDB/databaseAccounts failed.")),
            Class::Busy
        );
        assert_eq!(class(412, error("PreconditionFailed", "The etag does not match.")), Class::Stale);
    }

    #[test]
    fn the_status_decides_when_no_code_does() {
        assert_eq!(class(503, json!("<html>")), Class::Transient);
        assert_eq!(class(429, Json::Null), Class::Busy);
        assert_eq!(class(400, json!([1])), Class::Final);
    }
}
