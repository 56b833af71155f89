//! Where a fault may leave Azure other than it would be without it, since no later plan can know of the difference.
//!
//! An excuse follows from what was injected where, never from what azfix says. It covers one part of Azure, and if
//! that part does differ, the user must have been told.

use azfix::value::Json;

use super::changes::{self, Change};
use super::faults::{Fault, Outlook, Strikes};
use super::trial::Planned;
use crate::rig::Said;

#[derive(Clone, Copy, Debug)]
pub enum Excuse {
    /// The service is deleted, and the fault came before the end of its purge.
    Purge,
    /// The operation of a restore failed. No evidence says what Azure keeps then.
    Restore,
    /// The fault came during the deletion of the samples, which only the create itself tries.
    Samples,
}

impl Excuse {
    /// `requests` are those of the change, up to and including the one that `fault` strikes.
    pub fn of(kind: &str, change: &Change, requests: &[Planned], fault: &Fault) -> Option<Self> {
        let struck = requests.last()?;
        let has_reached = |method: &str| requests.iter().any(|request| request.method == method);
        if kind != "api_management" || matches!(fault.outlook, Outlook::Transient(_)) {
            None
        } else if change.name == changes::DELETE.name && has_reached("DELETE") {
            Some(Self::Purge)
        } else if struck.is_restore && fault.strikes == Strikes::Operation {
            Some(Self::Restore)
        } else if requests.iter().any(|request| request.pattern.ends_with("/apis")) {
            Some(Self::Samples)
        } else {
            None
        }
    }

    /// Takes the part that it covers out of Azure's `objects`, which are keyed by their IDs in lower case.
    pub fn take_part(self, objects: &mut Json) -> Json {
        let parts: &[&str] = match self {
            Self::Purge => &["/deletedservices/"],
            Self::Restore => &["/microsoft.apimanagement/"],
            Self::Samples => &["/apis/", "/products/"],
        };
        let all = std::mem::take(objects.as_object_mut().unwrap());
        let (covered, rest) = all.into_iter().partition(|(key, _)| parts.iter().any(|part| key.contains(part)));
        *objects = Json::Object(rest);
        Json::Object(covered)
    }

    /// The part is `actual` where it should be `expected`, so the apply must have said what is left to do.
    #[track_caller]
    pub fn assert_told(self, said: &Said, actual: &Json, expected: &Json) {
        let word = match self {
            Self::Purge => "not purged",
            Self::Restore => "the operation failed",
            Self::Samples => "sample API and products",
        };
        let is_told = if let Self::Samples = self { &said.warnings } else { &said.errors }.contains(word);
        assert!(is_told, "{self:?} left {actual} for {expected}, and the user was not told {word:?}: {said:#?}");
    }
}
