//! The network interface of a private endpoint, which is where its addresses are.

use serde_json::{Value, json};

use super::subnets;
use super::targets::Member;
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::id;
use crate::simulator::json::{guid, items, text, weak_etag};
use crate::simulator::operations::Style;
use crate::simulator::reply::{Answer, refuse_if};

const TYPE: &str = "Microsoft.Network/networkInterfaces";

pub fn id_of(endpoint: &Value) -> &str {
    id::of(&endpoint["properties"]["networkInterfaces"][0])
}

/// Removes the interface of an endpoint that is gone, at once or as an operation of its own that nobody polls.
pub fn remove(azure: &mut Azure, id: &str) {
    let (id, delay) = (id.to_owned(), azure.behaviour.interface_outlives_endpoint);
    if delay.is_zero() {
        return azure.remove(&id);
    }
    let usual = std::mem::replace(&mut azure.behaviour.operation_time, delay);
    azure.begin(&Request::new("DELETE", &id, Value::Null), Style::Network, move |azure, _| azure.remove(&id));
    azure.behaviour.operation_time = usual;
}

/// The properties of each IP configuration of the endpoint's interface.
pub fn configurations(azure: &Azure, endpoint: &Value) -> Vec<Value> {
    let all = azure.find(id_of(endpoint)).map_or(&[][..], |it| items(&it["properties"]["ipConfigurations"]));
    all.iter().map(|configuration| configuration["properties"].clone()).collect()
}

/// Each DNS name of the endpoint with its address.
pub fn names(azure: &Azure, endpoint: &Value) -> Vec<(String, Value)> {
    let named = |it: &Value| {
        Some((it["privateLinkConnectionProperties"]["fqdns"][0].as_str()?.into(), it["privateIPAddress"].clone()))
    };
    configurations(azure, endpoint).iter().filter_map(named).collect()
}

/// Builds the interface for `endpoint`, which may keep its addresses but never change them.
pub fn build(azure: &mut Azure, endpoint: &Value, live: &Value, members: &[Member]) -> Answer<Value> {
    let (owner, subnet) = (id::of(endpoint), &endpoint["properties"]["subnet"]);
    let custom_name = text(&endpoint["properties"]["customNetworkInterfaceName"]);
    let id = match (id_of(live), custom_name) {
        ("", "") => format!("{}/providers/{TYPE}/{}.nic.{}", id::group(owner), id::name(owner), guid()),
        ("", name) => format!("{}/providers/{TYPE}/{name}", id::group(owner)),
        (existing, _) => existing.into(),
    };
    let before = configurations(azure, live);
    let mut configurations = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let fixed = static_address(endpoint, member)?;
        let current = before.get(index).unwrap_or(&Value::Null);
        require_same_address(current, fixed)?;
        let address = subnets::lease(azure, id::of(subnet), owner, fixed.or(current["privateIPAddress"].as_str()))?;
        let name = format!("privateEndpointIpConfig.{}", guid());
        configurations.push(json!({"id": format!("{id}/ipConfigurations/{name}"), "name": name, "properties": {
            "provisioningState": "Succeeded",
            "privateIPAddress": address,
            "privateIPAllocationMethod": if fixed.is_some() { "Static" } else { "Dynamic" },
            "privateIPAddressVersion": "IPv4",
            "primary": index == 0,
            "subnet": subnet,
            "privateLinkConnectionProperties":
                {"groupId": member.group, "requiredMemberName": member.name, "fqdns": member.fqdn.as_slice()},
        }}));
    }
    let mut interface = azure.find(&id).cloned().unwrap_or_else(|| {
        // azurerm#21292: the interface gets the endpoint's tags at creation only.
        json!({
            "id": id, "name": id::name(&id), "type": TYPE, "etag": weak_etag(), "location": endpoint["location"],
            "tags": endpoint["tags"], "managedBy": owner, "kind": "Regular",
            "properties": {"provisioningState": "Succeeded", "macAddress": "", "privateEndpoint": {"id": owner}},
        })
    });
    interface["properties"]["ipConfigurations"] = configurations.into();
    Ok(interface)
}

/// azurerm#13061: once one address is static, every member needs one.
fn static_address<'a>(endpoint: &'a Value, member: &Member) -> Answer<Option<&'a str>> {
    let all = items(&endpoint["properties"]["ipConfigurations"]);
    let is_for_member =
        |it: &&Value| member.name.is_empty() || text(&it["memberName"]).eq_ignore_ascii_case(&member.name);
    let found = all.iter().map(|configuration| &configuration["properties"]).find(is_for_member);
    refuse_if(
        found.is_none() && !all.is_empty(),
        "PrivateEndpointIpConfigurationMissingMemberNamesRequiredByFps",
        format!("The IP configurations lack the member name '{}', which the target requires.", member.name),
    )?;
    Ok(found.and_then(|it| it["privateIPAddress"].as_str()))
}

/// Both codes have been reported once. Their status is assumed.
fn require_same_address(current: &Value, wanted: Option<&str>) -> Answer<()> {
    let (Some(address), Some(wanted)) = (current["privateIPAddress"].as_str(), wanted) else { return Ok(()) };
    let code = match text(&current["privateIPAllocationMethod"]) {
        "Static" => "PrivateEndpointWithStaticIpConfigurationsCannotChangeIpAddress",
        _ => "PrivateEndpointStaticIpMustMatchDynamicIpMapping",
    };
    refuse_if(address != wanted, code, format!("The endpoint has the address {address}, which cannot become {wanted}."))
}
