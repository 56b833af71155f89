//! What azurerm computes where the configuration is silent. Under its schema, azfix has to do the same.

use std::collections::BTreeSet;

use crate::schema::{ByChoice, Field, Omitted, Removal, Requirement, Role, Shape, complete};
use crate::value::Value;

/// The computed blocks that a configuration leaves out. The engine is never shown them, and so leaves Azure alone.
pub(super) struct Undeclared(Vec<&'static str>);

impl Undeclared {
    pub(super) fn of(fields: &[Field], config: &Value) -> Self {
        let undeclared =
            fields.iter().filter(|field| field.is_computed_in_azurerm() && config.get(field.name).is_empty());
        Self(undeclared.map(|field| field.name).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn removed_from(&self, mut state: Value) -> Value {
        self.0.iter().for_each(|name| state.set(name, Value::List(Vec::new())));
        state
    }

    /// Gives `state` the blocks that `source` has.
    pub(super) fn copy(&self, source: &Value, state: &mut Value) {
        self.0.iter().for_each(|name| state.set(name, source.get(name).or(&Value::List(Vec::new())).clone()));
    }
}

/// Gives refreshed `state` the blocks that its tier lacks and azurerm shows all the same.
pub(super) fn add_lacking_blocks(fields: &[Field], state: &mut Value) {
    for field in fields {
        if let Some(ByChoice { removal: Removal::Resets(item), shown_in_every_tier: true, .. }) =
            field.choice_to_manage()
            && let Some(nested) = field.nested()
            && Requirement::fails(field.requirement, state)
        {
            state.set(field.name, Value::List(vec![complete(&nested.fields, item, state)]));
        }
    }
}

/// `config` with the prior value of each omitted switch that azurerm computes, which azfix alone would turn off.
pub(super) fn with_kept_switches(
    fields: &[Field],
    config: &Value,
    prior: &Value,
    computed: &BTreeSet<String>,
) -> Value {
    keep_switches(fields, config, prior, &|path| computed.contains(path))
}

fn keep_switches(fields: &[Field], config: &Value, prior: &Value, is_computed: &dyn Fn(&str) -> bool) -> Value {
    let mut kept = config.clone();
    for field in fields {
        let (given, prior) = (field.given(config), prior.get(field.name));
        let is_switch = matches!((&field.shape, field.role), (Shape::Bool, Role::Optional(Omitted::Default)));
        if is_switch && given.is_null() && is_computed(field.name) {
            kept.set(field.name, prior.clone());
        } else if let Some(nested) = field.as_block().filter(|_| given.is_set()) {
            let is_computed = |member: &str| is_computed(&format!("{}.{member}", field.name));
            let items = nested.paired(given, prior);
            let items = items.map(|(item, prior)| keep_switches(&nested.fields, item, prior, &is_computed));
            kept.set(field.name, items.collect::<Value>());
        }
    }
    kept
}
