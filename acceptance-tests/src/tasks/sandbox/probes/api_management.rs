//! API Management: what an update keeps. All questions share one service, which takes an hour to make.

use anyhow::Result;
use serde_json::json;

use super::Probe;

const HTTP2: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway.Protocols.Server.Http2";

pub fn updates(probe: &mut Probe) -> Result<()> {
    let it = &probe.cx.prerequisites;
    let id = probe.id("ApiManagement/service", "apis");
    let network = |subnet: &str| {
        json!({
            "virtualNetworkType": "Internal", "virtualNetworkConfiguration": {"subnetResourceId": subnet},
            "publicIpAddressId": it.public_ip_id,
        })
    };
    let mut properties = network(&it.apim_subnet_id);
    properties["publisherName"] = json!("Example");
    properties["publisherEmail"] = json!("apis@example.com");
    properties["customProperties"] = json!({HTTP2: "True"});
    let tier = |name: &str| json!({"name": name, "capacity": 1});
    probe.set_up(&id, &json!({"location": it.location, "sku": tier("Developer"), "properties": properties}))?;

    let rename = json!({"properties": {"publisherName": "Renamed"}});
    let switch = format!("/properties/customProperties/{HTTP2}");
    probe.ask("PATCH without `customProperties`, with HTTP/2 on", ("PATCH", &id, &rename), &switch);

    let moved = json!({"properties": network(&it.other_apim_subnet_id)});
    probe.ask(
        "PATCH to another subnet with the same public IP",
        ("PATCH", &id, &moved),
        "/properties/privateIPAddresses",
    );

    let addresses = |probe: &Probe| {
        let mut service = probe.cx.arm.get(&id);
        ["privateIPAddresses", "publicIPAddresses"].map(|name| service["properties"][name].take())
    };
    let before = addresses(probe);
    probe.ask("PATCH from Developer to Premium", ("PATCH", &id, &json!({"sku": tier("Premium")})), "/sku/name");
    for (kind, (before, after)) in ["Private", "Public"].into_iter().zip(before.into_iter().zip(addresses(probe))) {
        probe.note(&format!("{kind} addresses after that"), if before == after { "The same" } else { "Changed" });
    }
    probe.ask_if_none_match("service", &id, "2024-05-01")
}
