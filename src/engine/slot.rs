//! A child of which the resource can have only one, and which someone else may have put there: the DNS zone group.

use std::sync::{Mutex, PoisonError};

use serde_json::json;

use super::failure::{Failure, Fallible};
use super::job::Job;
use super::recover::Undo;
use crate::arm::{Ending, Provisioning, Request};
use crate::mapping::{self, Edit, Live, Reading, Scope};
use crate::schema::{Field, Part, lens};
use crate::value::{Json, Value};

impl Job<'_> {
    /// Adds, changes, renames or removes the child. The resource itself is not written.
    pub async fn write_slot(&self, edit: &Edit<'_>, part: &Part) -> Fallible {
        let Some(&field) = edit.changed(Some(part.name)).first() else { return Ok(()) };
        let [old, new] = [&edit.had, &edit.wanted].map(|side| side[field.name][0]["name"].as_str());
        let (ours, others) = self.occupants(part, old).await?;

        let Some(new) = new else {
            self.delete_child(part, old.unwrap_or_default()).await?;
            self.record(&[field]);
            return Ok(());
        };
        if let Some(other) = others.first() {
            return self.accept_if_identical(edit, part, field, other);
        }

        let is_rename = ours.as_ref().is_some_and(|child| !is_named(child, new));
        if let Some(child) = ours.as_ref().filter(|_| is_rename) {
            self.clear_slot(part, child, Some(new)).await?;
        }

        self.claim(field, old.is_none_or(|old| !old.eq_ignore_ascii_case(new)));
        let get = Request::get(self.child_path(part, new), part.api_version);
        let known = Mutex::new(Some(ours.filter(|_| !is_rename)));
        let attempt = || async {
            // Only the first attempt can start from the list that was read above.
            let known = known.lock().unwrap_or_else(PoisonError::into_inner).take();
            let current = if let Some(known) = known { known } else { self.arm.settled(&get).await? };
            let live = Live::new(self.id.clone(), Json::Null);
            let body = mapping::slot_body(edit, &live, field, &current.iter().cloned().collect());
            if current.as_ref().is_some_and(|child| *child == body && Provisioning::of(child) == Provisioning::Settled)
            {
                return Ok(Ending::Succeeded);
            }
            let etag = current.as_ref().and_then(|child| child["etag"].as_str());
            Ok(self.arm.write(&Request::put(self.child_path(part, new), part.api_version, body).if_match(etag)).await?)
        };
        let written = async { self.await_end(&get, self.persist(attempt).await?).await };
        if let Err(failure) = written.await {
            // A policy may have got there first.
            let (_, others) = self.occupants(part, Some(new)).await.unwrap_or_default();
            return Err(others.first().map_or(failure, |other| occupied(part, field, other)));
        }
        self.progress().undo = None;
        self.record(&[field]);
        self.progress().claimed = None;
        Ok(())
    }

    /// Deletes `child`, to be put back in place of its `successor` if the job then fails.
    pub async fn clear_slot(&self, part: &Part, child: &Json, successor: Option<&str>) -> Fallible {
        let name = lens::text(child, "name");
        let make_room = successor.map(|name| Request::delete(self.child_path(part, name), part.api_version));
        let restore =
            Request::put(self.child_path(part, name), part.api_version, json!({"properties": child["properties"]}));
        let requests = make_room.into_iter().chain([restore]).collect();
        self.progress().undo = Some(Undo { what: format!("the {} {name:?}", part.name), requests });
        self.delete_child(part, name).await
    }

    async fn delete_child(&self, part: &Part, name: &str) -> Fallible {
        self.delete_object(Request::delete(self.child_path(part, name), part.api_version)).await
    }

    /// The child called `name`, and any others.
    pub async fn occupants(&self, part: &Part, name: Option<&str>) -> Fallible<(Option<Json>, Vec<Json>)> {
        let (mut ours, others): (Vec<Json>, _) =
            self.children(part).await?.into_iter().partition(|child| name.is_some_and(|name| is_named(child, name)));
        Ok((ours.pop(), others))
    }

    /// Someone else's child may be declared just as it is. It is not written, and removing the block lets it go.
    fn accept_if_identical(&self, edit: &Edit<'_>, part: &Part, field: &Field, other: &Json) -> Fallible {
        let mut live = Live::new(self.id.clone(), Json::Null);
        live.parts.insert(part.name, Reading::Found(json!([other])));
        let found = mapping::read(std::slice::from_ref(field), &live, &Value::Null, Scope::Everything);
        if field.same(&found[field.name], &edit.wanted[field.name]) {
            self.progress().memory.applied.remove(field.name);
            Ok(())
        } else {
            Err(occupied(part, field, other))
        }
    }

    /// From here on the child is ours, even if its write fails halfway.
    fn claim(&self, field: &Field, is_new: bool) {
        let mut progress = self.progress();
        progress.memory.applied.insert(field.name.to_owned());
        progress.claimed = is_new.then_some(field.name);
    }

    fn child_path(&self, part: &Part, name: &str) -> String {
        format!("{}/{name}", self.path_of(part))
    }
}

fn is_named(child: &Json, name: &str) -> bool {
    lens::text(child, "name").eq_ignore_ascii_case(name)
}

fn occupied(part: &Part, field: &Field, other: &Json) -> Failure {
    Failure::Said(format!("`{}` {}", field.name, Part::occupied(part.name, lens::text(other, "name"))))
}
