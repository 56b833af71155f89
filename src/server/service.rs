//! The gRPC service. An error or a panic in a call becomes a diagnostic: a gRPC error would save no state, and
//! Terraform would show none of its text.

use futures::stream::{self, Iter};
use tonic::{Request, Response, Result};

use super::proto::tfplugin6::provider_server::Provider;
use super::proto::tfplugin6::*;
use super::{calls, schemas, wire};
use crate::engine::catch_panic;
use crate::provider;
use crate::value::{self, Diagnostics};

pub(super) struct Service(pub provider::Provider);

/// The call's response, or an empty one into whose `diagnostics` the errors go.
async fn answer<T: Default>(
    call: impl Future<Output = std::result::Result<T, Diagnostics>>,
    diagnostics: fn(&mut T) -> &mut Vec<Diagnostic>,
) -> Result<Response<T>> {
    let ended =
        catch_panic(call).await.unwrap_or_else(|text| Err(value::Diagnostic::error("Internal error", text).into()));
    Ok(Response::new(ended.unwrap_or_else(|errors| {
        let mut response = T::default();
        *diagnostics(&mut response) = wire::diagnostics(errors);
        response
    })))
}

#[tonic::async_trait]
impl Provider for Service {
    type ListResourceStream = Iter<std::vec::IntoIter<Result<list_resource::Event>>>;

    async fn get_provider_schema(
        &self,
        _: Request<get_provider_schema::Request>,
    ) -> Result<Response<get_provider_schema::Response>> {
        answer(async { Ok(schemas::all()) }, |r| &mut r.diagnostics).await
    }

    async fn get_resource_identity_schemas(
        &self,
        _: Request<get_resource_identity_schemas::Request>,
    ) -> Result<Response<get_resource_identity_schemas::Response>> {
        answer(async { Ok(schemas::identities()) }, |r| &mut r.diagnostics).await
    }

    async fn validate_provider_config(
        &self,
        request: Request<validate_provider_config::Request>,
    ) -> Result<Response<validate_provider_config::Response>> {
        answer(async { calls::validate_provider(request.into_inner()) }, |r| &mut r.diagnostics).await
    }

    async fn validate_resource_config(
        &self,
        request: Request<validate_config::Request>,
    ) -> Result<Response<validate_config::Response>> {
        answer(async { calls::validate_resource(request.into_inner()) }, |r| &mut r.diagnostics).await
    }

    async fn validate_data_resource_config(
        &self,
        request: Request<validate_config::Request>,
    ) -> Result<Response<validate_config::Response>> {
        answer(async { calls::validate_data_source(request.into_inner()) }, |r| &mut r.diagnostics).await
    }

    async fn validate_list_resource_config(
        &self,
        request: Request<validate_config::Request>,
    ) -> Result<Response<validate_config::Response>> {
        answer(async { calls::validate_list(request.into_inner()) }, |r| &mut r.diagnostics).await
    }

    async fn upgrade_resource_state(
        &self,
        request: Request<upgrade_resource_state::Request>,
    ) -> Result<Response<upgrade_resource_state::Response>> {
        answer(async { calls::upgrade_state(request.into_inner()) }, |r| &mut r.diagnostics).await
    }

    async fn upgrade_resource_identity(
        &self,
        request: Request<upgrade_resource_identity::Request>,
    ) -> Result<Response<upgrade_resource_identity::Response>> {
        answer(async { calls::upgrade_identity(request.into_inner()) }, |r| &mut r.diagnostics).await
    }

    async fn move_resource_state(
        &self,
        request: Request<move_resource_state::Request>,
    ) -> Result<Response<move_resource_state::Response>> {
        answer(async { calls::move_state(request.into_inner()) }, |r| &mut r.diagnostics).await
    }

    async fn stop_provider(&self, _: Request<stop_provider::Request>) -> Result<Response<stop_provider::Response>> {
        self.0.stop();
        Ok(Response::new(stop_provider::Response {}))
    }

    async fn configure_provider(
        &self,
        request: Request<configure_provider::Request>,
    ) -> Result<Response<configure_provider::Response>> {
        answer(calls::configure(&self.0, request.into_inner()), |r| &mut r.diagnostics).await
    }

    async fn read_resource(
        &self,
        request: Request<read_resource::Request>,
    ) -> Result<Response<read_resource::Response>> {
        answer(calls::read(&self.0, request.into_inner()), |r| &mut r.diagnostics).await
    }

    async fn plan_resource_change(
        &self,
        request: Request<plan_resource_change::Request>,
    ) -> Result<Response<plan_resource_change::Response>> {
        answer(async { calls::plan(&self.0, request.into_inner()) }, |r| &mut r.diagnostics).await
    }

    async fn apply_resource_change(
        &self,
        request: Request<apply_resource_change::Request>,
    ) -> Result<Response<apply_resource_change::Response>> {
        answer(Box::pin(calls::apply(&self.0, request.into_inner())), |r| &mut r.diagnostics).await
    }

    async fn import_resource_state(
        &self,
        request: Request<import_resource_state::Request>,
    ) -> Result<Response<import_resource_state::Response>> {
        answer(calls::import(&self.0, request.into_inner()), |r| &mut r.diagnostics).await
    }

    async fn read_data_source(
        &self,
        request: Request<read_data_source::Request>,
    ) -> Result<Response<read_data_source::Response>> {
        answer(calls::read_data(&self.0, request.into_inner()), |r| &mut r.diagnostics).await
    }

    async fn list_resource(
        &self,
        request: Request<list_resource::Request>,
    ) -> Result<Response<Self::ListResourceStream>> {
        let call = Box::pin(calls::list(&self.0, request.into_inner()));
        let events = answer(call, |events| &mut events.push_mut(Default::default()).diagnostic).await?;
        Ok(events.map(|events| stream::iter(events.into_iter().map(Ok).collect::<Vec<_>>())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_becomes_a_diagnostic() {
        let call = async { panic!("out of range") };
        let response = answer::<read_resource::Response>(call, |r| &mut r.diagnostics).await.unwrap().into_inner();
        assert_eq!(response.diagnostics[0].severity(), diagnostic::Severity::Error);
        assert!(response.diagnostics[0].detail.contains("out of range"));
    }
}
