//! Terraform's part for one resource: state, taint, and the order of refresh, plan and apply.

use std::sync::Arc;

use azfix::engine::Outcome;
use azfix::mapping::stored;
use azfix::plan::{is_widened, validate_resource};
use azfix::provider::PlannedChange;
use azfix::schema::{Field, Resource};
use azfix::value::{Json, Value};

use super::{Mode, Provider, Said, rules};

#[derive(Clone)]
pub struct Core {
    pub provider: Arc<Provider>,
    pub resource: &'static Resource,
    pub state: Value,
    pub private: Vec<u8>,
    pub is_tainted: bool,
    /// `ignore_changes`
    pub ignored: Vec<&'static str>,
    pub mode: Mode,
    /// The old object of a replacement under `create_before_destroy`, until it is destroyed.
    pub deposed: Option<Box<Core>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Keep,
    Create,
    Update,
    /// A destroy, and then a create.
    Replace,
    Destroy,
}

impl Action {
    pub fn destroys(self) -> bool {
        matches!(self, Self::Replace | Self::Destroy)
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Replace)
    }
}

/// One resource's entry in a plan file.
#[derive(Clone)]
pub struct SavedPlan {
    pub action: Action,
    pub planned: Value,
    config: Value,
    private: Vec<u8>,
}

/// The configuration that this JSON stands for in a `.tf.json` file. Null stands for none.
pub fn configuration(resource: &Resource, json: &Json) -> Value {
    fn with_empty_blocks(fields: &[Field], object: &Value) -> Value {
        Value::object(fields.iter().map(|field| match field.as_block() {
            Some(nested) => (
                field.name,
                object[field.name].items().iter().map(|it| with_empty_blocks(&nested.fields, it)).collect(),
            ),
            None => (field.name, object[field.name].clone()),
        }))
    }
    let given = Value::from_json(json, &resource.ty()).unwrap_or_else(|| panic!("not a {}: {json}", resource.name));
    if given.is_null() { given } else { with_empty_blocks(&resource.fields, &given) }
}

impl Core {
    pub fn new(provider: &Arc<Provider>, resource: &'static Resource) -> Self {
        let (private, ignored, mode, deposed) = Default::default();
        Self {
            provider: provider.clone(),
            resource,
            state: Value::Null,
            private,
            is_tainted: false,
            ignored,
            mode,
            deposed,
        }
    }

