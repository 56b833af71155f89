//! What a plan takes from beyond the configuration and the prior state: private state, the provider's subscription
//! and the other plans of the run.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;

use super::PlannedChange;
use crate::engine::{Outcome, PrivateState, Settings, Stage, preview};
use crate::explain;
use crate::plan::{self, OnUnknown, Plan};
use crate::schema::{Address, Change, Operation, Resource};
use crate::value::{Diagnostic, Value};

pub(super) struct Planner {
    settings: Settings,
    /// `None` while it is not known.
    subscription: Option<String>,
    /// The ID of each refreshed resource that lies in another subscription, by the ID that it would get here. The plan
    /// of a tainted resource is given neither its state nor its private state.
    foreign_ids: Mutex<HashMap<String, String>>,
    /// The type and the ID of each refreshed resource that azfix's own error has tainted on a doubt.
    in_doubt: Mutex<HashSet<(&'static str, String)>>,
}

impl Planner {
    pub(super) fn new(settings: Settings, subscription: Option<String>) -> Self {
        Self { settings, subscription, foreign_ids: Mutex::default(), in_doubt: Mutex::default() }
    }

    pub(super) fn note_refresh(&self, resource: &Resource, Outcome { state, private, .. }: &Outcome) {
        if private.pending.tainted_on_doubt && !state.is_null() {
            self.in_doubt.lock().insert((resource.name, state["id"].text().to_lowercase()));
        }
        if let Some((foreign, here)) = self.foreign_id(resource, state).zip(self.id_here(resource, state)) {
            self.foreign_ids.lock().insert(here, foreign);
        }
    }

    /// A plan that is given state is not that of a tainted resource, so `-replace` may follow it.
    pub(super) fn note_plan(&self, resource: &Resource, prior: &Value) {
        self.in_doubt.lock().remove(&(resource.name, prior["id"].text().to_lowercase()));
    }

    /// Plans a create (`prior` is null) or an update.
    pub(super) fn plan(
        &self,
        resource: &Resource,
        prior: &Value,
        config: &Value,
        private: PrivateState,
    ) -> PlannedChange {
        // A slice whose host's ID is unknown may be about to lose that host, and an update would not put it back.
        let replaces = self.settings.replace_on_unknown.unwrap_or(!resource.is_costly || resource.slice().is_some());
        let on_unknown = if replaces { OnUnknown::Replace } else { OnUnknown::Update };
        let Plan { planned, replace, diagnostics } =
            plan::plan(resource, prior, config, &private.applied, &self.settings.tags, on_unknown);
        let mut change = PlannedChange { planned, replace, private, diagnostics };
        if !prior.is_null() && change.replace.is_empty() {
            self.show_unfinished(resource, prior, config, &mut change);
        }
        self.check_subscription(resource, prior, &mut change);
        change.diagnostics.extend(self.refuse_replacement_on_doubt(resource, config));
        // Terraform plans a replacement again, as a create.
        if change.replace.is_empty() {
            let planned = Change { fields: &resource.fields, prior, planned: &change.planned };
            self.settings.extensions.lifecycle(resource).check_plan(resource, &planned, &mut change.diagnostics);
        }
        change
    }

    /// Says what the apply of `change` will send, if the provider block asks for that.
    pub(super) fn explain(&self, resource: &Resource, prior: &Value, config: &Value, change: &mut PlannedChange) {
        let Settings { explain: true, tags, extensions, .. } = &self.settings else { return };
        if change.planned == *prior || change.diagnostics.has_errors() {
            return;
        }
        let lines = |prior, planned| preview::of(resource, [prior, planned, config], &change.private, extensions);
        let (old, none) = (resource.parse_id(prior.get("id").text()), &Value::Null);
        let new = resource.id_for(self.subscription.as_deref().unwrap_or("{subscription}"), config);
        let anew;
        let parts = match (prior.is_null(), config.is_null(), change.replace.is_empty()) {
            (true, ..) => vec![(Operation::Create, new, lines(none, &change.planned))],
            (false, true, _) => vec![(Operation::Delete, old, lines(prior, none))],
            (false, false, true) => vec![(Operation::Update, old, lines(prior, &change.planned))],
            // Terraform plans a replacement again, as a create, and drops the warnings of that plan.
            (false, false, false) => {
                anew = plan::plan(resource, none, config, &Default::default(), tags, OnUnknown::Replace).planned;
                vec![(Operation::Delete, old, lines(prior, none)), (Operation::Create, new, lines(none, &anew))]
            }
        };
        for (operation, id, lines) in parts {
            let name = id.as_ref().map(|id| id.object.name()).or(config.get("name").as_str());
            let summary = format!("What azfix will send to {operation} {}", explain::subject(resource.noun, name));
            change.diagnostics.push(explain::listing(summary, id.map(|id| id.object.to_string()).as_deref(), &lines));
        }
    }

