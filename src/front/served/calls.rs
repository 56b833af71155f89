//! The calls that azfix answers under `exec`.

use std::borrow::Cow;

use bytes::Bytes;
use prost::Message;

use super::azurerms_plan::AzurermsPlan;
use super::lazy_provider::LazyProvider;
use super::reshape::reshape;
use super::types::Served;
use crate::front::explains;
use crate::front::wire::protobuf::decode;
use crate::provider::{Answer, PlannedChange, state};
use crate::schema::{DataSource, Resource, object_type};
use crate::server::proto::tfplugin6::{move_resource_state, read_data_source};
use crate::server::translation::Translation;
use crate::server::wire::{self, decode_untyped, encode};
use crate::value::Value;

impl Served<Resource> {
    pub(crate) async fn answer_read(&self, request: &[u8], azfix: &LazyProvider) -> Answer<Bytes> {
        let provider = azfix.for_type(&self.type_name).await?;
        let read = async |prior, private| Box::pin(self.read(provider, &prior, private)).await;
        Ok(self.translation().read(decode(request)?, read).await?.encode_to_vec().into())
    }

    pub(crate) async fn answer_plan(
        &self,
        request: &[u8],
        theirs: &AzurermsPlan,
        azfix: &LazyProvider,
    ) -> Answer<Bytes> {
        let provider = azfix.for_type(&self.type_name).await?;
        let reply = self.translation().plan(decode(request)?, |prior, config, private| {
            let PlannedChange { planned, replace, private, mut diagnostics } =
                self.plan(provider, prior, config, private)?;
            let planned = theirs.with_its_nulls(&self.own.fields, prior, planned);
            if replace.is_empty() && !diagnostics.has_errors() {
                diagnostics.extend(theirs.warning(prior));
            }
            if explains()? && !diagnostics.has_errors() {
                diagnostics.extend(theirs.differences(self.own, prior, &planned, !replace.is_empty()));
            }
            Ok(PlannedChange { planned, replace, private, diagnostics })
        });
        Ok(reply?.encode_to_vec().into())
    }

    pub(crate) async fn answer_apply(&self, request: &[u8], azfix: &LazyProvider) -> Answer<Bytes> {
        let provider = azfix.for_type(&self.type_name).await?;
        let apply = async |values: [Value; 3], private| {
            let mut outcome = Box::pin(self.apply(provider, &values, private)).await?;
            let has_made_nothing = values[0].is_null() && outcome.state.is_null();
            outcome.diagnostics.extend(azfix.overwriting_advice(&self.type_name).filter(|_| has_made_nothing));
            Ok(outcome)
        };
        Ok(self.translation().apply(decode(request)?, apply).await?.encode_to_vec().into())
    }

    pub(crate) async fn answer_import(&self, request: &[u8], azfix: &LazyProvider) -> Answer<Bytes> {
        let provider = azfix.for_type(&self.type_name).await?;
        let import = async |id| {
            let stub = provider.import(self.own, id).await?;
            Ok((reshape(&stub, &self.shown, &Value::Null), self.private_of_import().encode()))
        };
        Ok(self.translation().import(decode(request)?, import).await?.encode_to_vec().into())
    }

    /// Takes a resource over from azfix as a provider of its own. `None` for any other move, which azurerm judges.
    pub(crate) fn answer_move(&self, request: &[u8]) -> Answer<Option<Bytes>> {
        let request: move_resource_state::Request = decode(request)?;
        if state::check_move(self.own, &request.target_type_name, &request.source_type_name).is_err() {
            return Ok(None);
        }
        let reply = self.translation().move_state(request, |state| reshape(&state, &self.shown, &Value::Null))?;
        Ok(Some(reply.encode_to_vec().into()))
    }

    fn translation(&self) -> Translation<'_> {
        Translation {
            resource: self.own,
            ty: Cow::Borrowed(&self.shown),
            has_identity: self.has_identity,
            is_legacy: true,
        }
    }
}

impl Served<DataSource> {
    pub(crate) async fn answer_read(&self, request: &[u8], azfix: &LazyProvider) -> Answer<Bytes> {
        let request: read_data_source::Request = decode(request)?;
        let config = reshape(&decode_untyped(request.config)?, &object_type(&self.own.fields), &Value::Null);
        let (state, warnings) = azfix.for_type(&self.type_name).await?.read_data(self.own, &config).await?;
        let state = encode(&reshape(&state, &self.shown, &Value::Null), &self.shown);
        Ok(read_data_source::Response { state, diagnostics: wire::diagnostics(warnings) }.encode_to_vec().into())
    }
}
