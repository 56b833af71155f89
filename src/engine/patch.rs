//! Sending a PATCH to a resource provider that may not treat a missing member as "leave it alone".

use serde_json::json;

use super::failure::Fallible;
use super::job::Job;
use crate::arm::{Ending, Request};
use crate::schema::{Patch, Update, lens};
use crate::value::Json;

impl Job<'_> {
    /// PATCHes the resource, whose JSON was `before`.
    pub async fn patch(&self, mut body: Json, before: &Json) -> Fallible<Ending> {
        let how = if let Update::Patch(how) = self.resource.update { how } else { Patch::default() };
        let ending = match (self.arm.write(&self.patch_of(&body)).await, how.echo_on) {
            (Err(error), Some((code, path))) if error.has_code(code) => {
                lens::put(&mut body, path, lens::get(before, path).clone());
                self.arm.write(&self.patch_of(&body)).await?
            }
            (ending, _) => ending?,
        };
        if let Some(path) = how.guarded.filter(|path| lens::get(&body, path).is_null()) {
            self.restore_if_reset(path, before).await?;
        }
        Ok(ending)
    }

    fn patch_of(&self, body: &Json) -> Request {
        Request::patch(&self.id, self.resource.api_version, body.clone())
    }

    /// Puts back each entry of the map at `path` that the PATCH has changed without naming it.
    async fn restore_if_reset(&self, path: &str, before: &Json) -> Fallible {
        let after = self.get_at_rest().await?;
        let mut map = lens::get(&after, path).as_object().cloned().unwrap_or_default();
        // Another tier has other keys.
        let is_same_tier = lens::get(before, "sku/name") == lens::get(&after, "sku/name");
        let was_reset = |(key, had): &(&String, &Json)| match map.get(*key) {
            Some(has) => !has.to_string().eq_ignore_ascii_case(&had.to_string()),
            None => is_same_tier,
        };
        let entries = lens::get(before, path).as_object().into_iter().flatten();
        let lost: Vec<_> = entries.filter(was_reset).map(|(key, had)| (key.clone(), had.clone())).collect();
        if lost.is_empty() {
            return Ok(());
        }

        let keys: Vec<&str> = lost.iter().map(|(key, _)| key.as_str()).collect();
        let detail = format!("azfix writes these back with a second update:\n  {}", keys.join("\n  "));
        self.warn("Azure reset settings that the update did not name", detail);
        map.extend(lost);
        let mut body = json!({});
        lens::put(&mut body, path, map.into());
        self.persist_request(&self.patch_of(&body)).await
    }
}
