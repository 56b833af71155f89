//! What must hold after each run, and at the end. The judges are Azure's truth and the requests that reached it. Of a
//! diagnostic they see only whether it is an error or a warning.

mod excuses;
mod harm;
mod mandate;
mod success;

use std::collections::BTreeSet;

use azfix::value::Json;

pub use self::excuses::{Excuse, Finding};
pub use self::success::what_remains;
use super::configuration::Declared;
use super::history::Step;
use super::slices::{self, object_of};
use super::terraform::{Call, Plan, State};
use super::truth::Truth;
use super::wire::Exchange;
use super::world::World;
use crate::rig::Action;

type Check = fn(&Run) -> Vec<Finding>;

pub const INVARIANTS: [(&str, Check); 9] = [
    ("what azfix made is in state", harm::orphans),
    ("only a create that met trouble is tainted", harm::needless_taints),
    ("nothing healthy is destroyed unasked", harm::unasked_destroys),
    ("a write changes only what the plan showed", mandate::unplanned_changes),
    ("an endpoint keeps its DNS", mandate::lost_dns),
    ("an endpoint keeps its priority", mandate::lost_priorities),
    ("a slice stays on its host", mandate::lost_slices),
    ("a call succeeds only with what happened", success::false_successes),
    ("a resource with no error has all that is declared", success::false_silences),
];
pub const CONVERGENCE: &str = "two applies converge";

/// One apply.
pub struct Run<'a> {
    pub world: &'a World,
    pub step: &'a Step,
    pub past: &'a Past,
    pub plan: &'a Plan,
    /// What Azure held once the plan was made, and when the apply began.
    pub planned_on: Truth,
    pub before: Truth,
    pub calls: &'a [Call],
    pub exchanges: &'a [Exchange],
    pub after: Truth,
    pub state: &'a State,
}

/// What earlier runs have left, by ID.
#[derive(Default)]
pub struct Past {
    /// Their create warned or failed, or their destroy failed, and azfix has not updated them since.
    unfinished: BTreeSet<String>,
    /// Their create failed while Azure was at work on it, or they are slices whose create failed.
    doubted: BTreeSet<String>,
    /// They came back from soft delete, with the settings and the content that they had.
    restored: BTreeSet<String>,
    /// They are in Azure and not in state, with this excuse, until the user imports them.
    left_behind: std::collections::BTreeMap<String, Excuse>,
    /// The prior and planned values of each update that has failed since the last one that did not.
    failed_updates: Vec<(String, [Json; 2])>,
}

impl Past {
    /// Takes in what a run has left behind, before the run is judged.
    pub fn note_leftovers(&mut self, calls: &[Call], exchanges: &[Exchange], after: &Truth) {
        for call in calls {
            let is_restore = exchanges.iter().any(|it| it.is_restore() && it.request.path == call.id);
            if call.action == Action::Create && is_restore {
                self.restored.insert(call.id.clone());
                let back = after.made().filter(|id| object_of(id) == call.id && (*id != call.id || call.said.failed()));
                self.left_behind.extend(back.map(|id| (id.to_owned(), Excuse::Restored)));
            } else if call.action == Action::Create && call.result.exists() && !call.said.failed() {
                self.restored.remove(&call.id);
            } else if call.action == Action::Destroy
                && !call.said.failed()
                && slices::cannot_be_removed(&call.id, after)
            {
                self.left_behind.insert(call.id.clone(), Excuse::CannotBeRemoved);
            }
        }
    }

    /// The excuse of a resource ends once state has it again, or Azure no longer does.
    pub fn forget_leftovers(&mut self, state: &State, truth: &Truth) {
        let known = super::terraform::ids_in(state);
        self.left_behind.retain(|id, _| !known.contains(id) && truth.picture(id).exists());
    }

    pub fn is_left_behind(&self, id: &str) -> bool {
        self.left_behind.contains_key(id)
    }

    /// Whether private state may hold something about the resource, which an import would lose.
    pub fn has_work_for(&self, id: &str) -> bool {
        self.unfinished.contains(id) || self.failed_updates.iter().any(|(other, _)| other == id)
    }

    /// `is_azurerm` says that whoever made the calls knew nothing of pending work.
    pub fn note_calls(&mut self, calls: &[Call], is_azurerm: bool) {
        for Call { action, id, prior, planned, said, result, is_tainted, .. } in calls {
            let is_done = !said.failed() && *action != Action::Keep && (*action != Action::Update || !is_azurerm);
            if is_done {
                self.failed_updates.retain(|(other, _)| other != id);
                self.unfinished.remove(id);
                self.doubted.remove(id);
            }
            // The user has approved its destroy, and Terraform has dropped the private state that held the doubt.
            if *action == Action::Destroy {
                self.doubted.remove(id);
            }
            match action {
                Action::Update if said.failed() => {
                    self.failed_updates.push((id.clone(), [prior.clone(), planned.clone()]))
                }
                Action::Create | Action::Destroy if said.failed() => drop(self.unfinished.insert(id.clone())),
                Action::Create if !said.warnings.is_empty() => drop(self.unfinished.insert(id.clone())),
                _ => {}
            }
            if *action == Action::Create && *is_tainted && !is_azurerm && (slices::is_slice(id) || !result.is_at_rest())
            {
                self.doubted.insert(id.clone());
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
