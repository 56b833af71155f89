//! From a PUT or PATCH to the service that a GET will show once the operation has ended.

use serde_json::{Value, json};

use super::{TYPE, Tier, addresses, certificates, etag};
use crate::Request;
use crate::simulator::azure::Azure;
use crate::simulator::json::{TIMESTAMP, items, members, or, overlay, text};
use crate::simulator::reply::{Answer, refuse_if};
use crate::simulator::{id, identity, regions, tags};

const GATEWAY: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway";

/// The switches that every service lists, and whether only the classic tiers have them. Recorded: no service lists
/// a `Ciphers.TLS_*` key until one is set. By the specification, such a cipher is on.
const SWITCHES: [(&str, bool); 8] = [
    ("Security.Protocols.Tls10", false),
    ("Security.Protocols.Tls11", false),
    ("Security.Protocols.Ssl30", true),
    ("Security.Ciphers.TripleDes168", true),
    ("Security.Backend.Protocols.Tls10", false),
    ("Security.Backend.Protocols.Tls11", false),
    ("Security.Backend.Protocols.Ssl30", false),
    ("Protocols.Server.Http2", false),
];

pub fn build(azure: &mut Azure, request: &Request, live: &Value) -> Answer<Value> {
    let body = &request.body;
    let mut service = if request.method == "PATCH" { live.clone() } else { blank(request, live) };
    // An explicit null removes a member, by the resource provider contract. Lists are replaced whole (assumed).
    for (name, value) in members(&body["properties"]).filter(|(_, value)| request.method == "PATCH" || !value.is_null())
    {
        service["properties"][name] = value.clone();
    }
    overlay(&mut service, &json!({"sku": body["sku"], "zones": body["zones"], "etag": etag()}));
    if !body["tags"].is_null() {
        service["tags"] = tags::stored(azure, &body["tags"]);
    }
    if !body["identity"].is_null() {
        service["identity"] = identity::stored(azure, request, &live["identity"])?;
    }
    let tier = Tier::of(&service)?;
    service["sku"]["name"] = json!(format!("{tier:?}"));
    tier.check(&service)?;
    if !live.is_null() {
        tier.check_change(&service, live)?;
    }
    check(&service["properties"], live)?;
    service["properties"]["customProperties"] = custom_properties(azure, tier, body, live)?;
    service["properties"]["hostnameConfigurations"] = certificates::hostnames(&service, live)?;
    service["properties"]["certificates"] = certificates::authorities(&service, live)?;
    fill_in(&mut service, tier);
    addresses::assign(azure, &mut service, live)?;
    Ok(service)
}

fn blank(request: &Request, live: &Value) -> Value {
    let Request { path, body, .. } = request;
    json!({
        "id": or(&live["id"], id::canonical(path, TYPE)), "name": id::name(path), "type": TYPE,
        "location": regions::display(&body["location"]), "tags": {}, "identity": null, "zones": null,
        "systemData": null,
        "properties": {
            "notificationSenderEmail": "apimgmt-noreply@mail.windowsazure.com", "createdAtUtc": TIMESTAMP,
            "additionalLocations": null, "virtualNetworkConfiguration": null, "virtualNetworkType": "None",
            "disableGateway": false, "natGatewayState": "Disabled", "apiVersionConstraint": {"minApiVersion": null},
            "publicIpAddressId": null, "publicNetworkAccess": "Enabled", "platformVersion": "stv2",
            "privateEndpointConnections": null,
        },
    })
}

fn check(properties: &Value, live: &Value) -> Answer<()> {
    for name in ["publisherEmail", "publisherName"] {
        refuse_if(text(&properties[name]).is_empty(), "ValidationError", format!("'{name}' should not be empty."))?;
    }
    // Documented: public access can be turned off only on an existing service. Reported of the v2 tiers in
    // azurerm#31788. The code is assumed.
    refuse_if(
        live.is_null() && properties["publicNetworkAccess"] == "Disabled",
        "ActivateServiceWithPrivateEndpointAccessNotAllowed",
        "Blocking all public network access is not enabled during service creation.",
    )?;
    let no_gateway = properties["disableGateway"] == true && items(&properties["additionalLocations"]).is_empty();
    refuse_if(no_gateway, "InvalidParameters", "The gateway can be disabled only where there are additional locations.")
}

/// By the specification, every switch that a sent map leaves out returns to its default.
fn custom_properties(azure: &Azure, tier: Tier, body: &Value, live: &Value) -> Answer<Value> {
    let (sent, current) = (&body["properties"]["customProperties"], &live["properties"]["customProperties"]);
    // azurerm leaves the whole map out of every update that changes no switch, and relies on this.
    if sent.is_null() && !current.is_null() {
        return Ok(current.clone());
    }
    let mut switches = json!({});
    for (name, _) in SWITCHES.iter().filter(|(_, classic_only)| tier.is_classic() || !classic_only) {
        let on = azure.behaviour.apim_old_protocol_defaults && (name.contains("Tls1") || name.contains("TripleDes"));
        switches[format!("{GATEWAY}.{name}")] = json!(if on { "True" } else { "False" });
    }
    for (name, value) in members(sent) {
        refuse_if(!value.is_string(), "ValidationError", format!("The custom property '{name}' must be a string."))?;
        // azurerm never sends these on Consumption.
        let dedicated_only = name.contains(".Ciphers.") || name.ends_with("Gateway.Security.Protocols.Ssl30");
        let message = format!("The Consumption tier does not support the custom property '{name}'.");
        refuse_if(dedicated_only && tier == Tier::Consumption, "NotSupported", message)?;
        // Documented: the v2 tiers' ciphers cannot be changed. That such a key is dropped is assumed.
        if !(tier.is_v2() && name.contains(".Ciphers.TLS_")) {
            switches[name] = value.clone();
        }
    }
    Ok(switches)
}

pub fn regional_url(name: &str, region: &Value) -> String {
    format!("https://{name}-{}-01.regional.azure-api.net", regions::short(region))
}

/// Outside the classic tiers most URLs are null, and so are empty lists everywhere.
fn fill_in(service: &mut Value, tier: Tier) {
    let name = text(&service["name"]).to_lowercase();
    let regional = regional_url(&name, &service["location"]);
    if items(&service["zones"]).is_empty() {
        service["zones"] = Value::Null;
    }
    let properties = &mut service["properties"];
    let gateway = format!("https://{name}.azure-api.net");
    overlay(
        properties,
        &json!({"provisioningState": "Succeeded", "targetProvisioningState": "", "gatewayUrl": gateway}),
    );
    properties["gatewayRegionalUrl"] = tier.is_classic().then_some(regional).into();
    let urls = [
        ("portalUrl", "portal"),
        ("developerPortalUrl", "developer"),
        ("managementApiUrl", "management"),
        ("scmUrl", "scm"),
    ];
    for (member, label) in urls {
        properties[member] = tier.is_classic().then(|| format!("https://{name}.{label}.azure-api.net")).into();
    }
    let minimum = properties["apiVersionConstraint"]["minApiVersion"].as_str().filter(|version| !version.is_empty());
    properties["apiVersionConstraint"] = json!({"minApiVersion": minimum});
    crate::simulator::json::remove(properties, "restore");
}
