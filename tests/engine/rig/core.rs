//! Terraform's part for one resource: state, taint, and the order of refresh, plan and apply.

use std::sync::Arc;

use azfix::engine::{Outcome, PrivateState};
use azfix::mapping::stored;
use azfix::plan::validate_resource;
use azfix::provider::PlannedChange;
use azfix::schema::{Field, Resource};
use azfix::value::{Json, Value};

use super::{Provider, Said, rules};

#[derive(Clone)]
pub struct Core {
    pub provider: Arc<Provider>,
    pub resource: &'static Resource,
    pub state: Value,
    private: Vec<u8>,
    pub is_tainted: bool,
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
        Self { provider: provider.clone(), resource, state: Value::Null, private: Vec::new(), is_tainted: false }
    }

    /// The same state, without what azfix remembers beside it.
    pub fn forgetful(&self) -> Self {
        Self { private: br#"{"azfix":{}}"#.into(), ..self.clone() }
    }

    pub async fn refresh(&mut self) -> Said {
        let mut said = Said::default();
        if !self.state.is_null() {
            match self.provider.calls.read(self.resource, &self.state, PrivateState::decode(&self.private)).await {
                Ok(outcome) => self.store(outcome, &mut said),
                Err(diagnostics) => said.add(diagnostics),
            }
        }
        said
    }

    /// Plans from `prior`, and holds the plan to Terraform's rules.
    pub fn plan_from(&self, prior: &Value, config: &Value) -> PlannedChange {
        let private = PrivateState::decode(&self.private);
        let mut plan = self.provider.calls.plan(self.resource, prior, config, private).unwrap();
        plan.planned = rules::on_the_wire(self.resource, &plan.planned);
        rules::assert_valid(&self.resource.fields, prior, &rules::on_the_wire(self.resource, config), &plan.planned);
        plan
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

    /// An apply with no refresh. A null configuration destroys.
    pub async fn apply(&mut self, config: &Value) -> Said {
        let mut said = Said::default();
        let mut is_doomed = self.is_tainted || config.is_null();
        if !config.is_null() {
            said.add(validate_resource(self.resource, config));
            let plan = self.plan_from(if is_doomed { &Value::Null } else { &self.state }, config);
            is_doomed |= !plan.replace.is_empty();
            said.add(plan.diagnostics);
            // From here on, a warning comes from the apply.
            said.warnings.clear();
        }
        if !said.failed() && is_doomed && !self.state.is_null() {
            let private = PrivateState::decode(&self.private);
            let outcome = self.provider.calls.apply(self.resource, "azfix_type", &self.state, &Value::Null, private);
            self.store(outcome.await.unwrap(), &mut said);
        }
        if !said.failed() && self.has_changes(config) {
            Box::pin(self.write(config, &mut said)).await;
        }
        said
    }

    async fn write(&mut self, config: &Value, said: &mut Said) {
        let is_new = self.state.is_null();
        let PlannedChange { planned, private, .. } = self.plan_from(&self.state, config);
        let outcome = self.provider.calls.apply(self.resource, "azfix_type", &self.state, &planned, private);
        let outcome = outcome.await.unwrap();
        if !outcome.diagnostics.has_errors() {
            rules::assert_compatible(&self.resource.ty(), &planned, &outcome.state, "");
        }
        self.store(outcome, said);
        self.is_tainted = is_new && said.failed() && !self.state.is_null();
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
