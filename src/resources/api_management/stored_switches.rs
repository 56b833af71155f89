//! A step that version 0.2 left in private state when an update was cut off: the entries that `customProperties` had,
//! in case the PATCH has reset them. No later version writes such a step.

use serde::Deserialize;
use serde_json::{Map, json};

use super::API_VERSION;
use super::switches::{self, MAP};
use crate::arm::Request;
use crate::engine::{Context, Fallible, Task, Write};
use crate::schema::lens;
use crate::value::Json;

type Entries = Map<String, Json>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    /// The whole map. Nothing had shown whether Azure reset it.
    CheckSwitches { tier: String, entries: Entries },
    /// The entries that a refresh had found reset.
    RestoreSwitches { tier: String, entries: Entries },
}

#[async_trait::async_trait]
impl Task for Step {
    fn describe(&self, _: bool) -> &'static str {
        "put back any entries of `customProperties` that an update has reset"
    }

    async fn take(&self, cx: &Context<'_>) -> Fallible {
        let build = |service: Option<Json>| async move {
            let (service, mut body) = (service.unwrap_or_default(), json!({}));
            let mut reset = self.reset_in(&service);
            // The configuration has the last word on its own switches, and may have changed since.
            reset.retain(|key, _| !switches::is_managed(cx.prior, key) && !switches::is_managed(cx.planned, key));
            let is_needed = !reset.is_empty();
            lens::put(&mut body, MAP, entries_of(&service).into_iter().chain(reset).collect());
            Ok(is_needed.then(|| Request::patch(&cx.id.object, API_VERSION, body)))
        };
        cx.write(Write::of(cx.get()), build).await.map(drop)
    }
}

impl Step {
    pub(super) fn parse(name: &str) -> Option<Self> {
        serde_json::from_str(name).ok()
    }

    /// Someone may have changed a switch on purpose since. That keeps the map's keys, whereas a reset drops those that
    /// are not among Azure's defaults, so only a missing key shows a reset. Another tier has other keys anyway.
    fn reset_in(&self, service: &Json) -> Entries {
        let (Self::CheckSwitches { tier, entries } | Self::RestoreSwitches { tier, entries }) = self;
        let (mut changed, now) = (entries.clone(), entries_of(service));
        changed.retain(|key, before| match now.get(key) {
            Some(value) => !value.to_string().eq_ignore_ascii_case(&before.to_string()),
            None => tier == lens::text(service, "sku/name"),
        });
        let is_reset = matches!(self, Self::RestoreSwitches { .. }) || changed.keys().any(|key| !now.contains_key(key));
        if is_reset { changed } else { Entries::new() }
    }
}

fn entries_of(service: &Json) -> Entries {
    lens::get(service, MAP).as_object().cloned().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_that_someone_has_changed_is_no_reset() {
        let service = json!({"sku": {"name": "Developer"}, "properties": {"customProperties": {"Kept": "False"}}});
        let reset = |entries: Json| {
            let stored = json!({"check_switches": {"tier": "Developer", "entries": entries}}).to_string();
            json!(Step::parse(&stored).unwrap().reset_in(&service))
        };
        assert_eq!(reset(json!({"Kept": "True"})), json!({}));
        assert_eq!(reset(json!({"Kept": "False", "Lost": "True"})), json!({"Lost": "True"}));
    }
}
