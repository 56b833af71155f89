//! Ctrl-C while Azure goes on working and answering. What Azure has accepted is kept, and the next apply finishes it.

use azfix::value::Json;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::cases::{APIM, ENDPOINT, KINDS, SLOW, test_each_resource};
use crate::rig::{Action, MINUTE, Subject, assert_fails, assert_warns, breakdown, busy, denial, paused};

/// What lies under the resource, and whether it is switched on. No plan shows undeclared portal settings. The samples
/// are left out, since only the create itself deletes them.
fn children(it: &Subject) -> Vec<(String, Json)> {
    let below = it.azure.objects().into_iter().filter(|(id, _)| id.starts_with(&it.id.to_lowercase()));
    let below = below.filter(|(id, _)| !id.contains("/apis/") && !id.contains("/products/"));
    below.map(|(id, object)| (id, object["properties"]["enabled"].clone())).collect()
}

mod at_any_request_of_a_create_the_next_apply_finishes_it {
    use super::*;

    test_each_resource!(check);

    fn check(kind: &str) {
        let undisturbed = children(&paused(Subject::created(kind)));
        for nth in 1.. {
            let mut it = Subject::new(kind);
            let Some(said) = paused(it.apply_until_request(nth)) else { return assert!(nth > 2) };
            if !said.failed() && said.is_silent() {
                // The stop came with the create's last answer.
                it.assert_kept(&said);
            } else if it.exists() {
                it.keep_after_stop(&said);
            } else {
                assert_fails(&said);
                assert!(it.core.state.is_null());
            }
            it.azure.finish_operations();
            paused(it.converge());
            assert_eq!(children(&it), undisturbed);
        }
    }
}

mod at_any_request_of_an_update_the_next_apply_finishes_it {
    use super::*;

    test_each_resource!(check);

    fn check(kind: &str) {
        for nth in 1.. {
            let mut it = paused(Subject::created(kind));
            if paused(it.edit().apply_until_request(nth)).is_none() {
                return assert!(nth > 2);
            }
            it.assert_in_state();
            it.azure.finish_operations();
            if kind == ENDPOINT {
                assert_eq!(it.children("privateDnsZoneGroups").len(), 1, "it has no DNS");
            }
            paused(it.converge());
        }
    }
}

mod at_any_request_of_a_destroy_what_survives_is_whole_and_in_state {
    use super::*;

    test_each_resource!(check);

    fn check(kind: &str) {
        for nth in 1.. {
            let mut it = paused(Subject::created(kind));
            let whole = children(&it);
            let Some(said) = paused(it.remove().apply_until_request(nth)) else { return assert!(nth > 1) };
            it.azure.finish_operations();
            if it.exists() {
                assert_fails(&said);
                it.assert_in_state();
                assert_eq!(children(&it), whole);
            }
            paused(it.converge());
            assert!(!it.exists());
        }
    }
}

#[test]
fn the_next_apply_waits_for_a_stopped_create_that_is_still_running() {
    for kind in SLOW {
        let undisturbed = children(&paused(Subject::created(kind)));
        let mut it = Subject::new(kind);
        let held = it.azure.on("PUT", &it.id).times(1).hold_operation();
        paused(async {
            let said = it.apply_for(MINUTE).await;
            it.keep_after_stop(&said);
            // What remains to be done outlasts any number of refreshes.
            for _ in 0..2 {
                let (action, said) = it.plan().await;
                assert_eq!(action, Action::Update);
                assert_warns(&said, "wait until Azure has finished with it");
            }

            let start = Instant::now();
            let finish = async {
                sleep(10 * MINUTE).await;
                held.release();
            };
            let converge = async {
                it.converge().await;
                assert!(start.elapsed() >= 10 * MINUTE, "it did not wait");
            };
            tokio::join!(converge, finish);
        });
        assert_eq!(children(&it), undisturbed);
    }
}

#[test]
fn a_stopped_create_that_turns_out_failed_is_healed() {
    for kind in SLOW {
        let undisturbed = children(&paused(Subject::created(kind)));
        let mut it = Subject::new(kind);
        it.azure.behave(|azure| azure.operation_time = 2 * MINUTE);
        it.azure.on("PUT", &it.id).times(1).fail_operation(breakdown());
        paused(async {
            let said = it.apply_for(MINUTE).await;
            it.keep_after_stop(&said);
            it.azure.finish_operations();
            it.converge().await;
        });
        assert_eq!(it.live("/properties/provisioningState"), "Succeeded");
        assert_eq!(children(&it), undisturbed);
    }
}

#[test]
fn a_stopped_create_can_be_edited_or_destroyed_by_the_next_apply() {
    for kind in SLOW {
        for next in [Subject::edit, Subject::remove] {
            let mut it = Subject::new(kind);
            let held = it.azure.on("PUT", &it.id).times(1).hold_operation();
            let said = paused(it.apply_for(MINUTE));
            it.keep_after_stop(&said);
            held.release();
            paused(next(&mut it).converge());
            assert_eq!(it.exists(), !it.config.is_null());
        }
    }
}

#[test]
fn a_stopped_create_is_kept_even_if_azure_then_falls_silent() {
    for kind in SLOW {
        let mut it = Subject::new(kind);
        it.azure.on("PUT", &it.id).times(1).hold_operation();
        let azure = it.azure.clone();
        let silence = async {
            sleep(MINUTE / 2).await;
            azure.on("*", "*").drop_request();
        };
        let (said, ()) = paused(async { tokio::join!(it.apply_for(MINUTE), silence) });
        it.keep_after_stop(&said);
    }
}

#[test]
fn a_step_that_remains_after_a_stop_and_is_refused_taints_nothing() {
    let mut it = Subject::new(APIM);
    let held = it.azure.on("PUT", &it.id).times(1).hold_operation();
    paused(async {
        it.apply_for(MINUTE).await.assert_success();
        held.release();
        let refusal = it.azure.on("PATCH", "tenant/access").answer(403, denial());
        it.apply().await.assert_error(&["RequestDisallowedByPolicy"]);
        refusal.release();
        it.converge().await;
    });
    assert_eq!(it.azure.get(&(it.id.clone() + "/portalsettings/signup"))["properties"]["enabled"], false);
}

#[test]
fn a_stopped_create_that_azure_never_accepted_is_an_error_and_not_in_state() {
    for kind in KINDS {
        let mut it = Subject::new(kind);
        it.azure.on("PUT", &it.id).answer(409, busy());
        assert_fails(&paused(it.apply_for(MINUTE)));
        assert!(it.core.state.is_null());
    }
}

#[test]
fn a_timeout_stays_an_error() {
    for kind in SLOW {
        let mut it = Subject::new(kind);
        it.azure.on("PUT", &it.id).hold_operation();
        assert_fails(&paused(it.set(&json!({"timeouts": {"create": "5m"}})).apply()));
        it.assert_in_state();
    }
}
