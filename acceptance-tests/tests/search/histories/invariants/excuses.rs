//! What an invariant lets pass. Each excuse has a name, and a run of many histories prints how many of them used it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    /// Terraform was stopped during the call, and exits non-zero whatever the call returns.
    Stopped,
    /// A policy has the last word on its tag.
    PolicysTag,
    /// Someone changed the resource after its last refresh, or the user skipped the refresh.
    Unrefreshed,
    /// `allow_traffic_manager_exchange` lets an endpoint move another.
    Exchange,
    /// Azure cannot remove a key, and a `Disconnected` endpoint takes no write. The destroy has warned of that.
    CannotBeRemoved,
    /// A create restored a service and then failed. Only an import takes the service, or its custom domain, in.
    Restored,
    /// A fault stood in the way of putting back a zone group or a priority, and the call failed.
    CouldNotPutBack,
    /// An update finishes a create, or takes back what a failed call has left, which no plan shows member by member.
    PendingWork,
}

/// Something that breaks an invariant, unless it has an excuse.
pub struct Finding {
    pub detail: String,
    pub excuse: Option<Excuse>,
}

impl Finding {
    /// With the first of these excuses that holds.
    pub fn unless(detail: String, excuses: &[(bool, Excuse)]) -> Self {
        Self { detail, excuse: excuses.iter().find(|(holds, _)| *holds).map(|(_, excuse)| *excuse) }
    }
}

impl From<String> for Finding {
    fn from(detail: String) -> Self {
        Self { detail, excuse: None }
    }
}
