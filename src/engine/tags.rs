//! A tag edit sends tags, and nothing else while any route will take them so.

use serde_json::json;

use super::confirm::REREADS;
use super::failure::{Failure, Fallible};
use super::job::Job;
use crate::arm::{Backoff, Cause, Class, Error, Request};
use crate::mapping::Edit;
use crate::mapping::tags::{self, TagEdit};
use crate::schema::tags::Tags;
use crate::schema::{TagRoute, lens};
use crate::value::Json;

const TAGS_API_VERSION: &str = "2021-04-01";

impl Job<'_> {
    /// Tries the resource's tag routes in order, until a GET shows that one has worked.
    pub async fn write_tags(&self, edit: &Edit<'_>) -> Fallible {
        let tag_edit = TagEdit::new(edit, &self.engine.settings.tags);
        let Some((&last, earlier)) = self.resource.tag_routes.split_last().filter(|_| !tag_edit.is_empty()) else {
            return Ok(());
        };

        let mut refusals = String::new();
        for &route in earlier {
            refusals += &match self.retry_write(|| self.attempt_tags(route, &tag_edit)).await {
                Ok(()) => match self.tags_once_stored(&tag_edit).await? {
                    live if tag_edit.applied_to(&live) == live => return Ok(()),
                    live if tag_edit.set.not_in(&live).is_empty() => return self.remove_again(route, &tag_edit).await,
                    _ => format!("{}: Azure accepted the tags and did not store them.\n\n", name(route)),
                },
                Err(Failure::Azure(error)) if rules_out_this_route_only(&error) => {
                    format!("{}: {error}\n\n", name(route))
                }
                Err(failure) => return Err(failure),
            };
        }
        self.retry_write(|| self.attempt_tags(last, &tag_edit)).await.map_err(|failure| match failure {
            Failure::Azure(_) if !earlier.is_empty() => Failure::Message(format!(
                "No route took the tags, and nothing was changed.\n\n{refusals}{}: {failure}",
                name(last)
            )),
            other => other,
        })
    }

    async fn attempt_tags(&self, route: TagRoute, tag_edit: &TagEdit) -> Fallible {
        let body = self.get_at_rest().await?;
        let live = tags::of(&body);
        let wanted = tag_edit.applied_to(&live);
        if wanted != live {
            self.arm.write(&self.tag_request(route, &body, &live, &wanted)).await?;
        }
        Ok(())
    }

    fn tag_request(&self, route: TagRoute, body: &Json, live: &Tags, wanted: &Tags) -> Request {
        let api_version = self.resource.api_version;
        match route {
            TagRoute::TagsApi => {
                let path = format!("{}/providers/Microsoft.Resources/tags/default", self.id);
                let (operation, tags) = match live.iter().all(|(name, _)| wanted.has(name)) {
                    true => ("Merge", wanted.not_in(live)),
                    false if wanted.is_empty() => return Request::delete(path, TAGS_API_VERSION),
                    false => ("Replace", wanted.clone()),
                };
                Request::patch(
                    path,
                    TAGS_API_VERSION,
                    json!({"operation": operation, "properties": {"tags": tags.to_json()}}),
                )
            }
            TagRoute::Patch => self.patch_of(json!({"tags": wanted.to_json()}), body),
            TagRoute::Put => {
                let mut echo = body.clone();
                lens::put(&mut echo, "tags", wanted.to_json());
                Request::put(&self.id, api_version, echo).if_match(body["etag"].as_str())
            }
        }
    }

    /// The live tags, after giving the edit a moment to show in them.
    async fn tags_once_stored(&self, tag_edit: &TagEdit) -> Fallible<Tags> {
        let mut backoff = Backoff::retrying();
        loop {
            let live = tags::of(&self.get_at_rest().await?);
            if tag_edit.applied_to(&live) == live || backoff.waits() == REREADS {
                return Ok(live);
            }
            self.arm.pause(&mut backoff, None, "Azure does not show the new tags yet.").await;
        }
    }

    /// A removed tag is still there. Either the route ignored the removal or a policy put the tag back, so a PATCH is
    /// worth a try, and neither a PUT nor an error is. The closing GET warns if the tag stays.
    async fn remove_again(&self, tried: TagRoute, tag_edit: &TagEdit) -> Fallible {
        if tried != TagRoute::Patch
            && let Err(failure) = self.retry_write(|| self.attempt_tags(TagRoute::Patch, tag_edit)).await
        {
            log::warn!("A second try at removing tags failed. {failure}");
        }
        Ok(())
    }
}

/// A lock or a policy stops every route, and a transient error has been retried already.
fn rules_out_this_route_only(error: &Error) -> bool {
    error.class() == Class::Final && matches!(error.cause, Cause::Status(400..=499 | 501) | Cause::Operation)
}

fn name(route: TagRoute) -> &'static str {
    match route {
        TagRoute::TagsApi => "The Tags API",
        TagRoute::Patch => "A PATCH of the tags",
        TagRoute::Put => "A PUT of the unchanged resource",
    }
}
