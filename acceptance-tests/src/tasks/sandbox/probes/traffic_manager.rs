//! Traffic Manager: which values a PATCH can clear, and which names are kept.

use anyhow::Result;
use serde_json::{Value, json};

use super::Probe;

/// A profile with every value that might not be clearable.
fn profile(id: &str) -> Value {
    let monitor = json!({
        "protocol": "HTTPS", "port": 443, "path": "/health",
        "customHeaders": [{"name": "probe", "value": "azfix"}], "expectedStatusCodeRanges": [{"min": 200, "max": 202}],
    });
    let dns = json!({"relativeName": id.rsplit('/').next(), "ttl": 60});
    let properties =
        json!({"trafficRoutingMethod": "MultiValue", "maxReturn": 2, "dnsConfig": dns, "monitorConfig": monitor});
    json!({"location": "global", "properties": properties})
}

pub fn clearing(probe: &mut Probe) -> Result<()> {
    let id = probe.id("Network/trafficManagerProfiles", "clearing");
    let full = profile(&id);
    let members = [("customHeaders", json!([])), ("expectedStatusCodeRanges", json!([])), ("path", json!(""))];
    for (member, empty) in members {
        for cleared in [empty, Value::Null] {
            probe.set_up(&id, &full)?;
            let mut monitor = full["properties"]["monitorConfig"].clone();
            if member == "path" {
                // Only a TCP probe may have no path.
                monitor = json!({"protocol": "TCP", "port": 443});
            }
            let asked = format!("PATCH with `{member}: {cleared}`");
            monitor[member] = cleared;
            let body = json!({"properties": {"monitorConfig": monitor}});
            probe.ask(&asked, ("PATCH", &id, &body), &format!("/properties/monitorConfig/{member}"));
        }
    }
    probe.set_up(&id, &full)?;
    let body = json!({"properties": {"trafficRoutingMethod": "Weighted", "maxReturn": null}});
    probe.ask("PATCH with `maxReturn: null`", ("PATCH", &id, &body), "/properties/maxReturn");
    Ok(())
}

pub fn preconditions(probe: &mut Probe) -> Result<()> {
    let id = probe.id("Network/trafficManagerProfiles", "exists");
    probe.set_up(&id, &profile(&id))?;
    probe.ask_if_none_match("profile", &id, "2022-04-01")?;

    let endpoint = format!("{id}/externalEndpoints/probe");
    probe.set_up(&endpoint, &json!({"properties": {"target": "192.0.2.1"}}))?;
    probe.ask_if_none_match("endpoint of a profile", &endpoint, "2022-04-01")
}

pub fn names(probe: &mut Probe) -> Result<()> {
    let [child, parent] = ["child", "parent"].map(|stem| probe.id("Network/trafficManagerProfiles", stem));
    probe.set_up(&child, &profile(&child))?;
    let mut body = profile(&parent);
    body["properties"]["trafficRoutingMethod"] = json!("Weighted");
    body["properties"]["maxReturn"] = Value::Null;
    probe.set_up(&parent, &body)?;
    let tags = json!({"tags": {"Cost Center": "1", "team": "red"}});
    probe.ask("PATCH with the tag `Cost Center`", ("PATCH", &parent, &tags), "/tags");

    let nested = format!("{parent}/nestedEndpoints/probe");
    for target in [json!("other.example.com"), Value::Null] {
        let body = json!({"properties": {"targetResourceId": child, "minChildEndpoints": 1, "target": target}});
        probe.ask(
            &format!("PUT of a nested endpoint with `target: {target}`"),
            ("PUT", &nested, &body),
            "/properties/target",
        );
    }
    Ok(())
}
