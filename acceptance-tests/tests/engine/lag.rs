//! One read is not proof: for up to half a minute, Azure may show what was there before a write.

use std::time::Duration;

use acceptance_tests::simulator::{Lag, NamespaceReply, TagsApiReply, arm_error};
use azfix::value::Json;
use serde_json::json;
use tokio::time::sleep;

use crate::cases::{APIM, ENDPOINT, EVENT_HUBS, KINDS, SERVICE_BUS, SLOW, TOP_LEVEL, test_each_resource};
use crate::rig::{MINUTE, Subject, assert_fails, assert_silent, breakdown, busy, denial, paused};

const SHORT: Duration = Duration::from_secs(3);
const LONG: Duration = Duration::from_secs(25);
const LAGS: [Lag; 3] = [Lag::Steady(SHORT), Lag::Steady(LONG), Lag::Flipping(LONG)];

fn lagging(kind: &str, pattern: &str, lag: Lag) -> Subject {
    let it = Subject::new(kind);
    println!("{pattern} lags: {lag:?}");
    it.azure.lag(pattern, lag);
    it
}

/// Applies, and asserts that state has what a refresh finds once the replicas have caught up.
async fn assert_unnoticed(it: &mut Subject) {
    assert_silent(&it.apply().await);
    let applied = it.core.state.clone();
    sleep(MINUTE).await;
    it.assert_settled().await;
    assert_eq!(applied, it.core.state);
}

async fn assert_unnoticed_for_life(it: &mut Subject) {
    for config in [it.case.first.clone(), it.case.second(), Json::Null] {
        it.config = config;
        assert_unnoticed(it).await;
    }
    let left: Vec<_> = it.azure.objects().into_keys().filter(|id| id.contains("/subject")).collect();
    assert_eq!(left, [""; 0]);
}

mod of_every_read_goes_unnoticed {
    use super::*;

    test_each_resource!(check);

    fn check(kind: &str) {
        for lag in LAGS {
            paused(assert_unnoticed_for_life(&mut lagging(kind, "*", lag)));
        }
    }
}

fn assert_lag_of_a_part_goes_unnoticed(parts: &[(&str, &str)]) {
    for (kind, pattern) in parts {
        for lag in [Lag::Steady(Duration::from_secs(7)), Lag::Steady(LONG), Lag::Flipping(LONG)] {
            paused(assert_unnoticed_for_life(&mut lagging(kind, pattern, lag)));
        }
    }
}

#[test]
fn a_rule_set_may_show_late() {
    let rule_set = "networkRuleSets/default";
    assert_lag_of_a_part_goes_unnoticed(&[(EVENT_HUBS, rule_set), (SERVICE_BUS, rule_set)]);
}

#[test]
fn a_zone_group_or_an_interface_may_show_late() {
    assert_lag_of_a_part_goes_unnoticed(&[(ENDPOINT, "privateDnsZoneGroups/*"), (ENDPOINT, "networkInterfaces/*")]);
}

#[test]
fn portal_settings_or_a_deleted_service_may_show_late() {
    let parts = ["portalsettings/*", "tenant/access", "deletedservices/*"];
    assert_lag_of_a_part_goes_unnoticed(&parts.map(|pattern| (APIM, pattern)));
}

#[test]
fn tags_that_show_late_are_written_once() {
    for kind in TOP_LEVEL {
        for lag in LAGS {
            paused(async {
                let mut it = Subject::created(kind).await;
                it.azure.lag("*", lag);
                it.config = it.case.retagged();
                assert_unnoticed(&mut it).await;
                it.writes().assert_are(&["PATCH *"]);
            });
        }
    }
}

#[test]
fn a_failed_create_that_does_not_show_yet_is_in_state() {
    for kind in SLOW {
        for lag in LAGS {
            let mut it = lagging(kind, "*", lag);
            it.azure.on("PUT", &it.id).fail_operation(breakdown());
            assert_fails(&paused(it.apply()));
            it.assert_in_state();
        }
    }
}

#[test]
fn a_create_whose_second_step_is_refused_is_in_state_whatever_a_read_says() {
    for (kind, step) in [(ENDPOINT, "privateDnsZoneGroups/*"), (SERVICE_BUS, "networkRuleSets/default")] {
        for lag in LAGS {
            let mut it = lagging(kind, "*", lag);
            it.azure.on("PUT", step).answer(403, denial());
            paused(it.apply()).assert_error(&["RequestDisallowedByPolicy"]);
            it.assert_in_state();
        }
    }
}

#[test]
fn a_create_whose_reply_is_lost_and_which_does_not_show_yet_succeeds() {
    for kind in KINDS {
        for lag in LAGS {
            let mut it = lagging(kind, "*", lag);
            it.azure.on("PUT", &it.id).times(1).lose_reply();
            paused(assert_unnoticed(&mut it));
        }
    }
}

#[test]
fn a_stopped_create_that_does_not_show_yet_is_in_state() {
    for kind in KINDS {
        let mut it = lagging(kind, "*", Lag::Steady(LONG));
        let said = paused(it.apply_for(SHORT));
        it.keep_after_stop(&said);
    }
}

