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

/// Implements each `method(messages) => answer`, and the two methods that have another form.
macro_rules! service {
    (|$provider:ident, $request:ident| $($method:ident($messages:ident) => $answer:expr,)*) => {
        #[tonic::async_trait]
        impl Provider for Service {
            type ListResourceStream = Iter<std::vec::IntoIter<Result<list_resource::Event>>>;

            $(async fn $method(&self, request: Request<$messages::Request>) -> Result<Response<$messages::Response>> {
                #[allow(unused_variables, reason = "not every answer needs both")]
                let ($provider, $request) = (&self.0, request.into_inner());
                answer(Box::pin(async { $answer }), |response| &mut response.diagnostics).await
            })*

            async fn stop_provider(&self, _: Request<stop_provider::Request>) -> Result<Response<stop_provider::Response>> {
                self.0.stop();
                Ok(Response::new(stop_provider::Response {}))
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
    };
}

service! { |provider, request|
    get_provider_schema(get_provider_schema) => Ok(schemas::all()),
    get_resource_identity_schemas(get_resource_identity_schemas) => Ok(schemas::identities()),
    validate_provider_config(validate_provider_config) => calls::validate_provider(request),
    validate_resource_config(validate_config) => calls::validate_resource(request),
    validate_data_resource_config(validate_config) => calls::validate_data_source(request),
    validate_list_resource_config(validate_config) => calls::validate_list(request),
    upgrade_resource_state(upgrade_resource_state) => calls::upgrade_state(request),
    upgrade_resource_identity(upgrade_resource_identity) => calls::upgrade_identity(request),
    move_resource_state(move_resource_state) => calls::move_state(request),
    configure_provider(configure_provider) => calls::configure(provider, request).await,
    read_resource(read_resource) => calls::read(provider, request).await,
    plan_resource_change(plan_resource_change) => calls::plan(provider, request),
    apply_resource_change(apply_resource_change) => calls::apply(provider, request).await,
    import_resource_state(import_resource_state) => calls::import(provider, request).await,
    read_data_source(read_data_source) => calls::read_data(provider, request).await,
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
