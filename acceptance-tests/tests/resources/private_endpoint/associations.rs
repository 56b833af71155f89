//! An application security group's association, which is written through its private endpoint.

use std::time::Duration;

use acceptance_tests::simulator::nested_error;
use azfix::value::Json;
use serde_json::json;

use crate::cases::ASSOCIATION;
use crate::cases::slices::security_group;
use crate::rig::{Subject, assert_fails, assert_silent, assert_warns, breakdown, paused};

#[test]
fn an_association_of_a_disconnected_endpoint_leaves_state() {
    let mut it = paused(Subject::created(ASSOCIATION));
    it.azure.delete(&it.azure.prerequisites().target_id);
    let said = paused(it.remove().apply());
    said.assert_success();
    assert_warns(&said, "Disconnected");
    assert!(it.core.state.is_null());
}

#[test]
fn an_association_that_is_declared_again_after_a_failed_destroy_is_not_replaced() {
    let mut it = paused(Subject::created(ASSOCIATION));
    it.azure.on("PUT", &it.id).times(1).fail_operation(breakdown());
    assert_fails(&paused(it.remove().apply()));
    it.config = it.case.first.clone();
    assert!(!paused(it.plan()).1.warnings.contains("failed to make"));
    paused(it.converge());
    it.writes().only("PUT", &it.id);
    assert_eq!((it.live("/properties/provisioningState"), it.shown()), (json!("Succeeded"), vec!["web".into()]));
}

#[test]
fn a_retryable_error_leaves_no_failed_endpoint() {
    let mut it = Subject::new(ASSOCIATION);
    let busy = nested_error("RetryableError", "ReferencedResourceNotProvisioned", "Busy.");
    it.azure.on("PUT", &it.id).times(1).fail_operation(busy);
    paused(it.apply_quietly());
    it.writes().assert_are(&["PUT privateEndpoints/*"; 2]);
    assert_eq!((it.live("/properties/provisioningState"), it.shown()), (json!("Succeeded"), vec!["web".into()]));
}

#[test]
fn associations_of_one_endpoint_come_and_go_side_by_side() {
    let it = Subject::new(ASSOCIATION);
    let theirs = json!([{"id": security_group(&it.azure, "theirs")}]);
    it.azure.edit(&it.id, |endpoint| endpoint["properties"]["applicationSecurityGroups"] = theirs.clone());
    it.core.provider.link.delay(Duration::from_millis(40));
    let (mut web, mut api) = (it.core.clone(), it.core.clone());
    let (first, second, none) = (it.config(), it.case.config(&it.case.second()), it.case.config(&Json::Null));
    paused(async {
        let (a, b) = tokio::join!(web.apply(&first), api.apply(&second));
        let mut groups = it.shown();
        groups.sort();
        assert_eq!(groups, ["api", "theirs", "web"]);
        let (c, d) = tokio::join!(web.apply(&none), api.apply(&none));
        [a, b, c, d].iter().for_each(assert_silent);
    });
    assert_eq!(it.shown(), ["theirs"]);
    it.writes().assert_are(&["PUT privateEndpoints/*"; 4]);
}

#[test]
fn where_the_target_refuses_an_association_the_error_gives_the_way_out() {
    let mut it = Subject::new(ASSOCIATION);
    let (mut endpoint, cache) = (it.azure.get(&it.id), &it.azure.prerequisites().redis_id);
    endpoint["properties"]["privateLinkServiceConnections"][0]["properties"] =
        json!({"privateLinkServiceId": cache, "groupIds": ["redisCache"]});
    it.azure.delete(&it.id);
    it.azure.put(&it.id, endpoint);
    paused(async {
        it.converge().await;
        it.azure.geo_replicate();
        it.remove().apply().await.assert_error(&["geo replicated", "Unlink the cache", "`terraform state rm`"]);
        it.assert_in_state();

        it.core = it.case.core();
        it.edit().apply().await.assert_error(&["geo replicated", "Unlink the cache", "in the security rules"]);
        assert!(it.core.state.is_null());
    });
    assert_eq!(it.shown(), ["web"]);
}
