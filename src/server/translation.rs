//! The calls about a resource, from their messages to domain values and back. `exec` uses the same translation.

use std::borrow::Cow;

use super::proto::tfplugin6::{
    DynamicValue, ResourceIdentityData, apply_resource_change, import_resource_state, move_resource_state,
    plan_resource_change, read_resource,
};
use super::wire::{self, encode};
use crate::engine::{Outcome, PrivateState};
use crate::plan;
use crate::provider::{Answer, PlannedChange, state};
use crate::schema::{Resource, TerraformId, identity};
use crate::value::{Diagnostic, Type, Value};

/// A resource type as the CLI knows it. Each call takes the function that gives the `answer`.
pub(crate) struct Translation<'a> {
    pub resource: &'static Resource,
    pub ty: Cow<'a, Type>,
    pub has_identity: bool,
    /// Whether the schema is azurerm's. It does not say which arguments have defaults or which blocks are computed, so
    /// a plan and a result may differ from the configuration, as azurerm's do.
    pub is_legacy: bool,
}

impl Translation<'_> {
    pub(crate) async fn read(
        &self,
        request: read_resource::Request,
        answer: impl AsyncFnOnce(Value, PrivateState) -> Answer<Outcome>,
    ) -> Answer<read_resource::Response> {
        let outcome = answer(self.decode(request.current_state)?, PrivateState::decode(&request.private)).await?;
        Ok(read_resource::Response {
            new_state: encode(&outcome.state, &self.ty),
            new_identity: self.identity_of(&outcome.state),
            private: outcome.private.encode(),
            diagnostics: wire::diagnostics(outcome.diagnostics),
        })
    }

    pub(crate) fn plan(
        &self,
        request: plan_resource_change::Request,
        answer: impl FnOnce(&Value, &Value, PrivateState) -> Answer<PlannedChange>,
    ) -> Answer<plan_resource_change::Response> {
        let (prior, config) = (self.decode(request.prior_state)?, self.decode(request.config)?);
        let change = answer(&prior, &config, PrivateState::decode(&request.prior_private))?;
        Ok(plan_resource_change::Response {
            planned_state: encode(&change.planned, &self.ty),
            planned_identity: self.identity_of(&change.planned),
            requires_replace: change.replace.iter().map(wire::path).collect(),
            planned_private: change.private.encode(),
            diagnostics: wire::diagnostics(change.diagnostics),
            legacy_type_system: self.is_legacy || plan::is_widened(&change.planned, &config),
        })
    }

    pub(crate) async fn apply(
        &self,
        request: apply_resource_change::Request,
        answer: impl AsyncFnOnce([Value; 3], PrivateState) -> Answer<Outcome>,
    ) -> Answer<apply_resource_change::Response> {
        let [prior, planned, config] =
            [request.prior_state, request.planned_state, request.config].map(|it| self.decode(it));
        let outcome = answer([prior?, planned?, config?], PrivateState::decode(&request.planned_private)).await?;
        Ok(apply_resource_change::Response {
            new_state: encode(&outcome.state, &self.ty),
            new_identity: self.identity_of(&outcome.state),
            private: outcome.private.encode(),
            diagnostics: wire::diagnostics(outcome.diagnostics),
            legacy_type_system: self.is_legacy,
        })
    }

    /// `answer` gives the state that the import starts from, and its private state.
    pub(crate) async fn import(
        &self,
        request: import_resource_state::Request,
        answer: impl AsyncFnOnce(TerraformId) -> Answer<(Value, Vec<u8>)>,
    ) -> Answer<import_resource_state::Response> {
        let id = match request.identity.filter(|_| request.id.is_empty()) {
            Some(it) => identity::to_id(self.resource, &wire::decode(it.identity_data, &identity::ty(self.resource))?)?,
            None => identity::parse_id(self.resource, request.id.trim())?,
        };
        let (state, private) = answer(id).await?;
        let (identity, state) = (self.identity_of(&state), encode(&state, &self.ty));
        let imported =
            import_resource_state::ImportedResource { type_name: request.type_name, state, private, identity };
        Ok(import_resource_state::Response { imported_resources: vec![imported], diagnostics: Vec::new() })
    }

    /// For a `moved` block that [`state::check_move`] has passed. `reshape` gives the upgraded state the CLI's form.
    pub(crate) fn move_state(
        &self,
        request: move_resource_state::Request,
        reshape: impl FnOnce(Value) -> Value,
    ) -> Answer<move_resource_state::Response> {
        let state = state::upgrade(self.resource, request.source_schema_version, &wire::stored(request.source_state))?;
        Ok(move_resource_state::Response {
            target_identity: self.identity_of(&state),
            target_state: encode(&reshape(state), &self.ty),
            target_private: request.source_private,
            diagnostics: Vec::new(),
        })
    }

    pub(crate) fn identity_of(&self, state: &Value) -> Option<ResourceIdentityData> {
        let value = identity::of(self.resource, state).filter(|_| self.has_identity)?;
        Some(ResourceIdentityData { identity_data: encode(&value, &identity::ty(self.resource)) })
    }

    fn decode(&self, value: Option<DynamicValue>) -> Result<Value, Diagnostic> {
        if self.is_legacy { wire::decode_untyped(value) } else { wire::decode(value, &self.ty) }
    }
}
