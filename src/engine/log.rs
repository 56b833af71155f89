//! What a call has sent, and what became of it. Only `write.rs` adds to this log.

use std::collections::HashMap;

use crate::value::Json;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    Create,
    /// A create that brings back an object with content of its own.
    Restore,
    Change,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sent {
    Nothing,
    /// Azure turned the write away. A create can still leave a `Failed` shell behind.
    Refused,
    /// The write went out, and no answer says what became of it.
    Possibly,
    Accepted,
    /// Azure accepted the write, and says that its operation has succeeded.
    Succeeded,
    /// Azure accepted the write, and its operation failed.
    Failed,
}

impl Sent {
    pub(crate) fn may_have_landed(self) -> bool {
        !matches!(self, Self::Nothing | Self::Refused)
    }

    pub(crate) fn is_accepted(self) -> bool {
        matches!(self, Self::Accepted | Self::Succeeded)
    }
}

pub(super) struct Attempt {
    pub path: String,
    pub intent: Intent,
    pub fate: Sent,
}

#[derive(Default)]
pub(crate) struct Log {
    attempts: Vec<Attempt>,
    /// What was at each path before the call first changed it.
    first_seen: HashMap<String, Json>,
}

impl Log {
    pub(super) fn push(&mut self, attempt: Attempt) {
        self.attempts.push(attempt);
    }

    /// Records what has become of the last attempt.
    pub(super) fn record_fate(&mut self, fate: Sent) {
        self.attempts.last_mut().into_iter().for_each(|attempt| attempt.fate = fate);
    }

    pub(super) fn note_seen(&mut self, path: &str, body: &Json) {
        self.first_seen.entry(path.to_owned()).or_insert_with(|| body.clone());
    }

    pub(super) fn first_seen(&self, path: &str) -> Option<Json> {
        self.first_seen.get(path).cloned()
    }

    /// What has become of the writes to `path`. A refusal or a doubt says nothing against an earlier try that landed.
    pub(super) fn sent_to(&self, path: &str) -> Sent {
        self.to(path).fold(Sent::Nothing, |so_far, attempt| match attempt.fate {
            Sent::Refused | Sent::Possibly if so_far.may_have_landed() => so_far,
            fate => fate,
        })
    }

    /// Whether an operation at `path` has failed, whatever has become of a later try.
    pub(crate) fn has_met_failure(&self, path: &str) -> bool {
        self.to(path).any(|attempt| attempt.fate == Sent::Failed)
    }

    /// Whether Azure has taken a DELETE of `path` since its last write there.
    pub(super) fn has_deleted(&self, path: &str) -> bool {
        let last = self.to(path).filter(|attempt| attempt.fate != Sent::Refused).last();
        last.is_some_and(|attempt| attempt.intent == Intent::Delete && attempt.fate.is_accepted())
    }

    /// Whether anything was sent to a path that begins like this.
    pub(crate) fn has_sent_below(&self, start: &str) -> bool {
        self.attempts.iter().any(|attempt| attempt.path.starts_with(start))
    }

    pub(super) fn has_restored(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.intent == Intent::Restore)
    }

    fn to(&self, path: &str) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(move |attempt| attempt.path == path)
    }
}
