//! What must hold after each run, and at the end. The judges are Azure's truth and the requests that reached it. Of a
//! diagnostic they see only whether it is an error or a warning.

mod harm;
mod mandate;
mod success;

use std::collections::BTreeSet;

use azfix::value::Json;

pub use self::harm::unseen_restores;
pub use self::success::{cannot_plan, what_remains};
use super::configuration::Declared;
use super::history::Step;
use super::slices::{self, object_of};
use super::terraform::{Call, Plan, State};
use super::truth::Truth;
use super::wire::Exchange;
use super::world::World;
use crate::rig::Action;

/// Gives a line for each thing that is wrong.
type Check = fn(&Run) -> Vec<String>;

const INVARIANTS: [(&str, Check); 8] = [
    ("what azfix made is in state", harm::orphans),
    ("only a permitted error taints", harm::needless_taints),
    ("nothing healthy is deleted unasked", harm::unasked_deletes),
    ("a write changes only what the plan showed", mandate::unplanned_changes),
    ("an endpoint keeps its DNS", mandate::lost_dns),
    ("an endpoint keeps its priority", mandate::lost_priorities),
    ("a slice stays on its host", mandate::lost_slices),
    ("success is reported only for what happened", success::false_successes),
];

pub struct Violation {
    pub invariant: &'static str,
    pub detail: String,
}

/// One apply.
pub struct Run<'a> {
    pub world: &'a World,
    pub step: &'a Step,
    pub past: &'a Past,
    pub plan: &'a Plan,
    pub before: Truth,
    pub calls: &'a [Call],
    pub exchanges: &'a [Exchange],
    pub after: Truth,
    pub state: &'a State,
}

/// What earlier runs have left, by ID.
#[derive(Default)]
pub struct Past {
    /// Their create warned or failed, and no update has gone without either since. Steps of it may remain.
    unfinished: BTreeSet<String>,
    /// They came back from soft delete, with the settings and the content that they had.
    restored: BTreeSet<String>,
    destroyed_keys: BTreeSet<String>,
    pub unseen_restores: BTreeSet<String>,
    /// The prior and planned values of each update that has failed since the last one that did not.
    failed_updates: Vec<(String, [Json; 2])>,
}

pub fn judge(run: &Run) -> Vec<Violation> {
    let broken = |(invariant, check): (&'static str, Check)| {
        check(run).into_iter().map(move |detail| Violation { invariant, detail })
    };
    INVARIANTS.into_iter().flat_map(broken).collect()
}

impl Past {
    pub fn note_restores(&mut self, exchanges: &[Exchange]) {
        let restores = exchanges.iter().filter(|it| it.is_restore());
        self.restored.extend(restores.map(|it| it.request.path.clone()));
    }

    /// Whether the resource can be in Azure and not in state through no fault of azfix's. Only an import then takes it in.
    fn may_have_left_behind(&self, id: &str) -> bool {
        let is_unseen = self.unseen_restores.contains(object_of(id));
        is_unseen || self.destroyed_keys.contains(id) || (slices::is_slice(id) && self.restored.contains(object_of(id)))
    }

    pub fn note_destroyed_keys(&mut self, calls: &[Call]) {
        let destroyed =
            calls.iter().filter(|call| call.action == Action::Destroy && slices::outlives_destroy(&call.id));
        self.destroyed_keys.extend(destroyed.map(|call| call.id.clone()));
    }

    pub fn note_calls(&mut self, calls: &[Call]) {
        for Call { action, id, prior, planned, said, .. } in calls {
            if *action == Action::Update && said.failed() {
                self.failed_updates.push((id.clone(), [prior.clone(), planned.clone()]));
            } else if *action != Action::Keep && !said.failed() {
                self.failed_updates.retain(|(other, _)| other != id);
            }

            let is_clean = said.warnings.is_empty() && !said.failed();
            if *action == Action::Create && !is_clean {
                self.unfinished.insert(id.clone());
            } else if *action != Action::Keep && is_clean {
                self.unfinished.remove(id);
            }
        }
    }
}

impl Run<'_> {
    fn declared(&self, call: &Call) -> &Declared {
        &self.step.configuration.resources[call.position]
    }

    /// The call's requests for its resource and that resource's children.
    fn exchanges_of(&self, call: &Call) -> impl DoubleEndedIterator<Item = &Exchange> {
        self.exchanges
            .iter()
            .filter(|it| (call.began..=call.ended).contains(&it.at) && it.is_under(object_of(&call.id)))
    }
}
