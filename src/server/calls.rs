//! Each protocol call, translated into domain values and back.

use super::proto::tfplugin6::{
    ResourceIdentityData, apply_resource_change, configure_provider, import_resource_state, list_resource,
    move_resource_state, plan_resource_change, read_data_source, read_resource, upgrade_resource_identity,
    upgrade_resource_state, validate_config, validate_provider_config,
};
use super::wire::{self, decode, encode};
use crate::engine::{self, PrivateState};
use crate::mapping::Scope;
use crate::provider::{self, Answer, Import, Provider, state};
use crate::schema::identity;
use crate::schema::{DataSource, Field, Resource, object_type};
use crate::value::{Diagnostic, Value};
use crate::{plan, resources};

pub(super) fn validate_provider(
    request: validate_provider_config::Request,
) -> Answer<validate_provider_config::Response> {
    let config = decode(request.config, &object_type(provider::fields()))?;
    Ok(validate_provider_config::Response { diagnostics: wire::diagnostics(provider::validate(&config)) })
}

pub(super) fn validate_resource(request: validate_config::Request) -> Answer<validate_config::Response> {
    let resource = resource(&request.type_name)?;
    let config = decode(request.config, &resource.ty())?;
    Ok(validate_config::Response { diagnostics: wire::diagnostics(plan::validate_resource(resource, &config)) })
}

pub(super) fn validate_data_source(request: validate_config::Request) -> Answer<validate_config::Response> {
    validate_fields(&data_source(&request.type_name)?.fields, request)
}

pub(super) fn validate_list(request: validate_config::Request) -> Answer<validate_config::Response> {
    validate_fields(&engine::list_fields(), request)
}

fn validate_fields(fields: &[Field], request: validate_config::Request) -> Answer<validate_config::Response> {
    let config = decode(request.config, &object_type(fields))?;
    Ok(validate_config::Response { diagnostics: wire::diagnostics(plan::validate(fields, &config)) })
}

pub(super) fn upgrade_state(request: upgrade_resource_state::Request) -> Answer<upgrade_resource_state::Response> {
    let resource = resource(&request.type_name)?;
    let state = state::upgrade(resource, request.version, &wire::stored(request.raw_state))?;
    Ok(upgrade_resource_state::Response { upgraded_state: encode(&state, &resource.ty()), diagnostics: Vec::new() })
}

pub(super) fn upgrade_identity(
    request: upgrade_resource_identity::Request,
) -> Answer<upgrade_resource_identity::Response> {
    let ty = identity::ty(resource(&request.type_name)?);
    let stored = Value::from_json(&wire::stored(request.raw_identity), &ty).unwrap_or_default();
    let upgraded_identity = Some(ResourceIdentityData { identity_data: encode(&stored, &ty) });
    Ok(upgrade_resource_identity::Response { upgraded_identity, diagnostics: Vec::new() })
}

