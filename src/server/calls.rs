//! Each protocol call, translated for the planner or the engine.

use std::sync::{Arc, PoisonError, RwLock};

use tokio_util::sync::CancellationToken;

use super::proto::tfplugin6::{
    ResourceIdentityData, apply_resource_change, configure_provider, import_resource_state, list_resource,
    move_resource_state, plan_resource_change, read_data_source, read_resource, upgrade_resource_identity,
    upgrade_resource_state, validate_config, validate_provider_config,
};
use super::wire::{self, decode, encode};
use crate::engine::{self, Engine, Outcome, PrivateState, identity};
use crate::provider::{self, Configured};
use crate::schema::{DataSource, Field, Resource, object_type};
use crate::value::{Diagnostic, Diagnostics, Json, Value};
use crate::{mapping, plan, resources};

type Answer<T> = Result<T, Diagnostics>;

pub fn validate_provider(request: validate_provider_config::Request) -> Answer<validate_provider_config::Response> {
    let config = decode(request.config, &object_type(&provider::fields()))?;
    Ok(validate_provider_config::Response { diagnostics: wire::diagnostics(provider::validate(&config)) })
}

pub fn validate_resource(request: validate_config::Request) -> Answer<validate_config::Response> {
    let resource = resource(&request.type_name)?;
    let config = decode(request.config, &resource.ty())?;
    Ok(validate_config::Response { diagnostics: wire::diagnostics(plan::validate_resource(resource, &config)) })
}

pub fn validate_data_source(request: validate_config::Request) -> Answer<validate_config::Response> {
    validate_fields(&data_source(&request.type_name)?.fields, request)
}

pub fn validate_list(request: validate_config::Request) -> Answer<validate_config::Response> {
    validate_fields(&engine::list_fields(), request)
}

fn validate_fields(fields: &[Field], request: validate_config::Request) -> Answer<validate_config::Response> {
    let config = decode(request.config, &object_type(fields))?;
    Ok(validate_config::Response { diagnostics: wire::diagnostics(plan::validate(fields, &config)) })
}

pub fn upgrade_state(request: upgrade_resource_state::Request) -> Answer<upgrade_resource_state::Response> {
    let resource = resource(&request.type_name)?;
    let state = open(resource, request.version, &wire::stored(request.raw_state))?;
    Ok(upgrade_resource_state::Response { upgraded_state: encode(&state, &resource.ty()), diagnostics: Vec::new() })
}

pub fn upgrade_identity(request: upgrade_resource_identity::Request) -> Answer<upgrade_resource_identity::Response> {
    let ty = identity::ty(resource(&request.type_name)?);
    let stored = Value::from_json(&wire::stored(request.raw_identity), &ty).unwrap_or_default();
    let upgraded_identity = Some(ResourceIdentityData { identity_data: encode(&stored, &ty) });
    Ok(upgrade_resource_identity::Response { upgraded_identity, diagnostics: Vec::new() })
}

/// Terraform has not configured the provider at this call, so Azure is left to the read that follows.
pub fn move_state(request: move_resource_state::Request) -> Answer<move_resource_state::Response> {
    let target = resource(&request.target_type_name)?;
    if resources::find(&request.source_type_name).is_none_or(|source| source.name != target.name) {
        let sources = resources::PREFIXES.map(|prefix| format!("{prefix}{}", target.name)).join(" or ");
        let detail = format!(
            "{} takes a move only from {sources}, not from {}.",
            request.target_type_name, request.source_type_name
        );
        return Err(Diagnostic::error("Cannot move between these types", detail).into());
    }
    let state = open(target, request.source_schema_version, &wire::stored(request.source_state))?;
    Ok(move_resource_state::Response {
        target_state: encode(&state, &target.ty()),
        target_identity: wire::identity_of(target, &state),
        target_private: request.source_private,
        diagnostics: Vec::new(),
    })
}

fn open(resource: &Resource, version: i64, stored: &Json) -> Result<Value, Diagnostic> {
    mapping::stored::open(resource, stored).filter(|_| version <= resource.schema_version).ok_or_else(|| {
        let detail = format!(
            "The stored state (schema version {version}) is not that of a {} from azfix or from azurerm 3, 4 or 5. It \
             is unchanged. Refresh it with azurerm 4 first, or remove it from state and import the resource.",
            resource.noun
        );
        Diagnostic::error("Unreadable state", detail)
    })
}

fn resource(type_name: &str) -> Result<&'static Resource, Diagnostic> {
    resources::find(type_name).ok_or_else(|| unknown_type(type_name))
}

fn data_source(type_name: &str) -> Result<&'static DataSource, Diagnostic> {
    resources::find_data_source(type_name).ok_or_else(|| unknown_type(type_name))
}

fn unknown_type(type_name: &str) -> Diagnostic {
    Diagnostic::error("Unknown type", format!("azfix does not serve {type_name}."))
}

/// The calls that depend on the provider block.
pub struct Calls {
    configured: RwLock<Option<Arc<Configured>>>,
    stop: CancellationToken,
}

impl Calls {
    pub fn new(stop: CancellationToken) -> Self {
        Self { configured: RwLock::default(), stop }
    }

