//! Microsoft.Network: subnets, private endpoints and their DNS zone groups.

mod interface;
pub mod parents;
pub mod private_endpoint;
pub mod subnets;
mod targets;
pub mod zone_group;

use super::azure::Azure;
use super::reply::{Answer, Reply};

/// Recorded by Azure Service Operator: 409, with no `Retry-After`.
fn require_idle(azure: &Azure, id: &str) -> Answer<()> {
    if azure.is_busy(id) {
        let message = format!("Another operation on this or dependent resource is in progress: {id}.");
        return Err(Reply::error(409, "AnotherOperationInProgress", message));
    }
    Ok(())
}

fn invalid_reference(missing: &str, by: &str) -> Reply {
    let message = format!("Resource {missing} referenced by resource {by} was not found, or is in another region.");
    Reply::error(400, "InvalidResourceReference", message)
}
