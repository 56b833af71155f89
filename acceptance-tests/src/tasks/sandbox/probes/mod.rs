//! Questions about Azure that no public source answers, asked by plain ARM requests with no provider in between.
//!
//! A probe has no right answer. It fails only if it cannot set the question up.

mod api_management;
mod namespaces;
mod private_endpoint;
mod traffic_manager;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

pub use self::private_endpoint::GeoLink;
use super::Account;
use crate::Context;
use crate::scenarios::Cost;

type Ask = fn(&mut Probe) -> Result<()>;

pub const ALL: [(&str, Cost, Ask); 18] = [
    ("redis-tag-routes", Cost::Redis, private_endpoint::tag_routes),
    ("traffic-manager-clearing", Cost::Cheap, traffic_manager::clearing),
    ("zone-redundancy", Cost::Cheap, namespaces::zone_redundancy),
    ("api-management-updates", Cost::Apim, api_management::updates),
    ("endpoint-healing", Cost::Cheap, private_endpoint::healing),
    ("endpoint-dns-records", Cost::Cheap, private_endpoint::dns_records),
    ("endpoint-reads-and-preconditions", Cost::Cheap, private_endpoint::reads_and_preconditions),
    ("namespace-keys", Cost::Cheap, namespaces::keys),
    ("namespace-preconditions", Cost::Cheap, namespaces::preconditions),
    ("traffic-manager-preconditions", Cost::Cheap, traffic_manager::preconditions),
    ("traffic-manager-names", Cost::Cheap, traffic_manager::names),
    ("namespace-updates", Cost::Cheap, namespaces::updates),
    ("namespace-failed-update", Cost::Premium, namespaces::failed_update),
    ("infrastructure-encryption", Cost::Premium, namespaces::infrastructure_encryption),
    ("api-management-clearing", Cost::Apim, api_management::clearing),
    ("api-management-v2", Cost::Apim, api_management::v2),
    ("endpoint-lists", Cost::Cheap, private_endpoint::lists),
    ("endpoint-subnet-writes", Cost::Cheap, private_endpoint::subnet_writes),
];

pub struct Answer {
    pub asked: String,
    pub answer: String,
}

/// One probe's notes, and the objects that it has made. They are deleted with it, as some are billed by the hour.
pub struct Probe<'a> {
    cx: &'a Context,
    account: &'a Account,
    answers: &'a mut Vec<Answer>,
    made: Vec<String>,
}

impl<'a> Probe<'a> {
    pub fn run(ask: Ask, cx: &'a Context, account: &'a Account, answers: &'a mut Vec<Answer>) -> Result<()> {
        let mut probe = Self { cx, account, answers, made: Vec::new() };
        let asked = ask(&mut probe).inspect_err(|error| probe.note("The probe could not go on", format!("{error:#}")));
        for id in probe.made.iter().rev() {
            // Whatever stays goes with the group.
            let _ = cx.arm.write("DELETE", id, &Value::Null);
        }
        asked
    }

    /// The ID for a new object of this type.
    fn id(&mut self, resource_type: &str, stem: &str) -> String {
        let id = self.cx.id(&format!("Microsoft.{resource_type}/{}", self.cx.name(&format!("probe-{stem}"))));
        self.made.push(id.clone());
        id
    }

    /// A PUT that has to succeed.
    fn set_up(&self, id: &str, body: &Value) -> Result<()> {
        self.cx.arm.write("PUT", id, body).with_context(|| format!("PUT {id}"))
    }

    fn note(&mut self, asked: &str, answer: impl ToString) {
        self.answers.push(Answer { asked: asked.into(), answer: answer.to_string() });
    }

    /// Writes, and notes the refusal or else what a GET then shows at `pointer`.
    fn ask(&mut self, asked: &str, (method, id, body): (&str, &str, &Value), pointer: &str) {
        let answer = outcome(self.cx.arm.write(method, id, body), || self.read(id, pointer));
        self.note(asked, answer);
    }

    /// `` `/tags` is {"a":"b"} ``
    fn read(&self, id: &str, pointer: &str) -> String {
        let object = self.cx.arm.find(id).unwrap_or_default();
        format!("`{pointer}` is {}", object.pointer(pointer).map_or("absent".into(), |value| format!("`{value}`")))
    }

    /// Whether a write is refused for an etag that is not the object's.
    fn ask_if_match(&mut self, what: &str, (method, id, body): (&str, &str, &Value), api_version: &str) -> Result<()> {
        let (status, answer) = self.account.write_if_stale(method, &format!("{id}?api-version={api_version}"), body)?;
        self.note(&format!("{method} of {what} with a stale `If-Match`"), status_and_code(status, &answer));
        Ok(())
    }

    /// Which PATCH takes an object from two user-assigned identities to one.
    fn ask_identity_removal(&mut self, kind: &str, id: &str, stem: &str) -> Result<()> {
        let (stays, goes) =
            (&self.cx.prerequisites.identity_id, self.id("ManagedIdentity/userAssignedIdentities", stem));
        self.set_up(&goes, &json!({"location": self.cx.prerequisites.location}))?;
        let assigning = |map: Value| json!({"identity": {"type": "UserAssigned", "userAssignedIdentities": map}});
        for (how, map) in [("leaving it out", json!({stays: {}})), ("null", json!({stays: {}, &goes: null}))] {
            self.cx.arm.write("PATCH", id, &assigning(json!({stays: {}, &goes: {}})))?;
            let answer = outcome(self.cx.arm.write("PATCH", id, &assigning(map)), || {
                let left =
                    self.cx.arm.get(id)["identity"]["userAssignedIdentities"].as_object().map_or(0, |it| it.len());
                format!("it has {left}")
            });
            self.note(&format!("PATCH of {kind} that removes one of two identities by {how}"), answer);
        }
        Ok(())
    }

    /// Whether a create that must not overwrite is refused where the object exists.
    fn ask_if_none_match(&mut self, kind: &str, id: &str, api_version: &str) -> Result<()> {
        let path = format!("{id}?api-version={api_version}");
        let body = self.cx.arm.get(id);
        let (status, answer) = self.account.put_if_absent(&path, &body)?;
        self.note(&format!("PUT with `If-None-Match: *` on an existing {kind}"), status_and_code(status, &answer));
        Ok(())
    }
}

fn outcome(written: Result<()>, stored: impl FnOnce() -> String) -> String {
    match written {
        Ok(()) => format!("Accepted, and then {}", stored()),
        Err(refusal) => format!("Refused: {refusal:#}"),
    }
}

/// Nothing else of the body, which may hold keys.
fn status_and_code(status: u16, body: &Value) -> String {
    let code = body["error"]["code"].as_str().or(body["code"].as_str());
    format!("{status} {}", code.unwrap_or_default()).trim_end().into()
}
