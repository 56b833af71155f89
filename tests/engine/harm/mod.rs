//! Do no harm: under any settings, policies, lag and faults, nothing is destroyed, lost or reopened unasked.

mod create_errors;
mod doubts;
mod endings;
mod failed;
mod lag;
mod mandate;
mod not_found;
mod outages;
mod pending;
mod policies;
mod priorities;
mod removals;
mod replacements;
mod settings;
mod slices;
mod stops;
pub mod subject;
mod subscriptions;
mod tag_routes;
mod unknown_tags;
mod zone_groups;

use std::time::Duration;

use acceptance_tests::simulator::arm_error;
use azfix::value::Json;

const MINUTE: Duration = Duration::from_secs(60);

const ENDPOINT: &str = "private_endpoint";
const PROFILE: &str = "traffic_manager_profile";
const EXTERNAL: &str = "traffic_manager_external_endpoint";
const EVENT_HUBS: &str = "eventhub_namespace";
const SERVICE_BUS: &str = "servicebus_namespace";
const APIM: &str = "api_management";

/// The types that lie directly in a resource group. These are also the ones with tags.
const TOP_LEVEL: [&str; 5] = [ENDPOINT, PROFILE, EVENT_HUBS, SERVICE_BUS, APIM];
/// The types whose writes are long operations.
const SLOW: [&str; 4] = [ENDPOINT, EVENT_HUBS, SERVICE_BUS, APIM];

/// A 403 that no retry and no other route gets past.
fn denial() -> Json {
    arm_error("RequestDisallowedByPolicy", "A policy forbids it.")
}

/// A 409 that is retried until the timeout.
fn busy() -> Json {
    arm_error("AnotherOperationInProgress", "Wait for it.")
}

/// How an operation ends that is not worth another try.
fn breakdown() -> Json {
    arm_error("OperationFailed", "It failed.")
}
