//! A child of which the resource can have only one, and which someone else may have put there: the DNS zone group.

use std::sync::{Mutex, PoisonError};

use serde_json::json;

use super::failure::{Failure, Fallible};
use super::job::Job;
use super::recover::Undo;
use crate::arm::{Completion, ProvisioningState, Request};
use crate::mapping::{self, Edit, Live, Reading, Scope};
use crate::schema::{Field, SubResource, lens};
use crate::value::{Json, Value};

impl Job<'_> {
    /// Adds, changes, renames or removes the child. The resource itself is not written.
    pub async fn write_slot(&self, edit: &Edit<'_>, sub_resource: &SubResource) -> Fallible {
        let Some(&field) = edit.changed(Some(sub_resource.name)).first() else { return Ok(()) };
        let [old, new] = [&edit.prior, &edit.planned].map(|side| side[field.name][0]["name"].as_str());
        let (ours, others) = self.occupants(sub_resource, old).await?;

        let Some(new) = new else {
            self.delete_child(sub_resource, old.unwrap_or_default()).await?;
            self.record(&[field]);
            return Ok(());
        };
        if let Some(other) = others.first() {
            return self.accept_if_identical(edit, sub_resource, field, other);
        }

        let is_rename = ours.as_ref().is_some_and(|child| !is_named(child, new));
        if let Some(child) = ours.as_ref().filter(|_| is_rename) {
            self.clear_slot(sub_resource, child, Some(new)).await?;
        }

        self.claim(field, old.is_none_or(|old| !old.eq_ignore_ascii_case(new)));
        let get = Request::get(self.child_path(sub_resource, new), sub_resource.api_version);
        let known = Mutex::new(Some(ours.filter(|_| !is_rename)));
        let attempt = || async {
            // Only the first attempt can start from the list that was read above.
            let known = known.lock().unwrap_or_else(PoisonError::into_inner).take();
            let current = if let Some(known) = known { known } else { self.arm.settled(&get).await? };
            let live = Live::new(self.id.clone(), Json::Null);
            let body = mapping::singleton_child_body(edit, &live, field, &current.iter().cloned().collect());
            if current
                .as_ref()
                .is_some_and(|child| *child == body && ProvisioningState::of(child) == ProvisioningState::Settled)
            {
                return Ok(Completion::Succeeded);
            }
            let etag = current.as_ref().and_then(|child| child["etag"].as_str());
            Ok(self
                .arm
                .write(&Request::put(self.child_path(sub_resource, new), sub_resource.api_version, body).if_match(etag))
                .await?)
        };
        let written = async { self.await_end(&get, self.retry_write(attempt).await?).await };
        if let Err(failure) = written.await {
            // A policy may have got there first.
            let (_, others) = self.occupants(sub_resource, Some(new)).await.unwrap_or_default();
            return Err(others.first().map_or(failure, |other| occupied(sub_resource, field, other)));
        }
        self.progress().undo = None;
        self.record(&[field]);
        self.progress().claimed = None;
        Ok(())
    }

    /// Deletes `child`, to be put back in place of its `successor` if the job then fails.
    pub async fn clear_slot(&self, sub_resource: &SubResource, child: &Json, successor: Option<&str>) -> Fallible {
        let name = lens::text(child, "name");
        let make_room =
            successor.map(|name| Request::delete(self.child_path(sub_resource, name), sub_resource.api_version));
        let restore = Request::put(
            self.child_path(sub_resource, name),
            sub_resource.api_version,
            json!({"properties": child["properties"]}),
        );
        let requests = make_room.into_iter().chain([restore]).collect();
        self.progress().undo = Some(Undo { what: format!("the {} {name:?}", sub_resource.name), requests });
        self.delete_child(sub_resource, name).await
    }

    async fn delete_child(&self, sub_resource: &SubResource, name: &str) -> Fallible {
        self.delete_object(Request::delete(self.child_path(sub_resource, name), sub_resource.api_version)).await
    }

    /// The child called `name`, and any others.
    pub async fn occupants(
        &self,
        sub_resource: &SubResource,
        name: Option<&str>,
    ) -> Fallible<(Option<Json>, Vec<Json>)> {
        let (mut ours, others): (Vec<Json>, _) = self
            .children(sub_resource)
            .await?
            .into_iter()
            .partition(|child| name.is_some_and(|name| is_named(child, name)));
        Ok((ours.pop(), others))
    }

    /// Someone else's child may be declared just as it is. It is not written, and removing the block lets it go.
    fn accept_if_identical(
        &self,
        edit: &Edit<'_>,
        sub_resource: &SubResource,
        field: &Field,
        other: &Json,
    ) -> Fallible {
        let mut live = Live::new(self.id.clone(), Json::Null);
        live.sub_resources.insert(sub_resource.name, Reading::Found(json!([other])));
        let found = mapping::read(std::slice::from_ref(field), &live, &Value::Null, Scope::Everything);
        if field.semantically_equal(&found[field.name], &edit.planned[field.name]) {
            self.progress().private.applied.remove(field.name);
            Ok(())
        } else {
            Err(occupied(sub_resource, field, other))
        }
    }

    /// From here on the child is ours, even if its write fails halfway.
    fn claim(&self, field: &Field, is_new: bool) {
        let mut progress = self.progress();
        progress.private.applied.insert(field.name.to_owned());
        progress.claimed = is_new.then_some(field.name);
    }

    fn child_path(&self, sub_resource: &SubResource, name: &str) -> String {
        format!("{}/{name}", self.path_of(sub_resource))
    }
}

fn is_named(child: &Json, name: &str) -> bool {
    lens::text(child, "name").eq_ignore_ascii_case(name)
}

fn occupied(sub_resource: &SubResource, field: &Field, other: &Json) -> Failure {
    Failure::Message(format!(
        "`{}` {}",
        field.name,
        SubResource::occupied(sub_resource.name, lens::text(other, "name"))
    ))
}
