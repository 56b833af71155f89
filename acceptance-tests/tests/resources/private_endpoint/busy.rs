//! A subnet that something else keeps `Updating` is waited for.

use acceptance_tests::simulator::{Busy, Refusal};
use azfix::value::Json;
use serde_json::json;
use tokio::time::sleep;

use crate::rig::{MINUTE, Subject, forbidden, paused};

fn in_a_busy_subnet(refusal: Refusal, busy: Busy) -> Subject {
    let it = Subject::bare_endpoint();
    it.azure.occupy_subnet(&it.azure.prerequisites().subnet_id, refusal, busy);
    it
}

#[test]
fn no_write_is_sent_again_until_the_subnet_has_succeeded() {
    let mut it = Subject::bare_endpoint();
    let (azure, subnet) = (it.azure.clone(), it.azure.prerequisites().subnet_id.clone());
    let with_group = it.case.second();
    let mut without_group = with_group.clone();
    without_group["private_dns_zone_group"] = json!([]);
    let steps = [
        (Refusal::InOperation, it.config.clone(), "PUT privateEndpoints/*"),
        (Refusal::OnRequest, without_group.clone(), "PUT privateEndpoints/*"),
        (Refusal::OnRequestAs400, with_group, "PUT privateDnsZoneGroups/second"),
        (Refusal::InOperation, without_group, "DELETE privateDnsZoneGroups/second"),
        (Refusal::InOperation, Json::Null, "DELETE privateEndpoints/*"),
    ];
    for (refusal, config, write) in steps {
        azure.occupy_subnet(&subnet, refusal, Busy::UntilFreed);
        it.config = config;
        let free_later = async {
            sleep(MINUTE).await;
            azure.free_subnet(&subnet);
        };
        paused(async { tokio::join!(it.apply(), free_later) }).0.assert_success();
        it.writes().assert_are(&[write, write]);
        paused(it.assert_settled_quietly());
    }
    assert!(!it.exists());
}

#[test]
fn without_the_right_to_read_the_subnet_a_create_only_backs_off() {
    let mut it = in_a_busy_subnet(Refusal::InOperation, Busy::ForLooks(2));
    let denied = it.azure.on("GET", &it.azure.prerequisites().subnet_id).answer(403, forbidden());
    paused(it.apply_quietly());
    it.writes().assert_are(&["PUT privateEndpoints/*"; 3]);
    assert!(denied.hits() > 0);
    paused(it.assert_settled());
}

#[test]
fn a_subnet_that_stays_busy_ends_in_a_timeout_that_says_why() {
    for (refusal, is_made) in [(Refusal::InOperation, true), (Refusal::OnRequest, false)] {
        let mut it = in_a_busy_subnet(refusal, Busy::UntilFreed);
        let said = paused(it.set(&json!({"timeouts": {"create": "4s"}})).apply());
        said.assert_error(&["timed out", "`timeouts`", "ReferencedResourceNotProvisioned"]);
        assert_eq!((it.core.is_tainted, it.core.state.is_null()), (is_made, !is_made));
    }
}

#[test]
fn a_failed_endpoint_that_no_put_heals_is_replaced_by_the_next_apply() {
    let mut it = in_a_busy_subnet(Refusal::InOperation, Busy::ForLooks(1));
    it.azure.behave(|azure| azure.put_heals_failed_endpoint = false);
    paused(it.set(&json!({"timeouts": {"create": "4s"}})).apply()).assert_error(&["timed out", "tainted"]);
    paused(it.set(&json!({"timeouts": null})).converge_by_any_means());
    it.writes().assert_are(&["DELETE privateEndpoints/*", "PUT privateEndpoints/*"]);
    assert_eq!(it.live("/properties/provisioningState"), "Succeeded");
}
