//! What an endpoint adds to the engine: turns at its target and its subnet, and its DNS zone group.

use super::busy_subnet::BusySubnets;
use super::{connection, interface, zone_group_writer};
use crate::arm::{Class, Completion, Rule};
use crate::engine::{Context, Fallible, Lifecycle, Step, Try, Writer};
use crate::id::ResourceId;
use crate::locks::{Lock, LockKey};
use crate::mapping::Edit;
use crate::resources::common::SUBNET;
use crate::value::Value;

const KEEP_ADDRESS: &str =
    "Azure lets an endpoint pin only the addresses that it has. For others, apply with -replace.";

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
         `additional_retryable_error_codes` (AZFIX_ADDITIONAL_RETRYABLE_ERROR_CODES).",
    ),
];

#[derive(Default)]
pub(crate) struct PrivateEndpoint {
    busy_subnets: BusySubnets,
}

#[async_trait::async_trait]
impl Writer for PrivateEndpoint {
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

    async fn admit(&self, cx: &Context<'_>, attempt: Try<'_>) -> Fallible<Option<Completion>> {
        self.busy_subnets.admit(cx, cx.object_state()["subnet_id"].text(), attempt).await
    }
}

#[async_trait::async_trait]
impl Lifecycle for PrivateEndpoint {
    fn preview(&self, step: &Step<'_>, edit: &Edit<'_>, usual: Vec<String>) -> Vec<String> {
        match step {
            Step::Block(_) => zone_group_writer::preview(&edit.prior, &edit.planned),
            Step::Delete => {
                let other = "\nIf Azure refuses because of another DNS zone group, azfix deletes that group first.";
                let own = usual.into_iter().map(|line| line + other);
                zone_group_writer::preview(&edit.prior, &Value::Null).into_iter().chain(own).collect()
            }
            _ => usual,
        }
    }

    async fn write_child(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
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
