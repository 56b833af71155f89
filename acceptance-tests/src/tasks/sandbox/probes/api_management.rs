//! API Management: what an update keeps, clears and refuses. Each probe has one service, which can take an hour.

use anyhow::Result;
use serde_json::{Value, json};

use super::Probe;

const HTTP2: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway.Protocols.Server.Http2";

const CIPHER: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway.Security.Ciphers.TLS_RSA_WITH_AES_128_CBC_SHA";

fn service(probe: &Probe, sku: Value, mut properties: Value) -> Value {
    properties["publisherName"] = json!("Example");
    properties["publisherEmail"] = json!("apis@example.com");
    json!({"location": probe.cx.prerequisites.location, "sku": sku, "properties": properties})
}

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
    properties["customProperties"] = json!({HTTP2: "True"});
    let tier = |name: &str| json!({"name": name, "capacity": 1});
    probe.set_up(&id, &service(probe, tier("Developer"), properties))?;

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

pub fn clearing(probe: &mut Probe) -> Result<()> {
    let it = &probe.cx.prerequisites;
    let id = probe.id("ApiManagement/service", "clearing");
    let mut network = json!({
        "virtualNetworkType": "Internal", "virtualNetworkConfiguration": {"subnetResourceId": it.apim_subnet_id},
        "publicIpAddressId": it.other_public_ip_id,
    });
    probe.set_up(&id, &service(probe, json!({"name": "Premium", "capacity": 1}), network.clone()))?;

    network["publicIpAddressId"] = Value::Null;
    let cleared = json!({"properties": network});
    probe.ask("PATCH with `publicIpAddressId: null`", ("PATCH", &id, &cleared), "/properties/publicIpAddressId");
    for zones in [json!(["1"]), json!([])] {
        probe.ask(&format!("PATCH with `zones: {zones}`"), ("PATCH", &id, &json!({"zones": zones})), "/zones");
    }
    probe.ask_identity_removal("a service", &id, "apis-identity")?;

    let (sign_in, on) = (format!("{id}/portalsettings/signin"), json!({"properties": {"enabled": true}}));
    probe.ask_if_match("the sign-in settings", ("PUT", &sign_in, &on), "2022-08-01")?;
    probe.ask_if_match("the service", ("PATCH", &id, &json!({"tags": {"probe": "stale"}})), "2024-05-01")?;
    probe.cx.arm.await_rest(&id);
    Ok(())
}

pub fn v2(probe: &mut Probe) -> Result<()> {
    let (id, access) = (probe.id("ApiManagement/service", "v2"), "/properties/publicNetworkAccess");
    let (sku, closed) = (json!({"name": "StandardV2", "capacity": 1}), json!({"publicNetworkAccess": "Disabled"}));
    probe.ask(
        "Create StandardV2 with public access off",
        ("PUT", &id, &service(probe, sku.clone(), closed.clone())),
        access,
    );

    probe.set_up(&id, &service(probe, sku, json!({"customProperties": {CIPHER: "False"}})))?;
    probe
        .note("With a cipher turned off at create", probe.read(&id, &format!("/properties/customProperties/{CIPHER}")));
    probe.ask(
        "PATCH public access off, with no private endpoint",
        ("PATCH", &id, &json!({"properties": closed})),
        access,
    );
    Ok(())
}
