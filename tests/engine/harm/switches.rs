//! Azure may reset API Management's `customProperties` in a PATCH that leaves them out. If the call ends before they
//! are back, the next apply puts them back.

use std::time::Duration;

use acceptance_tests::simulator::Lag;
use azfix::value::Json;
use serde_json::json;

use super::subject::{Subject, assert_fails, assert_warns};
use super::{APIM, MINUTE, denial};
use crate::cases::DOMAIN;
use crate::rig::{Action, paused};

const MAP: &str = "/properties/customProperties";
const HTTP2: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway.Protocols.Server.Http2";
const TLS11: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway.Security.Backend.Protocols.Tls11";

/// Someone else sets an entry, and keeps the others.
fn set_switch(it: &Subject, key: &str, value: &str) {
    it.azure.edit(&it.id, |service| service["properties"]["customProperties"][key] = json!(value));
}

/// An update that Azure finishes after a stop. Gives the switches as they were before it.
async fn stopped(kind: &str, resets: bool) -> (Subject, Json) {
    let mut it = Subject::created(kind).await;
    set_switch(&it, HTTP2, "True");
    set_switch(&it, "Some.Switch", "True");
    let before = it.live(MAP);
    it.azure.behave(|azure| azure.apim_patch_keeps_omitted_custom_properties = !resets);
    let held = it.azure.on("PATCH", &it.id).times(1).hold_operation();
    if kind == APIM {
        it.set(&json!({"publisher_name": "Another"}));
    } else {
        it.edit();
    }
    assert_fails(&it.apply_for(MINUTE).await);
    held.release();
    it.azure.finish_operations();
    (it, before)
}

#[test]
fn the_next_plan_shows_what_a_stopped_update_has_reset_and_its_apply_puts_that_back() {
    for kind in [APIM, DOMAIN] {
        paused(async {
            let (mut it, before) = stopped(kind, true).await;
            let (action, said) = it.plan().await;
            assert_eq!(action, Action::Update);
            assert_warns(&said, "Some.Switch");
            it.converge().await;
            assert_eq!(it.live(MAP), before);
        });
    }
}

#[test]
fn they_are_put_back_without_a_refresh_too() {
    for kind in [APIM, DOMAIN] {
        paused(async {
            let (mut it, before) = stopped(kind, true).await;
            it.apply_unrefreshed().await.assert_success();
            it.converge().await;
            assert_eq!(it.live(MAP), before);
        });
    }
}

#[test]
fn they_are_put_back_after_a_second_update_that_was_refused() {
    paused(async {
        let mut it = Subject::created(APIM).await;
        set_switch(&it, HTTP2, "True");
        let before = it.live(MAP);
        it.azure.behave(|azure| azure.apim_patch_keeps_omitted_custom_properties = false);
        let refusal = it.azure.on("PATCH", &it.id).after(1).answer(403, denial());
        assert_fails(&it.set(&json!({"publisher_name": "Another"})).apply().await);
        refusal.release();
        it.converge().await;
        assert_eq!(it.live(MAP), before);
    });
}

#[test]
fn a_switch_that_the_configuration_has_turned_off_since_stays_off() {
    paused(async {
        let (mut it, _) = stopped(APIM, true).await;
        it.set(&json!({"security": [{"backend_tls11_enabled": false}]})).converge().await;
        assert_eq!([&it.live(MAP)[TLS11], &it.live(MAP)[HTTP2]], ["False", "True"]);
    });
}

#[test]
fn they_are_put_back_before_a_custom_domain_goes() {
    paused(async {
        let (mut it, before) = stopped(DOMAIN, true).await;
        it.remove().converge().await;
        assert_eq!(it.live(MAP), before);
    });
}

#[test]
fn where_azure_has_kept_them_someone_elses_change_is_left_alone() {
    for kind in [APIM, DOMAIN] {
        for refreshes in [true, false] {
            paused(async {
                let (mut it, _) = stopped(kind, false).await;
                set_switch(&it, HTTP2, "False");
                let said = if refreshes { it.apply().await } else { it.apply_unrefreshed().await };
                said.assert_success();
                assert_eq!(it.live(MAP)[HTTP2], "False");
                it.assert_settled().await;
            });
        }
    }
}

#[test]
fn they_are_put_back_after_a_write_whose_reply_was_lost_while_reads_flip() {
    for lost in 1..=3 {
        paused(async {
            let mut it = Subject::created(APIM).await;
            set_switch(&it, HTTP2, "True");
            let before = it.live(MAP);
            it.azure.behave(|azure| (azure.apim_patch_keeps_omitted_custom_properties, azure.polls) = (false, 0));
            it.azure.lag("*", Lag::Flipping(Duration::from_secs(25)));
            it.azure.on("PATCH", &it.id).times(lost).lose_reply();
            it.set(&json!({"publisher_name": "Another"})).apply().await.assert_success();
            assert_eq!(it.live(MAP), before);
        });
    }
}
