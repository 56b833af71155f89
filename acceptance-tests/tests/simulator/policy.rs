use std::time::Duration;

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{POLICY_ZONE_GROUP, Policy};
use serde_json::json;
use tokio::time::advance;

#[test]
fn a_policy_modifies_each_write_until_it_is_removed() {
    let azure = Simulator::start();
    let id = &azure.prerequisites().target_id;
    let tags_api = format!("{id}/providers/Microsoft.Resources/tags/default");
    let replace = |tags| azure.patch(&tags_api, json!({"operation": "Replace", "properties": {"tags": tags}}));
    let owner = azure.assign("*", Policy::set_tag("owner", "policy"));
    azure.assign("namespaces/*", Policy::add_tag("cost", "shared"));
    azure.assign(id, Policy::set_property("minimumTlsVersion", "1.0"));

    azure.patch(id, json!({"properties": {"minimumTlsVersion": "1.2"}}));
    assert_eq!(azure.get(id)["properties"]["minimumTlsVersion"], "1.0");
    assert_eq!(azure.get(id)["tags"], json!({"owner": "policy", "cost": "shared"}));
    replace(json!({"Owner": "me", "cost": "mine"}));
    assert_eq!(azure.get(id)["tags"], json!({"Owner": "policy", "cost": "mine"}));
    owner.remove();
    replace(json!({"owner": "me"}));
    assert_eq!(azure.get(id)["tags"], json!({"owner": "me", "cost": "shared"}));
}

#[tokio::test(start_paused = true)]
async fn a_policy_attaches_a_zone_group_some_time_after_a_create() {
    let azure = Simulator::start();
    let (it, after) = (azure.prerequisites(), Duration::from_secs(600));
    azure.assign("*", Policy::attach_zone_group(&it.dns_zone_id, after));
    let id = azure.id("Microsoft.Network/privateEndpoints/db");
    let target = json!({"privateLinkServiceId": it.target_id, "groupIds": ["namespace"]});
    let connections = json!([{"name": "target", "properties": target}]);
    let properties = json!({"subnet": {"id": it.subnet_id}, "privateLinkServiceConnections": connections});
    azure.put(&id, json!({"location": it.location, "properties": properties}));

    let group = format!("{id}/privateDnsZoneGroups/{POLICY_ZONE_GROUP}");
    assert_eq!(azure.find(&group), None);
    advance(after).await;
    assert_eq!(azure.get(&group)["properties"]["provisioningState"], "Succeeded");
}
