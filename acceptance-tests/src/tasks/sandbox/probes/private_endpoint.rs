//! Private endpoints: the three ways to tag one, what heals one, and what goes when one is deleted.

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::{Probe, outcome};
use crate::Context;
use crate::harness::{Arm, is_interrupted};
use crate::tasks::sandbox::account::NARROW_VARIABLES;

const TYPE: &str = "Network/privateEndpoints";

/// The geo-replication of the prerequisites' caches. It ends when dropped, as a linked cache takes no new endpoint.
pub struct GeoLink<'a> {
    arm: &'a Arm,
    id: String,
}

impl<'a> GeoLink<'a> {
    pub fn make(cx: &'a Context) -> Result<Self> {
        let (primary, secondary) = (&cx.prerequisites.redis_id, cx.arm.get(&cx.prerequisites.secondary_redis_id));
        let id = format!("{primary}/linkedServers/{}", secondary["name"].as_str().unwrap_or_default());
        let link = json!({
            "linkedRedisCacheId": secondary["id"], "linkedRedisCacheLocation": secondary["location"],
            "serverRole": "Secondary",
        });
        cx.arm.write("PUT", &id, &json!({"properties": link})).context("linking the caches")?;
        Ok(Self { arm: &cx.arm, id })
    }
}

impl Drop for GeoLink<'_> {
    fn drop(&mut self) {
        if !is_interrupted()
            && let Err(error) = self.arm.write("DELETE", &self.id, &Value::Null)
        {
            eprintln!("The caches are still linked: {error:#}");
        }
    }
}

fn endpoint(cx: &Context, target: &str, group: &str) -> Value {
    let connection = json!({"name": "probe", "properties": {"privateLinkServiceId": target, "groupIds": [group]}});
    let properties =
        json!({"subnet": {"id": cx.prerequisites.subnet_id}, "privateLinkServiceConnections": [connection]});
    json!({"location": cx.prerequisites.location, "properties": properties})
}

fn endpoint_to_target(cx: &Context) -> Value {
    endpoint(cx, &cx.prerequisites.target_id, "namespace")
}

/// Which route gets past "This cache is geo replicated and cannot be the target of a private endpoint".
pub fn tag_routes(probe: &mut Probe) -> Result<()> {
    let (cx, id) = (probe.cx, probe.id(TYPE, "redis"));
    probe.set_up(&id, &endpoint(cx, &cx.prerequisites.redis_id, "redisCache"))?;
    let _link = GeoLink::make(cx)?;
    try_routes(probe, &cx.arm, &id, "the suite's identity");
    match probe.account.narrow()? {
        Some(narrow) => try_routes(probe, &narrow.arm()?, &id, "Network Contributor"),
        None => probe.note("As Network Contributor", format!("Not asked: set {}", NARROW_VARIABLES.join(" and "))),
    }
    Ok(())
}

fn try_routes(probe: &mut Probe, arm: &Arm, id: &str, who: &str) {
    let tags = |route: &str| json!({"route": route, "by": who});
    let mut try_route = |route: &str, method: &str, path: &str, body: Value| {
        let written = match arm.write(method, path, &body) {
            // The Tags API's poll is known to fail although the write succeeds.
            Err(_) if probe.cx.arm.get(id)["tags"] == tags(route) => Ok(()),
            written => written,
        };
        let answer = outcome(written, || probe.read(id, "/tags"));
        probe.note(&format!("{route}, as {who}"), answer);
    };
    let replace = json!({"operation": "Replace", "properties": {"tags": tags("Tags API")}});
    try_route("Tags API", "PATCH", &format!("{id}/providers/Microsoft.Resources/tags/default"), replace);
    try_route("PATCH of tags", "PATCH", id, json!({"tags": tags("PATCH of tags")}));
    let (_, mut echo) = arm.send("GET", id, Value::Null);
    echo["tags"] = tags("Echoed PUT");
    try_route("Echoed PUT", "PUT", id, echo);
}

