//! How a create ends that has not done all that is declared. Terraform taints a resource whose create returns both an
//! error and state, so each verdict chooses those two. docs/guides/recovery.md has the same table.

/// What is known once the create has been cut off or has failed, and azfix has had a last look at Azure.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    /// Whether Azure has, or may have, something that this create made.
    pub has_made: bool,
    /// Whether that is a soft-deleted object, whose content is older than this create.
    pub is_restored: bool,
    pub is_stopped: bool,
    pub is_costly: bool,
    /// Whether a whole object was seen to be made, so that only a later step has failed. Never true of a slice.
    pub was_seen_made: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// An error, with nothing in state.
    NothingMade,
    /// An error with the `import` block, and nothing in state. A taint would have the old content purged.
    Import,
    /// A warning, with the resource and its pending work in state. Terraform exits non-zero after a stop.
    Unfinished,
    /// An error that taints. Once Azure shows the resource as healthy, a plan asks for `terraform untaint`.
    TaintedOnDoubt,
    /// An error that taints, so that the next apply replaces the resource.
    Tainted,
}

/// The first row that fits.
pub(super) fn of(facts: Facts) -> Verdict {
    match facts {
        Facts { has_made: false, .. } => Verdict::NothingMade,
        Facts { is_restored: true, .. } => Verdict::Import,
        Facts { is_costly: true, is_stopped: true, .. } => Verdict::Unfinished,
        Facts { is_costly: true, was_seen_made: false, .. } => Verdict::TaintedOnDoubt,
        _ => Verdict::Tainted,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_row_that_fits_decides() {
        let cheap = Facts { has_made: true, ..Facts::default() };
        let costly = Facts { is_costly: true, ..cheap };
        let table = [
            (Facts { has_made: false, is_restored: true, is_stopped: true, ..costly }, Verdict::NothingMade),
            (Facts { is_restored: true, is_stopped: true, ..costly }, Verdict::Import),
            (Facts { is_stopped: true, was_seen_made: true, ..costly }, Verdict::Unfinished),
            (costly, Verdict::TaintedOnDoubt),
            (Facts { was_seen_made: true, ..costly }, Verdict::Tainted),
            (Facts { is_stopped: true, ..cheap }, Verdict::Tainted),
            (cheap, Verdict::Tainted),
        ];
        for (row, (facts, verdict)) in table.into_iter().enumerate() {
            assert_eq!(of(facts), verdict, "row {row}");
        }
    }
}
