//! What azurerm's answer to a write says. Its errors are only text, so this is the one place that knows its wording.

use bytes::Bytes;
use prost::Message;

use super::state::State;
use crate::front::wire::methods;
use crate::server::proto::tfplugin6::{Diagnostic, apply_resource_change::Response};

const NEW_STATE: u32 = 1;

/// A reply to `ApplyResourceChange`.
pub(super) struct Answer(pub Bytes);

/// How far a create got that has returned no state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// Azure has finished it, and only a read of the result has gone wrong.
    Finished,
    /// Azure accepted it, and then answered 404 to a poll of the object itself.
    Unseen,
    /// Azure accepted it, and it failed or azurerm stopped waiting.
    Accepted,
    /// It may have been sent, and no answer came.
    Lost,
    /// Azure has turned a request down.
    Refused,
    /// It was not sent. Whatever is at its ID is someone else's.
    NotSent,
}

impl Answer {
    pub(super) fn state(&self) -> State {
        State::read(&self.0, NEW_STATE)
    }

    pub(super) fn with_state(&self, state: &State) -> Self {
        Self(state.write(&self.0, NEW_STATE).into())
    }

    pub(super) fn diagnostics(&self) -> Vec<Diagnostic> {
        methods::diagnostics("ApplyResourceChange", &self.0)
    }

    fn errors(&self) -> String {
        methods::errors("ApplyResourceChange", &self.0).join("\n")
    }

    /// The first of `codes` that the error has, unless waiting is of no use.
    pub(super) fn busy_code(&self, codes: &[&'static str]) -> Option<&'static str> {
        busy_code(&self.errors(), codes)
    }

    pub(super) fn fate(&self) -> Fate {
        fate(&self.errors())
    }

    /// Whether a repeated write has only met what an earlier try left, or was cut short by a stop or the timeout.
    pub(super) fn hides_the_cause(&self) -> bool {
        ["already exists", "context canceled", "context deadline"].iter().any(|phrase| self.errors().contains(phrase))
    }

    /// This answer with the `earlier` one's diagnostics first.
    pub(super) fn after(self, earlier: &Self) -> Self {
        let first = Response { diagnostics: earlier.diagnostics(), ..Response::default() };
        Self([&first.encode_to_vec(), &self.0[..]].concat().into())
    }
}

fn busy_code(errors: &str, codes: &[&'static str]) -> Option<&'static str> {
    // A dependency that has failed gives the same codes as a busy one, and says so.
    if errors.to_lowercase().contains("in failed state") {
        return None;
    }
    let has = |code: &&str| errors.split(|c: char| !c.is_alphanumeric()).any(|word| word == *code);
    codes.iter().copied().find(has)
}

fn fate(errors: &str) -> Fate {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| errors.contains(phrase));
    // The types that wait in these words do so as their last step.
    let is_last_wait = says(&["waiting for provisioning state"]);
    if errors.is_empty() || (is_last_wait && says(&["unexpected status 404"])) {
        Fate::Finished
    } else if says(&["executing request: unexpected status 404"]) {
        Fate::Unseen
    } else if is_last_wait || says(&["polling after", "polling failed", "polling was cancelled"]) {
        Fate::Accepted
    } else if says(&["checking for", "already exists"]) {
        Fate::NotSent
    } else if says(&["unexpected status 4"]) {
        Fate::Refused
    } else if says(&["HTTP response was nil", "unexpected status 5", "context ", "waiting for"]) {
        Fate::Lost
    } else {
        Fate::NotSent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_counts_as_a_whole_word_unless_a_dependency_has_failed() {
        let code = |errors| busy_code(errors, &["RetryableError"]);
        assert_eq!(code("Status: \"RetryableError\""), Some("RetryableError"));
        assert_eq!(code("with error: NonRetryableError: no"), None);
        assert_eq!(code("RetryableError: Resource is in Failed state and the last operation"), None);
    }

    #[test]
    fn only_a_write_that_may_have_reached_azure_can_have_left_something() {
        for (errors, expected) in [
            ("waiting for Peering to be created: unexpected status 409 (409 Conflict)", Fate::Refused),
            ("checking for presence of existing Subnet: unexpected status 500", Fate::NotSent),
            ("`zones` cannot be set for this SKU", Fate::NotSent),
            ("creating Subnet: performing CreateOrUpdate: unexpected status 504", Fate::Lost),
            ("creating Subnet: performing CreateOrUpdate: context canceled", Fate::Lost),
            ("creating Subnet: polling after CreateOrUpdate: context deadline exceeded", Fate::Accepted),
            ("waiting for provisioning state of Subnet: unexpected state 'Failed'", Fate::Accepted),
        ] {
            assert_eq!(fate(errors), expected, "{errors}");
        }
    }
}
