//! What an endpoint adds to the lifecycle: turns at its target and its subnet, and its DNS zone group.

use super::busy_subnet::BusySubnets;
use super::{connection, interface, zone_group, zone_group_writer};
use crate::arm::{self, Class, Rule};
use crate::engine::{Admission, Context, Extension, Failure, Fallible, default};
use crate::id::ResourceId;
use crate::locks::{Lock, LockKey};
use crate::mapping::Edit;
use crate::resources::common::SUBNET;
use crate::schema::{Operation, SubResource};
use crate::value::Value;

const KEEP_ADDRESS: &str =
    "Azure lets an endpoint pin only the addresses that it has. For others, apply with -replace.";

const DO_WITHOUT_GROUP: &str = "An endpoint joins a security group only by a full write. While its target refuses \
                                those, name the endpoint's address in the security rules in place of the group.";
const FORGET_ASSOCIATION: &str = "An endpoint leaves a security group only by a full write. To destroy the endpoint \
                                  while its target refuses those, run `terraform state rm` on this association first. \
                                  The membership then ends with the endpoint.";

const DISCONNECTED: &str = "The endpoint is Disconnected, so it carries no traffic and takes no write. The membership \
                            ends when the endpoint is deleted or replaced.";

/// The first is for an endpoint to an alias alone.
const ERROR_RULES: &[Rule] = &[
    Rule::new("InvalidPrivateLinkServiceId", Class::Transient)
        .retries(28)
        .advice("Check the connection's alias. azfix has given it ten minutes, which a new one can need."),
    Rule::new("InvalidPrivateLinkServiceId", Class::Transient)
        .retries(5)
        .advice("Check the connection's target. If it has been deleted, the endpoint has to be replaced."),
    Rule::new("ResourceNotFound", Class::Transient).saying("privateendpointconnectionproxies"),
    // The target answers with its own codes, so this part can never be complete. The provider's
    // `additional_retryable_error_codes` adds to it.
    Rule::new("StorageAccountOperationInProgress", Class::Busy),
    Rule::new("AccountProvisioningStateInvalid", Class::Busy),
    Rule::new("ConflictError", Class::Busy),
    Rule::new("ConcurrentUpdateError", Class::Busy),
    Rule::new("PreconditionFailed", Class::Busy).saying("call to microsoft."),
    Rule::new("BadRequest", Class::Final).saying("geo replicated").advice(
        "Azure checks every full write of an endpoint with its target, and a geo-replicated cache refuses. Unlink \
         the cache for this change, and link it again afterwards.",
    ),
    Rule::new("PrivateEndpointIpConfigurationMissingMemberNamesRequiredByFps", Class::Final)
        .advice("Declare one `ip_configuration` block for each member name in the message."),
    Rule::new("PrivateEndpointWithStaticIpConfigurationsCannotChangeIpAddress", Class::Final).advice(KEEP_ADDRESS),
    Rule::new("PrivateEndpointStaticIpMustMatchDynamicIpMapping", Class::Final).advice(KEEP_ADDRESS),
    Rule::any_final().saying("call to microsoft.").advice(
        "The endpoint's target refused. If this error passes by itself, add its code to the provider's \
         `additional_retryable_error_codes`.",
    ),
];

#[derive(Default)]
pub(crate) struct PrivateEndpoint {
    busy_subnets: BusySubnets,
}

#[async_trait::async_trait]
impl Extension for PrivateEndpoint {
    fn error_rules(&self, endpoint: &Value) -> &'static [Rule] {
        if connection::is_by_alias(endpoint) { ERROR_RULES } else { &ERROR_RULES[1..] }
    }

    /// Many targets take one endpoint at a time. Endpoints share their network, and keep out only its own writers.
    fn locks(&self, id: &ResourceId, endpoint: &Value) -> Vec<Lock> {
        let mut locks = vec![
            Lock::exclusive(LockKey::Object(id.to_string())),
            Lock::exclusive(LockKey::Target(connection::target(endpoint).to_owned())),
        ];
        let network = SUBNET.parse(endpoint["subnet_id"].text()).map(|subnet| subnet.outermost().to_string());
        locks.extend(network.map(LockKey::Network).map(Lock::shared));
        locks
    }

    async fn admit(&self, cx: &Context<'_>) -> Fallible<Admission> {
        self.busy_subnets.admit(cx, cx.object_state()["subnet_id"].text()).await
    }

    fn note_error(&self, cx: &Context<'_>, error: &arm::Error) {
        self.busy_subnets.note_error(cx.object_state()["subnet_id"].text(), error);
    }

    fn create_steps(&self, planned: &Value) -> Vec<String> {
        planned[zone_group::WAIT].is_true().then(|| zone_group::WAIT.to_owned()).into_iter().collect()
    }

    async fn take_step(&self, cx: &Context<'_>, _: &str) -> Fallible {
        // The configuration may have stopped asking for it since the create.
        if cx.planned[zone_group::WAIT].is_true() { zone_group_writer::await_attachment(cx).await } else { Ok(()) }
    }

    fn describe_step(&self, _: &str) -> String {
        "wait for a DNS zone group to be attached".into()
    }

    /// An association has no other route than the PUT that a target may refuse.
    async fn write_object(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        let is_from_target =
            |error: &arm::Error| error.mentions("call to microsoft.") || error.mentions("geo replicated");
        let error = match default::write_object(cx, edit).await {
            Err(Failure::Azure(error)) if cx.resource.slice().is_some() => error,
            written => return written,
        };
        let is_delete = cx.operation == Operation::Delete;
        if is_delete && error.has_status(400) && connection::is_disconnected(&cx.get_at_rest(&cx.get()).await?.body) {
            cx.warn(
                "The security group association leaves state and stays in Azure",
                format!("{error}\n\n{DISCONNECTED}"),
            );
            return Err(Failure::Gone(cx.id.object.to_string()));
        }
        let advice = if is_delete { FORGET_ASSOCIATION } else { DO_WITHOUT_GROUP };
        Err(if is_from_target(&error) { Failure::from(error).advised(advice) } else { error.into() })
    }

    async fn write_child(&self, cx: &Context<'_>, edit: &Edit<'_>, _: &SubResource) -> Fallible {
        zone_group_writer::write(cx, edit).await
    }

    async fn delete(&self, cx: &Context<'_>) -> Fallible {
        zone_group_writer::delete_with_endpoint(cx).await
    }

    async fn after_delete(&self, cx: &Context<'_>) {
        cx.unlock();
        interface::await_removal(cx).await;
    }
}
