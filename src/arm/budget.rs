//! How often one call may repeat a request. Every retry loop of the call draws on this, so loops within loops do not
//! multiply.

use std::collections::HashMap;

use super::{Cause, Class, Error, Request, class};

#[derive(Default)]
pub(super) struct RetryBudget {
    /// Whether Azure has answered in this call, which rules out a wrong host, proxy or certificate authority.
    has_answered: bool,
    /// How often each request has failed in a way that may never pass.
    failures: HashMap<String, u32>,
}

impl RetryBudget {
    pub(super) fn note_answer(&mut self) {
        self.has_answered = true;
    }

    /// A read that works starts afresh, so that the stray errors of a long wait do not add up.
    pub(super) fn note_read(&mut self, request: &Request) {
        if !self.failures.is_empty() {
            self.failures.remove(&request.to_string());
        }
    }

    /// Whether the request that met this error, of this class, deserves another try.
    pub(super) fn allows_retry(&mut self, error: &Error, class: Class) -> bool {
        let is_outage = matches!(error.cause, Cause::Unreachable | Cause::NoAnswer | Cause::SignIn);
        let allowed = match class {
            Class::NetworkBusy | Class::Busy => return true,
            _ if is_outage && self.has_answered => return true,
            // Twelve take about three minutes.
            Class::Transient | Class::Stale => class::retries(error).unwrap_or(12),
            Class::Unreachable => 3,
            Class::Unregistered | Class::Denied | Class::Final => 0,
        };
        let failures = self.failures.entry(error.request.clone()).or_default();
        *failures += 1;
        *failures <= allowed
    }
}
