//! Traffic Manager: which values a PATCH can clear.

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
