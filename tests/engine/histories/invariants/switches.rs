//! In some worlds a PATCH of API Management resets the switches that it leaves out. A call that ends early cannot
//! prevent that, so a later apply owes them.

use std::collections::{BTreeMap, BTreeSet};

use azfix::value::Json;

use super::Run;
use crate::histories::history::History;
use crate::histories::kind::at;
use crate::histories::slices::{is_slice, object_of};
use crate::histories::terraform::Call;
use crate::histories::truth::{Truth, holds};
use crate::rig::Action;

const MAP: &str = "/properties/customProperties";

#[derive(Clone, Default)]
pub struct Switches {
    /// By service and member, the value from before the first call that ended early.
    earlier: BTreeMap<(String, String), Json>,
    /// The services of which that call left nothing in state to remember them by.
    forgotten: BTreeSet<String>,
    /// Those that the same run had made, so that no picture has their earlier values.
    unpictured: BTreeSet<String>,
}

impl Switches {
    /// Whether the change is Azure's reset, or takes one back.
    pub fn explain(&self, run: &Run, id: &str, member: &str, has: &Json) -> bool {
        let is_reset = run.calls.iter().any(|call| object_of(&call.id) == id && may_leave_a_reset(run, call));
        let is_put_back = self.earlier.get(&(id.into(), member.into())).is_some_and(|had| holds(has, had));
        member.starts_with(MAP) && (is_reset || is_put_back || self.unpictured.contains(id))
    }

    pub fn after(mut self, run: &Run) -> Self {
        let mut remade = BTreeSet::new();
        for call in run.calls {
            let service = object_of(&call.id);
            if !is_slice(&call.id) && matches!(call.action, Action::Create | Action::Destroy) {
                self.earlier.retain(|(id, _), _| id != service);
                remade.insert(service);
            }
            if may_leave_a_reset(run, call) && remade.contains(service) {
                self.unpictured.insert(service.into());
            } else if may_leave_a_reset(run, call) {
                for (key, value) in at(&run.before.picture(service).0, MAP).as_object().into_iter().flatten() {
                    self.earlier.entry((service.into(), format!("{MAP}/{key}"))).or_insert(value.clone());
                }
                self.forgotten.extend((call.action != Action::Update).then(|| service.into()));
            }
        }
        self
    }

    /// Those that are not back, of the switches that neither the configuration nor anyone else has ever set.
    pub fn still_reset(&self, history: &History, truth: &Truth) -> Vec<String> {
        let steps = || history.steps.iter();
        let has_security = steps().flat_map(|it| &it.configuration.resources).any(|it| !it.json["security"].is_null());
        let has_drifted = |member: &str| {
            let mut drifts = steps().flat_map(|step| step.drift_before_plan.iter().chain(&step.drift_before_apply));
            drifts.any(|drift| drift.pointer == member)
        };
        let mut found = Vec::new();
        for ((id, member), had) in &self.earlier {
            let service = truth.picture(id);
            let is_set_otherwise = has_drifted(member) || (has_security && member.contains(".Security."));
            let is_owed = service.exists() && !self.forgotten.contains(id) && !is_set_otherwise;
            if is_owed && !holds(at(&service.0, member), had) {
                found.push(format!("{id}: {member} was {had}, and is left at {}", at(&service.0, member)));
            }
        }
        found
    }
}

fn may_leave_a_reset(run: &Run, call: &Call) -> bool {
    let has_ended_early = call.said.failed() || (call.action == Action::Create && !call.said.warnings.is_empty());
    run.world.resets_switches() && has_ended_early && run.exchanges_of(call).any(|it| it.request.method == "PATCH")
}
