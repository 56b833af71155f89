//! What an Event Hubs namespace adds to the lifecycle. Both steps are about `zoneRedundant`.

use serde_json::json;

use super::ZONE_REDUNDANT;
use crate::arm::{Completion, Request};
use crate::engine::{Context, Extension, Failure, Fallible, default};
use crate::mapping::{Edit, Write};
use crate::resources::identity;
use crate::schema::{Equivalence, lens};
use crate::value::Json;

const IMMUTABLE: &str = "MergeNamespaceFailedWithImmutablePropertyUpdate";

pub(crate) struct EventHubs;

#[async_trait::async_trait]
impl Extension for EventHubs {
    /// Asks for zone redundancy, as the portal does, unless the configuration has spoken or the region has no zones.
    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        let body = default::create_body(cx, edit);
        // On a dedicated cluster, the cluster decides.
        let is_open = lens::get(&body, ZONE_REDUNDANT).is_null() && cx.planned["dedicated_cluster_id"].is_empty();
        if is_open && !region_lacks_zones(cx).await {
            let mut zonal = body.clone();
            lens::put(&mut zonal, ZONE_REDUNDANT, json!(true));
            match default::create_with(cx, &zonal).await {
                Err(Failure::Azure(error)) if error.has_status(400) && error.mentions("zone") => {
                    cx.log_retry("without zone redundancy", &error);
                }
                created => return created,
            }
        }
        default::create_with(cx, &body).await
    }

    /// Azure may take a PATCH that leaves the flag out for an attempt to change it.
    async fn send(&self, cx: &Context<'_>, write: Write, before: &Json) -> Fallible<Completion> {
        match (identity::send(cx, write.clone(), before).await, write) {
            (Err(Failure::Azure(error)), Write::Patch(mut body)) if error.has_code(IMMUTABLE) => {
                cx.log_retry("with Azure's own value of zoneRedundant", &error);
                lens::put(&mut body, ZONE_REDUNDANT, lens::get(before, ZONE_REDUNDANT).clone());
                identity::send(cx, Write::Patch(body), before).await
            }
            (sent, _) => sent,
        }
    }
}

/// False if that cannot be found out.
async fn region_lacks_zones(cx: &Context<'_>) -> bool {
    let request = Request::get(format!("/subscriptions/{}/locations", cx.id.object.subscription), "2022-12-01");
    let regions = cx.on_the_side(cx.list(&request)).await.unwrap_or_default();
    let wanted = Equivalence::Words.canonical(&cx.planned["location"]);
    let region = regions.iter().find(|region| region["name"] == wanted.text());
    region.is_some_and(|region| lens::items(&region["availabilityZoneMappings"]).is_empty())
}