    /// The same state, without what azfix remembers beside it.
    pub fn forgetful(&self) -> Self {
        Self { private: br#"{"azfix":{}}"#.into(), ..self.clone() }
    }

    /// `terraform import`, in place of whatever state there was.
    pub async fn import(&mut self, id: &str) -> Said {
        self.state = self.call_import(id).await.unwrap();
        self.private.clear();
        self.refresh().await
    }

    /// As after azurerm was the last to write the state: without `tags_all`, and with private state handed on unread.
    pub fn leave_to_azurerm(&mut self) {
        if self.resource.has_tags() && !self.state.is_null() {
            self.state.set("tags_all", Value::Null);
        }
    }

    pub async fn refresh(&mut self) -> Said {
        let mut said = Said::default();
        if !self.state.is_null() {
            match self.call_read(&self.private).await {
                Ok(outcome) => self.store(outcome, &mut said),
                Err(diagnostics) => said.add(diagnostics),
            }
        }
        said
    }

    /// Plans from `prior`, and holds the plan to Terraform's rules.
    pub fn plan_from(&self, prior: &Value, config: &Value) -> PlannedChange {
        self.ask_for_plan(prior, config, &self.private)
    }

    fn ask_for_plan(&self, prior: &Value, config: &Value, private: &[u8]) -> PlannedChange {
        let mut config = config.clone();
        for name in self.ignored.iter().filter(|_| !prior.is_null()) {
            if !config.is_null() {
                config.set(name, prior[*name].clone());
            }
        }
        let mut plan = self.call_plan(prior, &config, private);
        plan.planned = rules::on_the_wire(self.resource, &plan.planned);
        // azurerm's schema goes with `legacy_type_system`.
        if !config.is_null() && self.mode == Mode::Own {
            let config = rules::on_the_wire(self.resource, &config);
            let is_loose = is_widened(&plan.planned, &config) && config.has_unknown();
            rules::assert_valid(&self.resource.fields, prior, &config, &plan.planned, is_loose);
        }
        plan
    }

    /// What `terraform plan` saves for the resource. A null configuration destroys, and `is_forced` is `-replace`.
    pub fn plan(&self, config: &Value, is_forced: bool) -> (SavedPlan, Said) {
        let mut said = Said::default();
        if config.is_null() && self.state.is_null() {
            let (planned, config, private) = Default::default();
            return (SavedPlan { action: Action::Keep, planned, config, private }, said);
        }
        if !config.is_null() {
            said.add(validate_resource(self.resource, config));
        }
        // Terraform plans a tainted resource as a new one, without its private state.
        let is_new = self.state.is_null() || (self.is_tainted && !config.is_null());
        let mut plan =
            if is_new { self.ask_for_plan(&Value::Null, config, &[]) } else { self.plan_from(&self.state, config) };
        said.add(std::mem::take(&mut plan.diagnostics));

        let action = if config.is_null() {
            Action::Destroy
        } else if self.state.is_null() {
            Action::Create
        } else if self.is_tainted || is_forced || !plan.replace.is_empty() {
            Action::Replace
        } else if plan.planned == self.state {
            Action::Keep
        } else {
            Action::Update
        };
        if action == Action::Replace && !is_new && !said.failed() {
            plan = self.ask_for_plan(&Value::Null, config, &plan.private.encode());
            // Terraform drops this call's warnings, which would mostly repeat the first one's.
            said.add(plan.diagnostics.into_result().err().unwrap_or_default());
        }
        (SavedPlan { action, planned: plan.planned, config: config.clone(), private: plan.private.encode() }, said)
    }

    /// The plan that Terraform makes during the apply, when every value is known and any destroy is done.
    pub fn plan_again(&self, saved: &SavedPlan, config: &Value) -> (SavedPlan, Said) {
        let (plan, said) = self.plan(config, false);
        if !said.failed() {
            assert!(plan.action != Action::Replace, "an update has become a replacement");
            rules::assert_compatible(&self.resource.ty(), &saved.planned, &plan.planned, "");
        }
        (plan, said)
    }

    /// Whether an apply would change anything.
    pub fn has_changes(&self, config: &Value) -> bool {
        match (self.state.is_null(), config.is_null()) {
            (false, false) => self.is_tainted || self.plan_from(&self.state, config).planned != self.state,
            (is_gone, is_unwanted) => is_gone != is_unwanted,
        }
    }

    /// Refreshes, and asserts that the plan is empty.
    pub async fn assert_settled(&mut self, config: &Value) {
        self.refresh().await.assert_success();
        if self.has_changes(config) {
            let planned = self.plan_from(&self.state, config).planned;
            let changes = planned.entries().filter(|&(name, value)| *value != self.state[name]);
            let changes: Vec<_> =
                changes.map(|(name, value)| format!("{name}: {} -> {value}", self.state[name])).collect();
            panic!("the next plan is not empty (tainted: {}): {changes:#?}", self.is_tainted);
        }
    }

    /// A plan and an apply, with no refresh. A null configuration destroys.
    pub async fn apply(&mut self, config: &Value) -> Said {
        let (plan, mut said) = self.plan(config, false);
        if !said.failed() && plan.action.destroys() {
            said.extend(self.destroy(&plan).await);
        }
        if !said.failed() && plan.action.writes() {
            let plan = if plan.action == Action::Replace { self.plan_again(&plan, config).0 } else { plan };
            said.extend(self.write(&plan).await);
        }
        said
    }

    /// A destroy, or the first half of a replacement.
    pub async fn destroy(&mut self, plan: &SavedPlan) -> Said {
        self.carry_out(&Value::Null, &Value::Null, &plan.private).await
    }

    /// A create or an update. A create that returns both state and an error is tainted.
    pub async fn write(&mut self, plan: &SavedPlan) -> Said {
        let is_new = self.state.is_null();
        let said = self.carry_out(&plan.planned, &plan.config, &plan.private).await;
        self.is_tainted = is_new && said.failed() && !self.state.is_null();
        said
    }

    async fn carry_out(&mut self, planned: &Value, config: &Value, private: &[u8]) -> Said {
        let mut said = Said::default();
        match self.call_apply(planned, config, private).await {
            Err(diagnostics) => said.add(diagnostics),
            // Terraform takes an error with no state to mean that nothing has changed.
            Ok(outcome) if outcome.diagnostics.has_errors() && outcome.state.is_null() => said.add(outcome.diagnostics),
            Ok(outcome) => {
                if !outcome.diagnostics.has_errors() && self.mode == Mode::Own {
                    rules::assert_compatible(&self.resource.ty(), planned, &outcome.state, "");
                }
                self.store(outcome, &mut said);
            }
        }
        said
    }

    /// Passes the state through the wire and the state file, as between two runs.
    fn store(&mut self, Outcome { state, private, diagnostics }: Outcome, said: &mut Said) {
        assert!(!state.has_unknown(), "state may hold no unknown value: {state:?}");
        let file = rules::on_the_wire(self.resource, &state).to_json();
        self.state = if state.is_null() { state } else { stored::open(self.resource, &file).expect("state must open") };
        self.state = rules::on_the_wire(self.resource, &self.state);
        self.private = if self.state.is_null() { Vec::new() } else { private.encode() };
        self.is_tainted &= !self.state.is_null();
        said.add(diagnostics);
    }
}
