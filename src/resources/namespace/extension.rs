//! What a namespace adds to the engine: other forms for a refused write and, for Event Hubs, zone redundancy.

use serde_json::json;

use super::ZONE_REDUNDANT;
use crate::arm::{self, Request};
use crate::engine::{Context, Failure, Fallible, Lifecycle, Step, Writer, object};
use crate::mapping::Edit;
use crate::resources::identity;
use crate::schema::{Equivalence, lens};
use crate::value::Json;

const IMMUTABLE: &str = "MergeNamespaceFailedWithImmutablePropertyUpdate";

pub(crate) struct EventHubs;

#[async_trait::async_trait]
impl Lifecycle for EventHubs {
    fn preview(&self, step: &Step<'_>, edit: &Edit<'_>, usual: Vec<String>) -> Vec<String> {
        let is_open =
            edit.planned["zone_redundant"].as_bool().is_none() && edit.planned["dedicated_cluster_id"].is_empty();
        let zones = "\nIf the region has zones, also with zoneRedundant. If Azure refuses that, again without.";
        let more = if is_open && matches!(step, Step::Create) { zones } else { "" };
        usual.into_iter().map(|line| line + more).collect()
    }

    /// Asks for zone redundancy, as the portal does, unless the configuration has spoken or the region has no zones.
    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        let body = object::create_body(cx, edit);
        // On a dedicated cluster, the cluster decides.
        let is_open = lens::get(&body, ZONE_REDUNDANT).is_null() && cx.planned["dedicated_cluster_id"].is_empty();
        if is_open && !region_lacks_zones(cx).await {
            let mut zonal = body.clone();
            lens::put(&mut zonal, ZONE_REDUNDANT, json!(true));
            match object::create(cx, &zonal).await {
                Err(Failure::Azure(error)) if error.has_status(400) && error.mentions("zone") => {
                    cx.log_retry("without zone redundancy", &error);
                }
                created => return created,
            }
        }
        object::create(cx, &body).await
    }
}

impl Writer for EventHubs {
    fn amend(&self, refused: &Request, before: &Json, error: &arm::Error) -> Option<(&'static str, Request)> {
        at_newer_api(refused, error)
            .or_else(|| with_own_zone_redundancy(refused, before, error))
            .or_else(|| identity::without_removals(refused, error))
    }
}

pub(crate) struct ServiceBus;

impl Lifecycle for ServiceBus {}

impl Writer for ServiceBus {
    fn amend(&self, refused: &Request, _: &Json, error: &arm::Error) -> Option<(&'static str, Request)> {
        at_newer_api(refused, error)
    }
}

/// 2026-01-01 is the first version whose specification has TLS 1.3. No recording shows it in use, so it comes second.
fn at_newer_api(refused: &Request, error: &arm::Error) -> Option<(&'static str, Request)> {
    if !error.has_code("InvalidMinTLSValue") {
        return None;
    }
    Some(("at API version 2026-01-01", refused.at("2026-01-01")?))
}

/// Azure may take a PATCH that leaves the flag out for an attempt to change it.
fn with_own_zone_redundancy(refused: &Request, before: &Json, error: &arm::Error) -> Option<(&'static str, Request)> {
    if !error.has_code(IMMUTABLE) {
        return None;
    }
    let repeating = refused.patched(|body| lens::put(body, ZONE_REDUNDANT, lens::get(before, ZONE_REDUNDANT).clone()));
    Some(("with Azure's own value of zoneRedundant", repeating?))
}

/// False if that cannot be found out.
async fn region_lacks_zones(cx: &Context<'_>) -> bool {
    let request = Request::get(format!("/subscriptions/{}/locations", cx.id.object.subscription), "2022-12-01");
    let regions = cx.on_the_side(cx.list(&request)).await.unwrap_or_default();
    let wanted = Equivalence::Words.canonical(&cx.planned["location"]);
    let region = regions.iter().find(|region| region["name"] == wanted.text());
    region.is_some_and(|region| lens::items(&region["availabilityZoneMappings"]).is_empty())
}
