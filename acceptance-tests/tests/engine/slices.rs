//! A slice writes its own part of the host and nothing else, takes turns with the host, and never deletes it.

use std::time::Duration;

use acceptance_tests::simulator::Lag;
use azfix::value::Json;
use serde_json::json;
use tokio::time::sleep;

use crate::cases::slices::{VAULT, hostname};
use crate::cases::{ASSOCIATION, BUS_KEY, Case, DOMAIN, ENDPOINT, HUBS_KEY, SERVICE_BUS, SLICES};
use crate::rig::{Action, Core, MINUTE, Subject, assert_fails, assert_silent, breakdown, denial, paused};

const LAGS: [Lag; 2] = [Lag::Steady(Duration::from_secs(25)), Lag::Flipping(Duration::from_secs(25))];

/// The host, less the slice and what changes with every write.
fn rest_of_host(it: &Subject) -> Json {
    let mut host = it.azure.get(&it.id);
    host["etag"].take();
    for part in ["applicationSecurityGroups", "encryption", "hostnameConfigurations", "updatedAt"] {
        host["properties"][part].take();
    }
    host.pointer_mut("/properties/privateLinkServiceConnections/0/etag").map(Json::take);
    host
}

#[test]
fn each_step_of_a_life_is_the_hosts_least_write_and_leaves_the_rest_of_it() {
    let lives: [(&str, &str, [&[&str]; 3]); 4] = [
        (ASSOCIATION, "PUT", [&["web"], &["api"], &[]]),
        (HUBS_KEY, "PATCH", [&["first"], &["first", "second"], &["first", "second"]]),
        (BUS_KEY, "PUT", [&["first"], &["second"], &["second"]]),
        (DOMAIN, "PATCH", [&["api.example.com"], &["api.example.com", "docs.example.com"], &[]]),
    ];
    for (kind, method, expected) in lives {
        for lag in [None, Some(LAGS[0]), Some(LAGS[1])] {
            let mut it = Subject::new(kind);
            lag.into_iter().for_each(|lag| it.azure.lag("*", lag));
            let before = rest_of_host(&it);
            paused(async {
                for (config, expected) in
                    [it.case.first.clone(), it.case.second(), Json::Null].into_iter().zip(expected)
                {
                    it.config = config;
                    it.apply_quietly().await;
                    assert_eq!(it.shown(), expected);
                    assert_eq!(rest_of_host(&it), before);
                    for write in it.writes().iter() {
                        assert!(write.is(method, &it.id), "{write}");
                        let members = write.body["properties"].as_object().unwrap();
                        assert!(method == "PUT" || members.len() == 1, "{}", write.body);
                    }
                    sleep(MINUTE).await;
                    it.assert_settled().await;
                }
            });
        }
    }
}

/// With no reference between them, Terraform runs the two side by side.
#[test]
fn a_host_and_its_slice_that_change_at_once_both_take_effect_and_show_no_diff() {
    for (kind, milliseconds) in SLICES.into_iter().flat_map(|kind| [0, 30, 90, 900].map(|delay| (kind, delay))) {
        let mut host = Subject::new(Case::new(kind).resource.host().name);
        let mut slice = Case::beside(&host.azure, kind);
        let (first, edit) = match kind {
            ASSOCIATION => (json!({}), host.case.second()),
            DOMAIN => (json!({}), json!({"publisher_name": "Another"})),
            HUBS_KEY => (
                json!({"sku": "Premium", "identity": [{"type": "SystemAssigned"}]}),
                json!({"local_authentication_enabled": false}),
            ),
            _ => (json!({}), json!({"local_auth_enabled": false})),
        };
        slice.first.as_object_mut().unwrap().remove("user_assigned_identity_id");
        paused(async {
            host.set(&first).apply().await.assert_success();
            let (provider, host_config) = (host.core.provider.clone(), host.set(&edit).config());
            provider.link.delay(Duration::from_millis(40));
            let (mut core, config) = (Core::new(&provider, slice.resource), slice.config(&slice.first));
            let later = async {
                sleep(Duration::from_millis(milliseconds)).await;
                host.core.apply(&host_config).await
            };
            let (of_slice, of_host) = tokio::join!(core.apply(&config), later);
            [of_slice, of_host].iter().for_each(assert_silent);
            assert!(host.writes().iter().all(|write| write.status < 300), "they met:\n{}", host.writes());
            core.assert_settled(&config).await;
            host.assert_settled().await;
        });
    }
}

#[test]
fn a_slice_that_exists_is_left_alone_and_imports_by_the_id_in_the_error() {
    for kind in SLICES {
        let mut it = paused(Subject::created(kind));
        let id = it.case.id();
        it.core = it.case.core();
        if kind != ASSOCIATION {
            it.edit();
        }
        paused(async {
            let advice = if kind == ASSOCIATION { format!("id = {id:?}") } else { format!("import {id} with") };
            it.apply().await.assert_error(&[&advice]);
            it.writes().assert_none();
            assert!(it.core.state.is_null());

            let shouted = id.replace("/resourceGroups/", "/RESOURCEGROUPS/").replace("/default", "/DEFAULT");
            it.core.state = it.core.call_import(&shouted).await.unwrap();
            it.converge().await;
            assert_eq!(it.core.state["id"].text(), id);
        });
    }
}