#[test]
fn a_failed_update_is_no_success_while_reads_show_the_time_before_it() {
    for kind in SLOW {
        for lag in LAGS {
            let mut it = paused(Subject::created(kind));
            it.azure.lag("*", lag);
            it.azure.behave(|azure| azure.failed_namespace_update_shows_new_values = true);
            it.azure.on("PUT|PATCH", &it.id).fail_operation(breakdown());
            assert_fails(&paused(it.edit().apply()));
        }
    }
}

/// The second write starts from a GET, and would put back what the first has changed if that GET were out of date.
#[test]
fn a_later_step_does_not_undo_an_earlier_one_from_an_old_read() {
    for lag in LAGS {
        let mut it = paused(Subject::created(SERVICE_BUS));
        it.azure.lag("*", lag);
        paused(assert_unnoticed(it.edit().set(&json!({"public_network_access_enabled": false}))));
        assert_eq!(it.live("/properties/publicNetworkAccess"), "Disabled");
    }
}

#[test]
fn a_replacement_is_not_taken_for_the_failed_one_that_it_replaces() {
    for kind in SLOW {
        for lag in LAGS {
            let mut it = Subject::new(kind);
            it.azure.on("PUT", &it.id).times(1).fail_operation(breakdown());
            assert_fails(&paused(it.apply()));
            it.azure.lag("*", lag);
            let said = paused(it.apply());
            it.assert_kept(&said);
        }
    }
}

#[test]
fn a_write_that_heals_is_not_taken_for_the_failed_one_before_it() {
    for lag in LAGS {
        // Its create can be polled, and the PUT that follows cannot.
        let mut it = lagging(SERVICE_BUS, "*", lag);
        it.azure.behave(|azure| azure.polls = 3);
        it.azure.on("PUT", &it.id).times(1).fail_operation(busy());
        let said = paused(it.apply());
        it.assert_kept(&said);
    }
}

#[test]
fn a_create_that_has_healed_is_not_blamed_for_an_old_read_of_its_failure() {
    let mut it = Subject::new(ENDPOINT);
    let azure = it.azure.clone();
    it.azure.on("PUT", &it.id).times(1).fail_operation(busy());
    it.azure.on("PUT", &it.id).times(1).first(move || azure.lag("*", Lag::Flipping(LONG)));
    it.azure.on("GET", "privateDnsZoneGroups/*").answer(404, arm_error("SubscriptionNotFound", "Not found."));
    let said = paused(it.apply());
    said.assert_error(&["SubscriptionNotFound"]);
    assert!(!said.errors.contains("state Failed"), "{said:?}");
}

/// While a `Failed` service is written, it shows `Failed` with a target state, which is not the body that was read.
#[test]
fn a_write_that_heals_is_not_failed_by_a_read_from_while_it_ran() {
    for lag in LAGS {
        paused(async {
            let mut it = Subject::created(APIM).await;
            it.azure.edit(&it.id, |service| {
                service["properties"]["provisioningState"] = json!("Failed");
                service["properties"]["customProperties"] = Json::Null;
            });
            it.azure.behave(|azure| azure.operation_time = MINUTE);
            it.azure.lag("*", lag);
            it.set(&json!({"publisher_name": "Another"})).apply().await.assert_success();
        });
    }
}

#[test]
fn a_read_that_began_before_the_lag_was_over_is_not_the_last() {
    let mut it = lagging(EVENT_HUBS, "networkRuleSets/default", Lag::Steady(SHORT));
    let outage = it.azure.on("POST", "listKeys").after(1).answer(500, breakdown());
    it.set(&json!({"network_rulesets": it.case.second()["network_rulesets"]}));
    let said = paused(it.apply());
    it.assert_kept(&said);
    outage.release();
    paused(it.converge());
}

#[test]
fn a_tag_write_that_leaves_a_namespace_failed_is_no_success_whatever_a_replica_shows() {
    for lag in LAGS {
        paused(async {
            let mut it = Subject::created(EVENT_HUBS).await;
            it.azure.behave(|azure| {
                azure.event_hubs_reply = NamespaceReply::WithHeaders;
                azure.tags_api_reply = TagsApiReply::AcceptedButPollFails;
            });
            it.azure.lag("*", lag);
            it.azure.on("PATCH", "*").fail_operation(breakdown());
            let said = it.set(&json!({"tags": {"team": "green"}})).apply().await;
            assert_eq!(it.live("/properties/provisioningState"), "Failed");
            assert_fails(&said);
        });
    }
}

#[test]
fn a_zone_group_that_no_replica_shows_yet_is_ours_after_a_stop() {
    paused(async {
        let mut it = Subject::created_with(ENDPOINT, &json!({"private_dns_zone_group": []})).await;
        it.azure.lag("*", Lag::Steady(LONG));
        let held = it.azure.on("PUT", "privateDnsZoneGroups/*").times(1).hold_operation();
        it.config = it.case.first.clone();
        assert_fails(&it.apply_for(SHORT).await);
        held.release();
        it.azure.finish_operations();
        sleep(LONG).await;
        it.set(&json!({"private_dns_zone_group": []})).converge().await;
        assert_eq!(it.children("privateDnsZoneGroups"), [""; 0]);
    });
}