    /// Terraform applies only what shows a diff, so work that an earlier apply has left must make one.
    fn show_unfinished(&self, resource: &Resource, prior: &Value, config: &Value, change: &mut PlannedChange) {
        let PlannedChange { planned, private, .. } = change;
        if private.pending.is_empty() && private.refused.is_empty() {
            return;
        }
        let lacks_marker = resource.unfinished_marker.is_none() && !private.pending.is_empty();
        if private.pending.stage != Stage::Confirmed || lacks_marker {
            // The tags are planned, not read back. `ignore_changes` configures a block's computed values too.
            for (name, marked) in plan::mark_all_unknown(&resource.fields, planned).entries() {
                if name != "tags_all" && !plan::is_widened(marked, config.get(name)) {
                    planned.set(name, marked.clone());
                }
            }
        }
        planned.set("id", prior["id"].clone());
        if let Some(marker) = resource.unfinished_marker {
            planned.set(marker, Value::Unknown);
        }

        if !private.pending.is_empty() && planned != prior {
            let to_do = private.pending.describe(&self.settings.extensions);
            let detail = format!("{}\n\nAn earlier apply has left work, and this one will:{to_do}", prior["id"].text());
            let summary = format!("The last apply of this {} is not finished", resource.noun);
            change.diagnostics.push(Diagnostic::warning(summary, detail));
        }
    }

    fn refuse_replacement_on_doubt(&self, resource: &Resource, config: &Value) -> Option<Diagnostic> {
        let id = resource.id_for(self.subscription.as_ref()?, config)?;
        self.in_doubt.lock().get(&(resource.name, id.to_string().to_lowercase()))?;
        let detail = format!(
            "{id}\n\nIts create was cut off, so Terraform has tainted it. Azure has it all the same, and a replacement \
             could lose data or take it out of service. Run this, with the resource's address:\n\n  terraform untaint \
             ADDRESS\n\nThe next apply then finishes the create. After the untaint, -replace and a destroy work as usual."
        );
        let refusal = Diagnostic::error(format!("The tainted {} is not replaced on a doubt", resource.noun), detail);
        Some(Diagnostic { prevents_harm: true, ..refusal })
    }

    /// A replacement would delete the resource in one subscription and create it in another.
    fn check_subscription(&self, resource: &Resource, prior: &Value, change: &mut PlannedChange) {
        let from_first_plan = change.private.foreign_id.take();
        let foreign = match prior.is_null() {
            false => self.foreign_id(resource, prior),
            true => from_first_plan.or_else(|| {
                let here = self.id_here(resource, &change.planned)?;
                self.foreign_ids.lock().get(&here).cloned()
            }),
        };
        let Some((id, subscription)) = foreign.zip(self.subscription.as_ref()) else { return };

        let detail = format!(
            "{id} is not in the provider's subscription, {subscription}. A replacement would delete it there and \
             create it here, so azfix refuses one.\n\nGive the resource the provider block of its own subscription. In \
             a module, `provider = azfix` means the default block unless the module call's `providers` passes an \
             alias. To move it on purpose, destroy it first."
        );
        if prior.is_null() || !change.replace.is_empty() {
            let refusal = Diagnostic::error("Cannot replace a resource in another subscription", detail);
            change.diagnostics.push(Diagnostic { prevents_harm: true, ..refusal });
        } else {
            change.diagnostics.push(Diagnostic::warning("The resource is in another subscription", detail));
            // With -replace, only Terraform knows of the replacement. Its second plan gets this private state.
            change.private.foreign_id = Some(id);
            change.private.is_ours = true;
        }
    }

    /// The ID in `state`, if a resource of its configuration would be created in another subscription.
    fn foreign_id(&self, resource: &Resource, state: &Value) -> Option<String> {
        let (id, own) = (resource.parse_id(state["id"].as_str()?)?, self.subscription.as_ref()?);
        let takes_providers = matches!(resource.address, Address::InGroup);
        (takes_providers && !id.object.subscription.eq_ignore_ascii_case(own)).then(|| id.to_string())
    }

    fn id_here(&self, resource: &Resource, arguments: &Value) -> Option<String> {
        Some(resource.id_for(self.subscription.as_ref()?, arguments)?.to_string().to_lowercase())
    }
}