/// An error code cannot be had on demand, so this starts the known race and asks about the codes that come of it:
/// several endpoints to one target, in a subnet that is being written.
pub fn healing(probe: &mut Probe) -> Result<()> {
    let cx = probe.cx;
    let ids: Vec<_> = (1..=4).map(|n| probe.id(TYPE, &format!("race-{n}"))).collect();
    let (body, subnet) = (endpoint_to_target(cx), &cx.prerequisites.subnet_id);
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| cx.arm.write("PUT", subnet, &cx.arm.get(subnet)));
        let creates: Vec<_> = ids.iter().map(|id| scope.spawn(|| cx.arm.write("PUT", id, &body))).collect();
        creates.into_iter().flat_map(|create| create.join()).collect()
    });
    let state = "/properties/provisioningState";
    for (id, created) in ids.iter().zip(outcomes) {
        let has_failed = created.is_err();
        probe.note("Create in the race", outcome(created, || probe.read(id, state)));
        if has_failed {
            probe.note("What that left", probe.read(id, state));
            probe.ask("The same PUT again", ("PUT", id, &body), state);
        }
    }
    Ok(())
}

pub fn dns_records(probe: &mut Probe) -> Result<()> {
    let (cx, id) = (probe.cx, probe.id(TYPE, "dns"));
    let zone = &cx.prerequisites.dns_zone_id;
    probe.set_up(&id, &endpoint_to_target(cx))?;
    let config = json!({"name": "zone", "properties": {"privateDnsZoneId": zone}});
    probe.set_up(
        &format!("{id}/privateDnsZoneGroups/probe"),
        &json!({"properties": {"privateDnsZoneConfigs": [config]}}),
    )?;

    let records = || format!("the zone has {} A records", cx.arm.list(&format!("{zone}/A")).len());
    probe.note("With an endpoint and its zone group", records());
    probe.note("DELETE of the endpoint alone", outcome(cx.arm.write("DELETE", &id, &Value::Null), records));
    Ok(())
}

pub fn reads_and_preconditions(probe: &mut Probe) -> Result<()> {
    let id = probe.id(TYPE, "exists");
    probe.set_up(&id, &endpoint_to_target(probe.cx))?;
    let (status, expanded) = probe.cx.arm.send("GET", &format!("{id}?$expand=networkInterfaces"), Value::Null);
    let address =
        expanded.pointer("/properties/networkInterfaces/0/properties/ipConfigurations/0/properties/privateIPAddress");
    let inlined = if address.is_some() { "with" } else { "without" };
    probe.note("GET with `$expand=networkInterfaces`", format!("{status}, {inlined} the address"));
    probe.ask_if_none_match("private endpoint", &id, "2025-01-01")
}

/// Lag cannot be had on demand, so no stale list in these rounds is weak evidence.
pub fn lists(probe: &mut Probe) -> Result<()> {
    const ROUNDS: usize = 5;
    let (cx, id) = (probe.cx, probe.id(TYPE, "listed"));
    let (mut body, mut stale) = (endpoint_to_target(cx), 0);
    for round in 0..ROUNDS {
        body["tags"] = json!({"round": round.to_string()});
        probe.set_up(&id, &body)?;
        let single = cx.arm.get(&id);
        let listed = cx.arm.list(&cx.id(&format!("Microsoft.{TYPE}")));
        stale += usize::from(!listed.iter().any(|it| it["name"] == single["name"] && it["etag"] == single["etag"]));
    }
    probe.note("A list just after a write and a GET", format!("Older than the GET in {stale} of {ROUNDS} rounds"));
    Ok(())
}

pub fn subnet_writes(probe: &mut Probe) -> Result<()> {
    let (cx, id) = (probe.cx, probe.id(TYPE, "underway"));
    let subnet = &cx.prerequisites.subnet_id;
    let unchanged = cx.arm.get(subnet);
    let (status, _) = cx.arm.send("PUT", &id, endpoint_to_target(cx));
    anyhow::ensure!(status < 300, "PUT {id} gave {status}");
    let written = cx.arm.write("PUT", subnet, &unchanged);
    cx.arm.await_rest(&id);
    let answer = outcome(written, || format!("the endpoint's {}", probe.read(&id, "/properties/provisioningState")));
    probe.note("PUT of a subnet while an endpoint in it is being made", answer);
    Ok(())
}
