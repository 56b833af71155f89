//! The network interface, which can outlive its endpoint and keep the subnet from being deleted.

use std::time::Duration;

use super::API_VERSION;
use crate::arm::{Backoff, Request};
use crate::engine::{Context, Failure};
use crate::id;

const PATIENCE: Duration = Duration::from_secs(120);

/// Waits until the interface of a deleted endpoint is gone. If it cannot be read, there is nothing to wait for.
pub(super) async fn await_removal(cx: &Context<'_>) {
    let interface = cx.prior["network_interface"][0]["id"].text();
    if !id::is_resource_id(interface) {
        return;
    }
    let (get, mut backoff) = (Request::get(interface, API_VERSION), Backoff::polling());
    let wait = cx.bounded(async {
        while cx.find(&get).await?.is_some() {
            cx.pause(&mut backoff, None, format!("{interface} is still there.")).await;
        }
        Ok(())
    });
    if matches!(tokio::time::timeout(PATIENCE, wait).await, Err(_) | Ok(Err(Failure::TimedOut(..)))) {
        let detail = format!("{interface} was not seen to go. Until it has, its subnet cannot be deleted.");
        cx.warn("The endpoint is deleted, and its network interface may still be there", detail);
    }
}
