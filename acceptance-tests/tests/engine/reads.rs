//! What makes a refresh quick, and that none of it hides drift.

use std::time::Duration;

use acceptance_tests::simulator::ReadLimit;
use futures::StreamExt;
use serde_json::json;
use tokio::time::Instant;

use crate::cases::Case;
use crate::rig::{Core, Provider, paused};

const LATENCY: Duration = Duration::from_millis(80);

/// The last segment of the collection or child that each request of a refresh is for.
async fn refresh(core: &mut Core) -> Vec<&'static str> {
    core.refresh().await.assert_success();
    let kinds = ["networkInterfaces", "privateDnsZoneGroups", "privateEndpoints"];
    let kind = |path: &str| kinds.into_iter().find(|kind| path.contains(kind)).unwrap();
    core.provider.link.take().iter().map(|sent| kind(sent.url.path())).collect()
}

#[test]
fn an_unchanged_endpoint_takes_two_requests_side_by_side() {
    let case = Case::new("private_endpoint");
    paused(async {
        let mut core = case.created().await;
        core.provider.link.delay(LATENCY);
        let start = Instant::now();
        assert_eq!(refresh(&mut core).await, ["privateEndpoints", "privateDnsZoneGroups"]);
        assert_eq!(start.elapsed(), LATENCY);
        assert_eq!(core.state["private_service_connection"][0]["private_ip_address"].text(), "10.0.1.4");
    });
}

#[test]
fn the_interface_is_read_once_the_etag_has_changed_and_until_that_works() {
    let case = Case::new("private_endpoint");
    let azure = &case.azure;
    paused(async {
        let mut core = case.created().await;
        let interface = core.state["network_interface"][0]["id"].text().to_owned();
        let moved = json!("10.0.1.99");
        azure.edit(&interface, |it| it["properties"]["ipConfigurations"][0]["properties"]["privateIPAddress"] = moved);
        azure.edit(&case.id(), |_| {});
        azure.on("GET", &interface).times(1).answer(403, json!({}));

        for is_read in [true, true, false] {
            assert_eq!(refresh(&mut core).await.contains(&"networkInterfaces"), is_read);
        }
        assert_eq!(core.state["private_service_connection"][0]["private_ip_address"].text(), "10.0.1.99");
    });
}

#[test]
fn a_zone_group_that_drifts_under_an_unchanged_etag_is_seen() {
    let case = Case::new("private_endpoint");
    paused(async {
        let mut core = case.created().await;
        let etag = case.azure.get(&case.id())["etag"].take();
        case.azure.edit(&(case.id() + "/privateDnsZoneGroups/first"), |group| {
            let zone = &mut group["properties"]["privateDnsZoneConfigs"][0]["properties"]["privateDnsZoneId"];
            *zone = json!(case.azure.prerequisites().other_dns_zone_id);
        });
        core.refresh().await.assert_success();
        assert_eq!(case.azure.get(&case.id())["etag"], etag);
        assert!(core.has_changes(&case.config(&case.first)));
    });
}

/// Refreshes 200 times, ten at a time as Terraform does. Gives the requests that ARM refused, and the time taken.
fn refresh_many(limit: ReadLimit) -> (usize, Duration) {
    let case = Case::new("private_endpoint");
    paused(async {
        let mut core = case.created().await;
        case.azure.behave(|it| it.read_limit = limit);
        core.provider = Provider::configured(&case.azure, &json!({"refresh_by_lists": false}));
        core.provider.link.delay(LATENCY);
        let (before, start) = (case.azure.request_count(), Instant::now());
        let refresh = async |mut core: Core| {
            let said = core.refresh().await;
            assert!(!said.failed() && said.warnings.is_empty(), "{said:?}");
        };
        futures::stream::repeat(core).take(200).for_each_concurrent(10, refresh).await;
        (case.azure.request_count() - before - 400, start.elapsed())
    })
}

#[test]
fn reads_keep_to_an_announced_limit_and_use_all_of_it() {
    let (refused, time) = refresh_many(ReadLimit::Announced);
    // The 150 reads past the first 250 take six seconds to refill.
    assert!(refused == 0 && time < Duration::from_secs(7), "{refused} refused in {time:?}");
}

#[test]
fn a_limit_that_is_not_announced_is_run_into_only_once() {
    let (refused, time) = refresh_many(ReadLimit::Silent);
    assert!((1..=20).contains(&refused) && time < Duration::from_secs(8), "{refused} refused in {time:?}");
}
