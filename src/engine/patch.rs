//! Sending a PATCH to a resource provider that may not treat a missing member as "leave it alone".

use serde_json::{Map, json};

use super::failure::Fallible;
use super::job::Job;
use crate::arm::{Completion, ProvisioningState, Request};
use crate::schema::{Patch, Update, lens};
use crate::value::Json;

impl Job<'_> {
    /// PATCHes the resource, whose JSON was `before`.
    pub async fn patch(&self, mut body: Json, before: &Json) -> Fallible<Completion> {
        match (self.arm.write(&self.patch_of(body.clone(), before)).await, self.how_to_patch().echo_on) {
            (Err(error), Some((code, path))) if error.has_code(code) => {
                log::info!("Retrying in 0s, with Azure's own value of {path}: {error}");
                lens::put(&mut body, path, lens::get(before, path).clone());
                Ok(self.arm.write(&self.patch_of(body, before)).await?)
            }
            (completion, _) => Ok(completion?),
        }
    }

    /// A PATCH of the resource as it was `before`. If it leaves out a guarded map, the job remembers what that held.
    pub fn patch_of(&self, body: Json, before: &Json) -> Request {
        if self.how_to_patch().guarded.is_some_and(|path| lens::get(&body, path).is_null()) {
            self.progress().unguarded.get_or_insert_with(|| before.clone());
        }
        Request::patch(&self.id, self.resource.api_version, body).if_match(before["etag"].as_str())
    }

    fn how_to_patch(&self) -> Patch {
        if let Update::Patch(how) = self.resource.update { how } else { Patch::default() }
    }

    /// Puts back each entry of the guarded map that a PATCH has changed without naming it.
    pub async fn restore_guarded(&self) -> Fallible {
        let Some((before, path)) = self.unguarded() else { return Ok(()) };
        let after = self.get_at_rest().await?;
        let lost = lost_entries(path, &before, &after);
        if !lost.is_empty() {
            let keys: Vec<&str> = lost.keys().map(String::as_str).collect();
            let detail = format!("azfix writes these back with a second update:\n  {}", keys.join("\n  "));
            self.warn("Azure reset settings that the update did not name", detail);
            let mut map = map_at(path, &after);
            map.extend(lost);
            let mut body = json!({});
            lens::put(&mut body, path, map.into());
            self.retry_request(&Request::patch(&self.id, self.resource.api_version, body)).await?;
        }
        self.progress().unguarded = None;
        Ok(())
    }

    /// For a job that ended before it had seen to the guarded map. No later plan would know what that held.
    pub fn guard_advice(&self, seen: Option<&Json>) -> Option<String> {
        let (before, path) = self.unguarded()?;
        let (verb, entries) = match seen.filter(|body| !ProvisioningState::of(body).is_in_progress()) {
            Some(after) => ("has", lost_entries(path, &before, after)),
            None => ("may have", map_at(path, &before)),
        };
        (!entries.is_empty()).then(|| {
            format!("\n\nAzure {verb} reset entries of `{path}`. Check them there. They were: {}", Json::from(entries))
        })
    }

    fn unguarded(&self) -> Option<(Json, &'static str)> {
        self.progress().unguarded.clone().zip(self.how_to_patch().guarded)
    }
}

fn map_at(path: &str, body: &Json) -> Map<String, Json> {
    lens::get(body, path).as_object().cloned().unwrap_or_default()
}

/// The entries of the map at `path` that are no longer as they were `before`, with their values then.
fn lost_entries(path: &str, before: &Json, after: &Json) -> Map<String, Json> {
    // Another tier has other keys.
    let is_same_tier = lens::get(before, "sku/name") == lens::get(after, "sku/name");
    let mut entries = map_at(path, before);
    entries.retain(|key, had| match lens::get(after, path).get(key) {
        Some(has) => !has.to_string().eq_ignore_ascii_case(&had.to_string()),
        None => is_same_tier,
    });
    entries
}
