use acceptance_tests::Simulator;
use acceptance_tests::simulator::{Busy, Refusal};
use serde_json::{Value, json};

use super::outcome;

/// The ID and the body of an endpoint to the Redis cache.
fn endpoint(azure: &Simulator) -> (String, Value) {
    let it = azure.prerequisites();
    let connection =
        json!({"name": "c", "properties": {"privateLinkServiceId": it.redis_id, "groupIds": ["redisCache"]}});
    let properties = json!({"subnet": {"id": it.subnet_id}, "privateLinkServiceConnections": [connection]});
    (azure.id("Microsoft.Network/privateEndpoints/e"), json!({"location": it.location, "properties": properties}))
}

fn state(azure: &Simulator, id: &str) -> Value {
    azure.arm().get(id)["properties"]["provisioningState"].take()
}

#[test]
fn a_held_operation_runs_until_it_is_released() {
    let azure = Simulator::start();
    let (id, body) = endpoint(&azure);
    let hold = azure.on("PUT", &id).times(1).hold_operation();
    assert_eq!(outcome(&azure, "PUT", &id, body.clone()), "201");
    (0..3).for_each(|_| assert_eq!(state(&azure, &id), "Updating"));
    assert_eq!(outcome(&azure, "PUT", &id, body), "409 AnotherOperationInProgress");
    hold.release();
    assert_eq!(azure.get(&id)["properties"]["customDnsConfigs"][0]["ipAddresses"], json!(["10.0.1.4"]));
}

#[test]
fn a_busy_subnet_leaves_a_failed_endpoint_that_another_put_heals() {
    let azure = Simulator::start();
    let ((id, body), subnet) = (endpoint(&azure), &azure.prerequisites().subnet_id);
    azure.occupy_subnet(subnet, Refusal::OnRequest, Busy::ForLooks(1));
    assert_eq!(outcome(&azure, "PUT", &id, body.clone()), "429 RetryableError");
    assert_eq!(azure.find(&id), None);

    azure.occupy_subnet(subnet, Refusal::InOperation, Busy::ForLooks(2));
    let error = azure.arm().write("PUT", &id, &body).unwrap_err();
    assert!(error.to_string().contains("ReferencedResourceNotProvisioned"), "{error}");
    assert_eq!([state(&azure, &id), state(&azure, subnet), state(&azure, subnet)], ["Failed", "Updating", "Succeeded"]);
    azure.arm().put(&id, body);
    assert_eq!(state(&azure, &id), "Succeeded");
    assert_eq!(outcome(&azure, "DELETE", subnet, Value::Null), "400 InUseSubnetCannotBeDeleted");
}

#[test]
fn each_tag_route_past_a_geo_replicated_cache_has_its_own_switch() {
    for open in 0..3 {
        let azure = Simulator::start_with(|it| {
            (it.redis_allows_tags_api, it.redis_allows_patch, it.redis_allows_echoed_put) =
                (open == 0, open == 1, open == 2);
        });
        let (id, rebuilt) = endpoint(&azure);
        azure.put(&id, rebuilt.clone());
        azure.geo_replicate();
        let tags = json!({"tags": {"a": "b"}});
        let passed = [
            outcome(
                &azure,
                "PUT",
                &format!("{id}/providers/Microsoft.Resources/tags/default"),
                json!({"properties": tags}),
            ),
            outcome(&azure, "PATCH", &id, tags),
            outcome(&azure, "PUT", &id, azure.get(&id)),
        ];
        assert_eq!(passed.map(|outcome| outcome == "200"), [open == 0, open == 1, open == 2]);
        azure.finish_operations();
        assert_eq!(outcome(&azure, "PUT", &id, rebuilt), "400 BadRequest");
    }
}

#[test]
fn an_endpoint_keeps_its_address_and_takes_only_tags_by_patch() {
    let azure = Simulator::start();
    let (id, mut body) = endpoint(&azure);
    azure.put(&id, body.clone());
    assert_eq!(azure.send("PUT", &id, body.clone())["properties"]["provisioningState"], "Succeeded");
    assert_eq!(outcome(&azure, "PATCH", &id, json!({"properties": {}})), "400 OnlyTagsSupportedForPatch");
    let fixed = json!({"groupId": "redisCache", "memberName": "redisCache", "privateIPAddress": "10.0.1.9"});
    body["properties"]["ipConfigurations"] = json!([{"name": "fixed", "properties": fixed}]);
    assert_eq!(outcome(&azure, "PUT", &id, body), "400 PrivateEndpointStaticIpMustMatchDynamicIpMapping");
}

#[test]
fn an_endpoint_has_one_zone_group_which_lists_its_records() {
    let azure = Simulator::start_with(|it| it.endpoint_delete_removes_zone_group = false);
    let (id, body) = endpoint(&azure);
    azure.put(&id, body);
    let config = json!({"name": "redis", "properties": {"privateDnsZoneId": azure.prerequisites().other_dns_zone_id}});
    let group = json!({"properties": {"privateDnsZoneConfigs": [config]}});
    azure.arm().put(&format!("{id}/privateDnsZoneGroups/one"), group.clone());
    let groups = azure.arm().list(&format!("{id}/privateDnsZoneGroups"));
    let record = &groups[0]["properties"]["privateDnsZoneConfigs"][0]["properties"]["recordSets"][0];
    assert_eq!(record["fqdn"], "cache-sim.privatelink.redis.cache.windows.net");
    assert_eq!(
        outcome(&azure, "PUT", &format!("{id}/privateDnsZoneGroups/two"), group),
        "400 MoreThanOnePrivateDnsZoneGroupPerPrivateEndpointNotAllowed"
    );
    assert_eq!(outcome(&azure, "DELETE", &id, Value::Null), "400 CannotDeleteResource");
}
