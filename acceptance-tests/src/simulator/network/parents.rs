//! A parent that takes one write at a time, for itself and all its children.
//!
//! Azure Service Operator has recorded both refusals, of a subnet and of an interface. That Azure gives them to every
//! overlapping write is assumed, so a parent is free unless a test says otherwise.

use serde_json::Value;

use super::private_endpoint;
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::reply::{Answer, Reply, nested_error};
use crate::simulator::{Simulator, id};

impl Simulator {
    /// Makes a top-level resource refuse a write while another runs. A network's endpoints and both ends of its
    /// peerings count as its children.
    pub fn take_one_write_at_a_time(&self, parent: &str) {
        self.shared.lock().subnets.strict_parents.insert(id::key(parent));
    }
}

pub fn admit(azure: &mut Azure, request: &Request) -> Answer<()> {
    if !request.is_write() || azure.subnets.strict_parents.is_empty() {
        return Ok(());
    }
    let own = strict_parents(azure, &request.path, &request.body);
    for other in azure.being_written() {
        if !strict_parents(azure, &other, &Value::Null).iter().any(|parent| own.contains(parent)) {
            continue;
        }
        azure.look_at_exactly(&other);
        if id::is_a(&request.path, private_endpoint::TYPE) && azure.is_busy(&other) {
            let message = format!("An operation is updating resource {other}.");
            return Err(Reply::new(
                429,
                nested_error("RetryableError", "RetryableErrorDueToAnotherOperation", &message),
            ));
        }
        super::require_idle(azure, &other)?;
    }
    Ok(())
}

/// `sent` stands in for an object that does not exist yet.
fn strict_parents(azure: &Azure, path: &str, sent: &Value) -> Vec<String> {
    let properties = &azure.find(path).unwrap_or(sent)["properties"];
    let involved = [path, id::of(&properties["subnet"]), id::of(&properties["remoteVirtualNetwork"])];
    let parents = involved.into_iter().map(|it| id::key(id::top(it)));
    parents.filter(|parent| azure.subnets.strict_parents.contains(parent)).collect()
}
