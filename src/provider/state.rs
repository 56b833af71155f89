//! Opening stored state. Terraform has not configured the provider at these calls, so Azure is left to the read that
//! follows.

use crate::engine::PrivateState;
use crate::schema::{ByChoice, Removal, Resource};
use crate::value::{Diagnostic, Json, Value};
use crate::{mapping, resources};

/// State as azfix or azurerm stored it under this schema version, in today's shape.
pub fn upgrade(resource: &Resource, version: i64, stored: &Json) -> Result<Value, Diagnostic> {
    mapping::stored::open(resource, stored).filter(|_| version <= resource.schema_version).ok_or_else(|| {
        let detail = format!(
            "The stored state (schema version {version}) is not that of a {} from azfix or from azurerm 3, 4 or 5. It \
             is unchanged. Refresh it with azurerm 4 first, or remove it from state and import the resource.",
            resource.noun
        );
        Diagnostic::error("Unreadable state", detail)
    })
}

/// Refuses a `moved` block unless its two ends are names of one type.
pub fn check_move(target: &Resource, target_name: &str, source_name: &str) -> Result<(), Diagnostic> {
    if resources::find(source_name).is_some_and(|source| source.name == target.name) {
        return Ok(());
    }
    let sources = resources::PREFIXES.map(|prefix| format!("{prefix}{}", target.name)).join(" or ");
    let detail = format!("{target_name} takes a move only from {sources}, not from {source_name}.");
    Err(Diagnostic::error("Cannot move between these types", detail))
}

/// State as the planner and the engine take it. azurerm has no `tags_all` and drops it, which shows that it was the
/// last to write the state, whatever azfix's key in private state says.
pub(super) fn adopt(resource: &Resource, state: &Value, private: &mut PrivateState) -> Value {
    let mut adopted = state.clone();
    if resource.has_tags() && state["tags_all"].is_null() && !state.is_null() {
        adopted.set("tags_all", state["tags"].clone());
        private.forget_ownership();
    }
    // A child that state has is the configuration's, whoever applied it, once a plan has shown that it is declared.
    for field in &resource.fields {
        let Some(ByChoice { removal: Removal::Deletes { unless_named }, .. }) = field.choice_to_manage() else {
            continue;
        };
        let is_spared = state[field.name][0]["name"].text().eq_ignore_ascii_case(unless_named);
        if private.is_ours && private.arrival.is_none() && state[field.name].is_set() && !is_spared {
            private.applied.insert(field.name.to_owned());
        } else {
            private.applied.remove(field.name);
        }
    }
    // Version 0.2 had a step for what is now a pending argument.
    if private.pending.tasks.remove("access") {
        private.pending.blocks.insert("public_network_access_enabled".to_owned());
    }
    adopted
}