pub(super) fn move_state(request: move_resource_state::Request) -> Answer<move_resource_state::Response> {
    let target = resource(&request.target_type_name)?;
    state::check_move(target, &request.target_type_name, &request.source_type_name)?;
    let state = state::upgrade(target, request.source_schema_version, &wire::stored(request.source_state))?;
    Ok(move_resource_state::Response {
        target_state: encode(&state, &target.ty()),
        target_identity: wire::identity_of(target, &state),
        target_private: request.source_private,
        diagnostics: Vec::new(),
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

pub(super) async fn configure(
    provider: &Provider,
    request: configure_provider::Request,
) -> Answer<configure_provider::Response> {
    let config = decode(request.config, &object_type(provider::fields()))?;
    provider.configure(&config, &request.terraform_version).await?;
    Ok(configure_provider::Response::default())
}

pub(super) async fn read(provider: &Provider, request: read_resource::Request) -> Answer<read_resource::Response> {
    let resource = resource(&request.type_name)?;
    let prior = decode(request.current_state, &resource.ty())?;
    let outcome = provider.read(resource, &prior, PrivateState::decode(&request.private), Scope::Managed).await?;
    Ok(read_resource::Response {
        new_state: encode(&outcome.state, &resource.ty()),
        new_identity: wire::identity_of(resource, &outcome.state),
        private: outcome.private.encode(),
        diagnostics: wire::diagnostics(outcome.diagnostics),
    })
}

pub(super) fn plan(
    provider: &Provider,
    request: plan_resource_change::Request,
) -> Answer<plan_resource_change::Response> {
    let resource = resource(&request.type_name)?;
    let ty = resource.ty();
    let (prior, config) = (decode(request.prior_state, &ty)?, decode(request.config, &ty)?);
    let change = provider.plan(resource, &prior, &config, PrivateState::decode(&request.prior_private))?;
    Ok(plan_resource_change::Response {
        planned_state: encode(&change.planned, &ty),
        planned_identity: wire::identity_of(resource, &change.planned),
        requires_replace: change.replace.iter().map(wire::path).collect(),
        planned_private: change.private.encode(),
        diagnostics: wire::diagnostics(change.diagnostics),
        legacy_type_system: crate::plan::is_widened(&change.planned, &config),
    })
}

pub(super) async fn apply(
    provider: &Provider,
    request: apply_resource_change::Request,
) -> Answer<apply_resource_change::Response> {
    let resource = resource(&request.type_name)?;
    let ty = resource.ty();
    let (prior, planned) = (decode(request.prior_state, &ty)?, decode(request.planned_state, &ty)?);
    let (config, private) = (decode(request.config, &ty)?, PrivateState::decode(&request.planned_private));
    let outcome = provider.apply(resource, &request.type_name, [&prior, &planned, &config], private).await?;
    Ok(apply_resource_change::Response {
        new_state: encode(&outcome.state, &ty),
        new_identity: wire::identity_of(resource, &outcome.state),
        private: outcome.private.encode(),
        diagnostics: wire::diagnostics(outcome.diagnostics),
        legacy_type_system: false,
    })
}

pub(super) async fn import(
    provider: &Provider,
    request: import_resource_state::Request,
) -> Answer<import_resource_state::Response> {
    let resource = resource(&request.type_name)?;
    let state = match request.identity.filter(|_| request.id.is_empty()) {
        Some(given) => {
            let given = decode(given.identity_data, &identity::ty(resource))?;
            provider.import(resource, Import::Identity(&given)).await?
        }
        None => provider.import(resource, Import::Id(&request.id)).await?,
    };
    let imported = import_resource_state::ImportedResource {
        type_name: request.type_name,
        state: encode(&state, &resource.ty()),
        private: Vec::new(),
        identity: wire::identity_of(resource, &state),
    };
    Ok(import_resource_state::Response { imported_resources: vec![imported], diagnostics: Vec::new() })
}

pub(super) async fn read_data(
    provider: &Provider,
    request: read_data_source::Request,
) -> Answer<read_data_source::Response> {
    let source = data_source(&request.type_name)?;
    let ty = object_type(&source.fields);
    let (state, warnings) = provider.read_data(source, &decode(request.config, &ty)?).await?;
    Ok(read_data_source::Response { state: encode(&state, &ty), diagnostics: wire::diagnostics(warnings) })
}

pub(super) async fn list(provider: &Provider, request: list_resource::Request) -> Answer<Vec<list_resource::Event>> {
    let resource = resource(&request.type_name)?;
    let config = decode(request.config, &object_type(&engine::list_fields()))?;
    let limit = usize::try_from(request.limit).ok().filter(|&limit| limit > 0).unwrap_or(usize::MAX);
    let listed = provider.list(resource, &config, request.include_resource_object, limit).await?;
    let event = |found: engine::Listed| list_resource::Event {
        identity: wire::identity_of(resource, &found.state),
        resource_object: encode(&found.state, &resource.ty()).filter(|_| request.include_resource_object),
        display_name: found.name,
        diagnostic: wire::diagnostics(found.warnings),
    };
    Ok(listed.into_iter().map(event).collect())
}