#[test]
fn a_slice_is_gone_when_its_host_lacks_it_or_is_gone() {
    for kind in SLICES {
        let mut it = Subject::new(kind);
        let bare = it.azure.get(&it.id);
        paused(async {
            it.converge().await;
            let created = it.core.clone();
            it.azure.edit(&it.id, |host| *host = bare.clone());
            assert_eq!(it.plan().await.0, Action::Create);
            it.core = created.clone();
            it.remove().apply_unrefreshed().await.assert_success();
            it.writes().assert_none();

            it.azure.delete(&it.id);
            it.core = created.clone();
            it.apply_unrefreshed().await.assert_success();
            it.core = created;
            assert_silent(&it.refresh().await);
            assert!(it.core.state.is_null());

            it.config = it.case.first.clone();
            it.apply().await.assert_error(&["404", &it.id]);
            it.writes().assert_none();
        });
    }
}

#[test]
fn after_a_stop_at_any_request_the_next_apply_finishes_with_no_import() {
    for kind in SLICES {
        for step in 0..3 {
            for nth in 1.. {
                let mut it = if step == 0 { Subject::new(kind) } else { paused(Subject::created(kind)) };
                it.config = [it.case.first.clone(), it.case.second(), Json::Null][step].clone();
                // The next apply then begins while Azure is still at work.
                it.azure.behave(|azure| azure.operation_time = Duration::from_secs(20));
                if paused(it.apply_until_request(nth)).is_none() {
                    assert!(nth > 3 || it.outlives_destroy());
                    break;
                }
                paused(it.converge());
                assert_eq!(it.exists(), step < 2 || it.outlives_destroy());
            }
        }
    }
}

#[test]
fn a_create_that_is_cut_off_while_azure_works_stays_in_state() {
    for kind in SLICES {
        for cut in ["timed out", "403"] {
            let mut it = Subject::new(kind);
            let held = it.azure.on("PUT|PATCH", &it.id).times(1).hold_operation();
            it.set(&json!({"timeouts": {"create": "5m"}}));
            // The three reads before the write get through.
            let refusal = (cut == "403").then(|| it.azure.on("GET", "*").after(3).answer(403, denial()));
            paused(async {
                let said = it.apply().await;
                said.assert_error(&[cut]);
                refusal.iter().for_each(|refusal| refusal.release());
                for _ in 0..2 {
                    it.refresh().await.assert_success();
                    it.assert_in_state();
                }
                held.release();
                it.azure.finish_operations();
                it.untaint_as_advised().await;
                it.converge().await;
            });
        }
    }
}

#[test]
fn a_failed_write_is_healed_by_the_next_apply_whatever_reads_show() {
    for (kind, lag) in SLICES.into_iter().flat_map(|kind| LAGS.map(|lag| (kind, lag))) {
        let mut it = Subject::new(kind);
        it.azure.behave(|azure| azure.failed_namespace_update_shows_new_values = true);
        it.azure.lag("*", lag);
        it.azure.on("PUT|PATCH", &it.id).times(1).fail_operation(breakdown());
        paused(async {
            assert_fails(&it.apply().await);
            it.azure.end_lag();
            if it.exists() {
                it.untaint_as_advised().await;
            }
            it.converge().await;
        });
        assert_eq!(it.live("/properties/provisioningState"), "Succeeded");
    }
}

#[test]
fn what_azure_cannot_do_with_a_key_or_a_domain_is_refused_at_plan() {
    let mistakes = [
        (HUBS_KEY, json!({"key_vault_key_ids": []}), "at least one key"),
        (HUBS_KEY, json!({"key_vault_key_ids": [format!("{VAULT}/secrets/one")]}), "/keys/NAME"),
        (DOMAIN, json!({"gateway": []}), "must give a host name"),
    ];
    for (kind, mistake, words) in mistakes {
        let mut it = paused(Subject::created(kind));
        paused(it.set(&mistake).plan()).1.assert_error(&[words]);
    }
}

#[test]
fn an_apply_during_a_stopped_destroy_does_not_succeed_with_the_resource_gone() {
    for kind in [DOMAIN, ASSOCIATION, SERVICE_BUS, ENDPOINT] {
        paused(async {
            let mut it = Subject::created(kind).await;
            let held = it.azure.on("PUT|PATCH|DELETE", &it.id).times(1).hold_operation();
            assert_fails(&it.remove().apply_for(MINUTE).await);
            it.config = it.case.first.clone();
            it.refresh().await.assert_success();
            held.release();
            it.azure.finish_operations();
            // A slice is added again. A whole object needs the plan of a create.
            let is_slice = SLICES.contains(&kind);
            assert_eq!(it.apply_unrefreshed().await.failed(), !is_slice);
            assert_eq!(it.exists(), is_slice);
            it.converge().await;
        });
    }
}

#[test]
fn a_create_whose_reply_was_lost_is_not_replaced_once_a_read_has_shown_it() {
    paused(async {
        let mut it = Subject::new(BUS_KEY);
        it.azure.behave(|azure| azure.polls = 0);
        it.azure.on("PUT", &it.id).times(1).lose_reply();
        let denied = it.azure.on("GET", &it.id).after(4).answer(403, denial());
        let said = it.apply().await;
        it.assert_tainted(&said);
        denied.release();
        it.untaint_as_advised().await;
        it.converge().await;
    });
}

#[test]
fn an_update_of_a_slice_that_is_on_its_way_out_adds_it_again() {
    paused(async {
        let mut it = Subject::created_with(DOMAIN, &json!({"developer_portal": [hostname("docs.example.com")]})).await;
        it.azure.behave(|azure| azure.operation_time = 10 * MINUTE);
        assert_fails(&it.remove().apply_for(MINUTE).await);
        it.config = it.case.first.clone();
        it.converge().await;
        assert_eq!(it.shown(), ["api.example.com"]);
    });
}
