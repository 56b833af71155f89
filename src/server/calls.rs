//! Each protocol call of azfix as a provider of its own.

use std::borrow::Cow;

use super::proto::tfplugin6::{
    ResourceIdentityData, apply_resource_change, configure_provider, import_resource_state, list_resource,
    move_resource_state, plan_resource_change, read_data_source, read_resource, upgrade_resource_identity,
    upgrade_resource_state, validate_config, validate_provider_config,
};
use super::translation::Translation;
use super::wire::{self, decode, encode};
use crate::mapping::Scope;
use crate::provider::{self, Answer, Provider, state};
use crate::schema::{DataSource, Field, Resource, identity, object_type};
use crate::value::{Diagnostic, Value};
use crate::{engine, plan, resources};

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
    let cli = translation(&request.target_type_name)?;
    state::check_move(cli.resource, &request.target_type_name, &request.source_type_name)?;
    cli.move_state(request, |state| state)
}

fn translation(type_name: &str) -> Result<Translation<'static>, Diagnostic> {
    let resource = resource(type_name)?;
    Ok(Translation { resource, ty: Cow::Owned(resource.ty()), has_identity: true, is_legacy: false })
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
    let cli = translation(&request.type_name)?;
    cli.read(request, async |prior, private| provider.read(cli.resource, &prior, private, Scope::Managed).await).await
}

pub(super) fn plan(
    provider: &Provider,
    request: plan_resource_change::Request,
) -> Answer<plan_resource_change::Response> {
    let cli = translation(&request.type_name)?;
    cli.plan(request, |prior, config, private| provider.plan(cli.resource, prior, config, private))
}

pub(super) async fn apply(
    provider: &Provider,
    request: apply_resource_change::Request,
) -> Answer<apply_resource_change::Response> {
    let (cli, name) = (translation(&request.type_name)?, request.type_name.clone());
    cli.apply(request, async |values, private| provider.apply(cli.resource, &name, values.each_ref(), private).await)
        .await
}

pub(super) async fn import(
    provider: &Provider,
    request: import_resource_state::Request,
) -> Answer<import_resource_state::Response> {
    let cli = translation(&request.type_name)?;
    cli.import(request, async |id| Ok((provider.import(cli.resource, id).await?, Vec::new()))).await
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
    let cli = translation(&request.type_name)?;
    let config = decode(request.config, &object_type(&engine::list_fields()))?;
    let limit = usize::try_from(request.limit).ok().filter(|&limit| limit > 0).unwrap_or(usize::MAX);
    let listed = provider.list(cli.resource, &config, request.include_resource_object, limit).await?;
    let event = |found: engine::Listed| list_resource::Event {
        identity: cli.identity_of(&found.state),
        resource_object: encode(&found.state, &cli.ty).filter(|_| request.include_resource_object),
        display_name: found.name,
        diagnostic: wire::diagnostics(found.warnings),
    };
    Ok(listed.into_iter().map(event).collect())
}
