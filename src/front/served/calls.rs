//! The calls that azfix answers under `exec`, from and to their protocol form.

use bytes::Bytes;
use prost::Message;

use super::azurerms_plan::AzurermsPlan;
use super::lazy_provider::LazyProvider;
use super::lifecycle::Shown;
use super::private::Private;
use super::reshape::reshape;
use super::types::{Kind, Served};
use crate::front::explains;
use crate::front::wire::protobuf::decode;
use crate::front::wire::untyped;
use crate::provider::{Answer, Import, state};
use crate::schema::{DataSource, Resource, object_type};
use crate::server::proto::tfplugin6::{
    ResourceIdentityData, apply_resource_change, import_resource_state, move_resource_state, plan_resource_change,
    read_data_source, read_resource,
};
use crate::server::wire::{self, encode};
use crate::value::{Diagnostic, Value};

/// Answers a call that needs a configured provider.
pub(crate) async fn call(served: &Kind, method: &str, request: &[u8], azfix: &LazyProvider) -> Answer<Bytes> {
    let reply = match (served, method) {
        (Kind::Resource(served), "ReadResource") => read(served, decode(request)?, azfix).await?.encode_to_vec(),
        (Kind::Resource(served), "ApplyResourceChange") => {
            Box::pin(apply(served, decode(request)?, azfix)).await?.encode_to_vec()
        }
        (Kind::Resource(served), "ImportResourceState") => {
            import(served, decode(request)?, azfix).await?.encode_to_vec()
        }
        (Kind::DataSource(served), "ReadDataSource") => {
            read_data(served, decode(request)?, azfix).await?.encode_to_vec()
        }
        _ => return Err(Diagnostic::error("Internal error", format!("azfix has no answer to {method}.")).into()),
    };
    Ok(reply.into())
}

async fn read(
    served: &Served<Resource>,
    request: read_resource::Request,
    azfix: &LazyProvider,
) -> Answer<read_resource::Response> {
    let (prior, private) = (untyped::decode(request.current_state)?, Private::decode(served.own, &request.private));
    let provider = azfix.for_type(&served.type_name).await?;
    let Shown { value, private, diagnostics, .. } = Box::pin(served.read(provider, &prior, private)).await?;
    Ok(read_resource::Response {
        new_state: encode(&value, &served.shown),
        new_identity: served.identity_of(&value),
        private: private.encode(served.own, &value),
        diagnostics: wire::diagnostics(diagnostics),
    })
}

pub(crate) async fn plan(
    served: &Served<Resource>,
    request: &[u8],
    theirs: &AzurermsPlan,
    azfix: &LazyProvider,
) -> Answer<Bytes> {
    let request: plan_resource_change::Request = decode(request)?;
    let (prior, config) = (untyped::decode(request.prior_state)?, untyped::decode(request.config)?);
    let private = Private::decode(served.own, &request.prior_private);
    let provider = azfix.for_type(&served.type_name).await?;
    let Shown { value, private, replace, mut diagnostics } = served.plan(provider, &prior, &config, private)?;
    let value = theirs.with_its_nulls(&served.own.fields, &prior, value);
    if replace.is_empty() && !diagnostics.has_errors() {
        diagnostics.extend(theirs.warning(&prior));
    }
    if explains()? && !diagnostics.has_errors() {
        diagnostics.extend(theirs.differences(served.own, &prior, &value, !replace.is_empty()));
    }
    let reply = plan_resource_change::Response {
        planned_state: encode(&value, &served.shown),
        planned_identity: served.identity_of(&value),
        requires_replace: replace.iter().map(wire::path).collect(),
        planned_private: private.encode(served.own, value.or(&prior)),
        diagnostics: wire::diagnostics(diagnostics),
        // azurerm's schema does not say which arguments have defaults, or which blocks are computed.
        legacy_type_system: true,
    };
    Ok(reply.encode_to_vec().into())
}

async fn apply(
    served: &Served<Resource>,
    request: apply_resource_change::Request,
    azfix: &LazyProvider,
) -> Answer<apply_resource_change::Response> {
    let [prior, planned, config] = [request.prior_state, request.planned_state, request.config].map(untyped::decode);
    let (values, private) = ([prior?, planned?, config?], Private::decode(served.own, &request.planned_private));
    let provider = azfix.for_type(&served.type_name).await?;
    let Shown { value, private, mut diagnostics, .. } = served.apply(provider, &values, private).await?;
    let has_made_nothing = values[0].is_null() && value.is_null();
    diagnostics.extend(azfix.overwriting_advice(&served.type_name).filter(|_| has_made_nothing));
    Ok(apply_resource_change::Response {
        new_state: encode(&value, &served.shown),
        new_identity: served.identity_of(&value),
        private: private.encode(served.own, &value),
        diagnostics: wire::diagnostics(diagnostics),
        legacy_type_system: true,
    })
}

async fn import(
    served: &Served<Resource>,
    request: import_resource_state::Request,
    azfix: &LazyProvider,
) -> Answer<import_resource_state::Response> {
    let identity = request.identity.filter(|_| request.id.is_empty());
    let identity = identity.map(|given| untyped::decode(given.identity_data)).transpose()?;
    let named = identity.as_ref().map_or(Import::Id(&request.id), Import::Identity);
    let stub = azfix.for_type(&served.type_name).await?.import(served.own, named).await?;
    let imported = import_resource_state::ImportedResource {
        type_name: request.type_name,
        state: encode(&reshape(&stub, &served.shown, &Value::Null), &served.shown),
        private: Private { is_import: true, ..Private::default() }.encode(served.own, &stub),
        identity: served.identity_of(&stub),
    };
    Ok(import_resource_state::Response { imported_resources: vec![imported], diagnostics: Vec::new() })
}

async fn read_data(
    served: &Served<DataSource>,
    request: read_data_source::Request,
    azfix: &LazyProvider,
) -> Answer<read_data_source::Response> {
    let config = reshape(&untyped::decode(request.config)?, &object_type(&served.own.fields), &Value::Null);
    let (state, warnings) = azfix.for_type(&served.type_name).await?.read_data(served.own, &config).await?;
    let state = encode(&reshape(&state, &served.shown, &Value::Null), &served.shown);
    Ok(read_data_source::Response { state, diagnostics: wire::diagnostics(warnings) })
}

impl Served<Resource> {
    /// Takes a resource over from azfix as a provider of its own. `None` for any other move, which azurerm judges.
    pub(crate) fn move_state(&self, request: move_resource_state::Request) -> Answer<Option<Bytes>> {
        if state::check_move(self.own, &request.target_type_name, &request.source_type_name).is_err() {
            return Ok(None);
        }
        let state = state::upgrade(self.own, request.source_schema_version, &wire::stored(request.source_state))?;
        let reply = move_resource_state::Response {
            target_state: encode(&reshape(&state, &self.shown, &Value::Null), &self.shown),
            target_identity: self.identity_of(&state),
            target_private: request.source_private,
            diagnostics: Vec::new(),
        };
        Ok(Some(reply.encode_to_vec().into()))
    }

    fn identity_of(&self, state: &Value) -> Option<ResourceIdentityData> {
        wire::identity_of(self.own, state).filter(|_| self.has_identity)
    }
}
