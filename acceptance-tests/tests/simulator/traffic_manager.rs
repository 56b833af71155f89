use acceptance_tests::Simulator;
use serde_json::{Value, json};

use super::outcome;

fn profile() -> Value {
    let monitor =
        json!({"protocol": "https", "port": 443, "path": "/", "customHeaders": [{"name": "a", "value": "b"}]});
    let dns = json!({"relativeName": "Shop", "ttl": 60});
    let properties = json!({"trafficRoutingMethod": "Priority", "dnsConfig": dns, "monitorConfig": monitor});
    json!({"location": "global", "properties": properties})
}

#[test]
fn priorities_are_unique_and_only_a_put_wipes_endpoints() {
    let azure = Simulator::start();
    let id = azure.id("Microsoft.Network/trafficManagerProfiles/shop");
    azure.put(&id, profile());
    azure.put(&format!("{id}/ExternalEndpoints/a"), json!({"properties": {"target": "a.example.com"}}));
    let address = json!({"properties": {"targetResourceId": azure.prerequisites().public_ip_id}});
    azure.put(&format!("{id}/AzureEndpoints/b"), address);
    let second = format!("{id}/azureEndpoints/b");
    assert_eq!(azure.get(&second)["properties"]["priority"], 2);
    assert_eq!(outcome(&azure, "PATCH", &second, json!({"properties": {"priority": 1}})), "400 BadRequest");

    assert_eq!(outcome(&azure, "PATCH", &id, azure.get(&id)), "400 BadRequest");
    azure.patch(&id, json!({"tags": {"a": "b"}}));
    assert_eq!(outcome(&azure, "GET", &second, Value::Null), "200");
    azure.put(&id, profile());
    assert_eq!(outcome(&azure, "GET", &second, Value::Null), "404 NotFound");
}

#[test]
fn a_patch_clears_a_list_only_if_told_to() {
    for (clears, merges) in [(true, true), (true, false), (false, true), (false, false)] {
        let azure = Simulator::start_with(|it| {
            (it.profile_patch_clears_by_empty_list, it.profile_patch_merges_monitor_config) = (clears, merges);
        });
        let id = azure.id("Microsoft.Network/trafficManagerProfiles/shop");
        azure.put(&id, profile());
        azure.patch(
            &id,
            json!({"properties": {"monitorConfig": {"protocol": "HTTP", "port": 80, "customHeaders": []}}}),
        );
        let monitor = &azure.get(&id)["properties"]["monitorConfig"];
        assert_eq!((monitor["customHeaders"].is_null(), monitor["path"] == "/"), (clears, merges));
    }
}
