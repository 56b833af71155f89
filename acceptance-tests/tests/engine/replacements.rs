//! A replacement has the ID of what it replaces, and a replica may still show that one and its children.

use std::time::Duration;

use acceptance_tests::simulator::{Lag, NamespaceReply};
use azfix::value::Json;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::cases::{APIM, BUS_KEY, Case, ENDPOINT, EVENT_HUBS, KINDS, SERVICE_BUS};
use crate::rig::{Core, MINUTE, Said, Subject, assert_fails, assert_silent, breakdown, paused};

const LONG: Duration = Duration::from_secs(25);

/// A destroy and a create in one run, as `-replace` makes them.
async fn replace(it: &mut Subject) -> Said {
    it.restart();
    it.core.apply(&it.case.config(&Json::Null)).await.assert_success();
    it.core.apply(&it.config()).await
}

/// Asserts that Azure has all that is declared, and that state has nothing of the old resource.
async fn assert_whole(it: &mut Subject) {
    let applied = it.core.state.clone();
    sleep(MINUTE).await;
    it.assert_settled().await;
    assert_eq!(applied, it.core.state);
}

#[test]
fn the_old_resource_is_not_taken_for_the_new_one() {
    for kind in KINDS {
        paused(async {
            let mut it = Subject::created(kind).await;
            it.azure.lag("*", Lag::Flipping(LONG));
            assert_silent(&replace(&mut it).await);
            assert_whole(&mut it).await;
        });
    }
}

#[test]
fn a_child_of_the_old_resource_does_not_stand_in_for_a_write() {
    let children = [
        (ENDPOINT, "privateDnsZoneGroups/*"),
        (EVENT_HUBS, "networkRuleSets/default"),
        (SERVICE_BUS, "networkRuleSets/default"),
        (APIM, "tenant/access"),
    ];
    for (kind, child) in children {
        paused(async {
            let mut it = Subject::created(kind).await;
            it.azure.lag(child, Lag::Steady(LONG));
            assert_silent(&replace(&mut it).await);
            // A firewall is written closed, and then open.
            assert_eq!(it.writes().matching("PUT|PATCH", child).len(), if child.contains("Rule") { 2 } else { 1 });
            assert_whole(&mut it).await;
        });
    }
}

#[test]
fn a_replacement_that_fails_is_not_taken_for_the_healthy_old_resource() {
    paused(async {
        let mut it = Subject::created_with(SERVICE_BUS, &json!({"network_rule_set": []})).await;
        it.azure.behave(|azure| azure.service_bus_reply = NamespaceReply::Activating);
        it.azure.lag("*", Lag::Flipping(LONG));
        it.azure.on("PUT", &it.id).fail_operation(breakdown());
        assert_fails(&replace(&mut it).await);
    });
}

#[test]
fn the_old_hosts_key_is_not_taken_for_the_new_ones() {
    paused(async {
        let mut host = Subject::created(SERVICE_BUS).await;
        let case = Case::beside(&host.azure, BUS_KEY);
        let config = case.config(&case.first);
        case.created().await;
        host.azure.lag("*", Lag::Flipping(LONG));

        assert_silent(&replace(&mut host).await);
        assert_silent(&Core::new(&host.core.provider, case.resource).apply(&config).await);
        sleep(MINUTE).await;
        assert!(case.exists());
    });
}

#[test]
fn a_replacement_waits_for_no_replica_while_nothing_lags() {
    for kind in KINDS {
        paused(async {
            let mut it = Subject::created(kind).await;
            let began = Instant::now();
            assert_silent(&replace(&mut it).await);
            assert!(began.elapsed() < LONG, "it took {:?} on the paused clock", began.elapsed());
        });
    }
}