    /// Makes running calls return at once, with the state of whatever exists.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub async fn configure(&self, request: configure_provider::Request) -> Answer<configure_provider::Response> {
        let config = decode(request.config, &object_type(&provider::fields()))?;
        let configuring = provider::configure(&config, &request.terraform_version, self.stop.clone());
        let interrupted = || Diagnostic::error("Interrupted", "Terraform was interrupted while azfix was signing in.");
        let configured = self.stop.run_until_cancelled(configuring).await.ok_or_else(interrupted)??;
        *self.configured.write().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(configured));
        Ok(configure_provider::Response::default())
    }

    fn configured(&self) -> Result<Arc<Configured>, Diagnostic> {
        let configured = self.configured.read().unwrap_or_else(PoisonError::into_inner).clone();
        configured.ok_or_else(|| {
            Diagnostic::error("Provider not configured", "Terraform made this call before configuring azfix.")
        })
    }

    pub async fn read(&self, request: read_resource::Request) -> Answer<read_resource::Response> {
        let (configured, resource) = (self.configured()?, resource(&request.type_name)?);
        let prior = decode(request.current_state, &resource.ty())?;
        let outcome = engine(&configured)?.read(resource, &prior, PrivateState::decode(&request.private)).await?;
        Ok(read_resource::Response {
            new_state: encode(&outcome.state, &resource.ty()),
            new_identity: wire::identity_of(resource, &outcome.state),
            private: outcome.private.encode(),
            diagnostics: wire::diagnostics(outcome.diagnostics),
        })
    }

    pub fn plan(&self, request: plan_resource_change::Request) -> Answer<plan_resource_change::Response> {
        let (configured, resource) = (self.configured()?, resource(&request.type_name)?);
        let ty = resource.ty();
        let (prior, config) = (decode(request.prior_state, &ty)?, decode(request.config, &ty)?);
        let applied = PrivateState::decode(&request.prior_private).applied;
        let plan = plan::plan(resource, &prior, &config, &applied, &configured.tags);
        Ok(plan_resource_change::Response {
            planned_state: encode(&plan.planned, &ty),
            planned_identity: wire::identity_of(resource, &plan.planned),
            requires_replace: plan.replace.iter().map(wire::path).collect(),
            planned_private: request.prior_private,
            diagnostics: wire::diagnostics(plan.diagnostics),
        })
    }

    pub async fn apply(&self, request: apply_resource_change::Request) -> Answer<apply_resource_change::Response> {
        let (configured, resource) = (self.configured()?, resource(&request.type_name)?);
        let (engine, ty) = (engine(&configured)?, resource.ty());
        let (prior, planned) = (decode(request.prior_state, &ty)?, decode(request.planned_state, &ty)?);
        let private = PrivateState::decode(&request.planned_private);
        let outcome = match (prior.is_null(), planned.is_null()) {
            (true, _) => engine.create(resource, &request.type_name, &planned).await?,
            (false, false) => engine.update(resource, &prior, &planned, private).await?,
            (false, true) => match engine.delete(resource, &prior).await {
                Ok(diagnostics) => Outcome { state: Value::Null, private, diagnostics },
                Err(diagnostics) => Outcome { state: prior, private, diagnostics },
            },
        };
        Ok(apply_resource_change::Response {
            new_state: encode(&outcome.state, &ty),
            new_identity: wire::identity_of(resource, &outcome.state),
            private: outcome.private.encode(),
            diagnostics: wire::diagnostics(outcome.diagnostics),
        })
    }

    pub async fn import(&self, request: import_resource_state::Request) -> Answer<import_resource_state::Response> {
        let (configured, resource) = (self.configured()?, resource(&request.type_name)?);
        let id = match request.identity.filter(|_| request.id.is_empty()) {
            Some(given) => identity::to_id(resource, &decode(given.identity_data, &identity::ty(resource))?)?,
            None => identity::parse_id(resource, request.id.trim())?,
        };
        let state = engine(&configured)?.import(resource, id).await?;
        let imported = import_resource_state::ImportedResource {
            type_name: request.type_name,
            state: encode(&state, &resource.ty()),
            identity: wire::identity_of(resource, &state),
        };
        Ok(import_resource_state::Response { imported_resources: vec![imported], diagnostics: Vec::new() })
    }

    pub async fn read_data(&self, request: read_data_source::Request) -> Answer<read_data_source::Response> {
        let (configured, source) = (self.configured()?, data_source(&request.type_name)?);
        let ty = object_type(&source.fields);
        let (state, warnings) = engine(&configured)?.read_data(source, &decode(request.config, &ty)?).await?;
        Ok(read_data_source::Response { state: encode(&state, &ty), diagnostics: wire::diagnostics(warnings) })
    }

    pub async fn list(&self, request: list_resource::Request) -> Answer<Vec<list_resource::Event>> {
        let (configured, resource) = (self.configured()?, resource(&request.type_name)?);
        let config = decode(request.config, &object_type(&engine::list_fields()))?;
        let limit = usize::try_from(request.limit).ok().filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let listed = engine(&configured)?.list(resource, &config, request.include_resource_object, limit).await?;
        let event = |found: engine::Listed| list_resource::Event {
            identity: wire::identity_of(resource, &found.state),
            resource_object: encode(&found.state, &resource.ty()).filter(|_| request.include_resource_object),
            display_name: found.name,
            diagnostic: wire::diagnostics(found.warnings),
        };
        Ok(listed.into_iter().map(event).collect())
    }
}

fn engine(configured: &Configured) -> Result<&Engine, Diagnostic> {
    configured.engine.as_ref().ok_or_else(|| {
        let detail = "This needs Azure, and the provider block has sign-in arguments that are not known until apply. \
                      First apply what they depend on with -target, or give them known values.";
        Diagnostic::error("The provider's configuration is not known yet", detail)
    })
}
