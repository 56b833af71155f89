//! A PATCH that leaves out `customProperties` is only assumed to keep them. If it does not, old protocols come back on,
//! and no later plan knows what the map held. So the map is checked after such a PATCH, and put back.

use serde_json::{Map, json};

use super::API_VERSION;
use super::switches::MAP;
use crate::arm::Request;
use crate::engine::{Context, Failure, Fallible, Undo};
use crate::mapping::Write;
use crate::schema::lens;
use crate::value::Json;

/// Remembers the switches of `before`, if `write` could reset them.
pub(super) fn watch(cx: &Context<'_>, write: &Write, before: &Json) {
    if matches!(write, Write::Patch(body) if lens::get(body, MAP).is_null()) && !switches(before).is_empty() {
        cx.undo_on_failure(Guard { before: before.clone() });
    }
}

struct Guard {
    before: Json,
}

impl Guard {
    /// Writes back each switch that is no longer as it was, and gives their keys.
    async fn restore(&self, cx: &Context<'_>) -> Fallible<Vec<String>> {
        let after = cx.get_at_rest(&cx.get()).await?.body;
        let lost = self.lost_in(&after);
        let keys: Vec<String> = lost.keys().cloned().collect();
        if !lost.is_empty() {
            let mut body = json!({});
            lens::put(&mut body, MAP, switches(&after).into_iter().chain(lost).collect());
            cx.retry_request(&Request::patch(&cx.id.object, API_VERSION, body)).await?;
            cx.note_overwritten(cx.get().path(), Some(&after));
        }
        Ok(keys)
    }

    fn lost_in(&self, after: &Json) -> Map<String, Json> {
        // Another tier has other keys.
        let is_same_tier = lens::get(&self.before, "sku/name") == lens::get(after, "sku/name");
        let mut lost = switches(&self.before);
        lost.retain(|key, before| match lens::get(after, MAP).get(key) {
            Some(now) => !now.to_string().eq_ignore_ascii_case(&before.to_string()),
            None => is_same_tier,
        });
        lost
    }
}

#[async_trait::async_trait]
impl Undo for Guard {
    fn what(&self) -> String {
        "the entries of `customProperties` that the update may have reset".into()
    }

    fn advice(&self) -> String {
        format!("Check them in Azure. They were: {}", Json::from(switches(&self.before)))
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

    async fn complete(&self, cx: &Context<'_>) -> Fallible {
        let keys = self.restore(cx).await?;
        if !keys.is_empty() {
            let detail = format!("azfix has written these back with a second update:\n  {}", keys.join("\n  "));
            cx.warn("Azure reset settings that the update did not name", detail);
        }
        Ok(())
    }
}

fn switches(service: &Json) -> Map<String, Json> {
    lens::get(service, MAP).as_object().cloned().unwrap_or_default()
}
