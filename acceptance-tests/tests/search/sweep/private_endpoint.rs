//! A check of a private endpoint's state that reads Azure directly, and not through the provider's mapping.

use serde_json::json;

use crate::cases::Case;
use crate::rig::Core;

/// State shows just what Azure has, and Azure's endpoint is healthy.
pub fn assert_state_is_exact(case: &Case, core: &Core) {
    let Some(stored) = case.azure.find(&case.id()) else {
        return assert!(core.state.is_null(), "it is in state alone");
    };
    assert_eq!(stored["properties"]["provisioningState"], "Succeeded");

    let group = case.azure.get(&format!("{}/privateDnsZoneGroups", case.id()))["value"][0].clone();
    let zone = &group["properties"]["privateDnsZoneConfigs"][0]["properties"]["privateDnsZoneId"];
    let message = &stored["properties"]["manualPrivateLinkServiceConnections"][0]["properties"]["requestMessage"];
    let state = core.state.to_json();
    let (block, connection) = (&state["private_dns_zone_group"][0], &state["private_service_connection"][0]);
    assert_eq!(
        json!([state["tags"], connection["request_message"], block["name"], block["private_dns_zone_ids"][0]]),
        json!([stored["tags"], message, group["name"], zone]),
        "state (left) and Azure (right) differ"
    );
}
