//! A PATCH that leaves out `customProperties` is only assumed to keep them. If it does not, old protocols come back on,
//! and no plan knows what the map held. So the map is checked after such a PATCH, and put back. A call that ends before
//! that leaves it to the next apply.

use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::API_VERSION;
use super::switches::{self, MAP};
use crate::arm::{ProvisioningState, Request};
use crate::engine::{Context, Failure, Fallible, Undo};
use crate::mapping::Write;
use crate::schema::lens;
use crate::value::Json;

type Entries = Map<String, Json>;

/// Remembers the switches of `before`, if `write` could reset them.
pub(super) fn watch(cx: &Context<'_>, write: &Write, before: &Json) {
    if matches!(write, Write::Patch(body) if lens::get(body, MAP).is_null()) && !entries(before).is_empty() {
        cx.undo_on_failure(Snapshot { tier: tier(before).to_owned(), entries: entries(before) });
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Snapshot {
    tier: String,
    entries: Entries,
}

impl Snapshot {
    /// The entries that the service no longer has as they were.
    fn lost_in(&self, service: &Json) -> Entries {
        let mut lost = self.entries.clone();
        lost.retain(|key, before| match lens::get(service, MAP).get(key) {
            Some(now) => !now.to_string().eq_ignore_ascii_case(&before.to_string()),
            // Another tier has other keys.
            None => self.tier == tier(service),
        });
        lost
    }

    /// Writes back what is lost, and gives the keys.
    async fn restore(&self, cx: &Context<'_>) -> Fallible<Vec<String>> {
        let service = cx.get_at_rest(&cx.get()).await?.body;
        let lost = self.lost_in(&service);
        let keys = lost.keys().cloned().collect();
        put_back(cx, &service, lost).await?;
        Ok(keys)
    }
}

#[async_trait::async_trait]
impl Undo for Snapshot {
    fn what(&self) -> String {
        "the entries of `customProperties` that the update may have reset".into()
    }

    fn advice(&self) -> String {
        format!("Check them in the next plan, or in Azure. They were: {}", json!(self.entries))
    }

    async fn run(&self, cx: &Context<'_>, failure: &Failure) -> Fallible<bool> {
        if !cx.sent().may_have_landed() {
            return Ok(false);
        }
        if failure.is_interruption() {
            return Err(Failure::Message("The update can go on for an hour, so azfix has not waited for it.".into()));
        }
        Ok(!self.restore(cx).await?.is_empty())
    }

    fn as_step(&self) -> Option<String> {
        Some(Step::CheckSwitches(self.clone()).name())
    }

    async fn complete(&self, cx: &Context<'_>) -> Fallible {
        let keys = self.restore(cx).await?;
        if !keys.is_empty() {
            let detail = format!("azfix has written these back with a second update:\n  {}", keys.join("\n  "));
            cx.warn("Azure reset settings that the update did not name", detail);
        }
        Ok(())
    }
}

/// What a call has left to the next apply. Private state holds it as JSON.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    /// The whole map as it was. Nothing has shown yet whether Azure has reset it.
    CheckSwitches(Snapshot),
    /// The entries that a refresh has found reset.
    RestoreSwitches(Snapshot),
}

impl Step {
    pub(super) fn parse(name: &str) -> Option<Self> {
        serde_json::from_str(name).ok()
    }

    pub(super) fn name(&self) -> String {
        json!(self).to_string()
    }

    pub(super) fn describe(&self) -> String {
        let (Self::CheckSwitches(before) | Self::RestoreSwitches(before)) = self;
        format!("put back what Azure has reset of these entries of `customProperties`: {}", json!(before.entries))
    }

    pub(super) fn refreshed(self, service: &Json) -> Option<Self> {
        if ProvisioningState::of(service).is_in_progress() {
            return Some(self);
        }
        let entries = self.reset_in(service);
        (!entries.is_empty()).then(|| Self::RestoreSwitches(Snapshot { tier: tier(service).to_owned(), entries }))
    }

    pub(super) async fn take(&self, cx: &Context<'_>) -> Fallible {
        let service = cx.get_at_rest(&cx.get()).await?.body;
        let mut reset = self.reset_in(&service);
        // The configuration has the last word on its own switches, and may have changed since.
        reset.retain(|key, _| !switches::is_managed(cx.prior, key) && !switches::is_managed(cx.planned, key));
        put_back(cx, &service, reset).await
    }

    /// Between two applies, someone may have changed a switch on purpose. That keeps the map's keys, whereas a reset
    /// drops those that are not among Azure's defaults, so only a missing key shows that there has been one.
    fn reset_in(&self, service: &Json) -> Entries {
        let (Self::CheckSwitches(before) | Self::RestoreSwitches(before)) = self;
        let (lost, now) = (before.lost_in(service), entries(service));
        let is_reset = matches!(self, Self::RestoreSwitches(_)) || lost.keys().any(|key| !now.contains_key(key));
        if is_reset { lost } else { Entries::new() }
    }
}

async fn put_back(cx: &Context<'_>, service: &Json, lost: Entries) -> Fallible {
    if lost.is_empty() {
        return Ok(());
    }
    let mut body = json!({});
    lens::put(&mut body, MAP, entries(service).into_iter().chain(lost).collect());
    cx.retry_request(&Request::patch(&cx.id.object, API_VERSION, body)).await?;
    cx.note_overwritten(cx.get().path(), Some(service));
    Ok(())
}

fn entries(service: &Json) -> Entries {
    lens::get(service, MAP).as_object().cloned().unwrap_or_default()
}

fn tier(service: &Json) -> &str {
    lens::text(service, "sku/name")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Users have these in private state.
    #[test]
    fn the_steps_that_a_release_has_stored_open() {
        let service = json!({"sku": {"name": "Developer"}, "properties": {"customProperties": {"Kept": "True"}}});
        for kind in ["check_switches", "restore_switches"] {
            let stored = format!(r#"{{"{kind}":{{"entries":{{"Kept":"True","Lost":"False"}},"tier":"Developer"}}}}"#);
            assert_eq!(json!(Step::parse(&stored).unwrap().reset_in(&service)), json!({"Lost": "False"}));
        }
    }
}
