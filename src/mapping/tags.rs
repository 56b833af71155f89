//! Reading and writing tags.

use super::Edit;
use crate::schema::lens;
use crate::schema::tags::{Policy, Tags};
use crate::value::{Json, Value};

/// What an edit does to the tags. It touches only what the plan showed, so ignored tags survive, and so does a tag
/// that someone has added since the plan.
pub struct TagEdit {
    pub set: Tags,
    pub removed: Tags,
}

impl TagEdit {
    pub fn new(edit: &Edit, policy: &Policy) -> Self {
        if !edit.resource.has_tags() {
            let set = if edit.prior["id"].is_null() { Tags::from(&policy.defaults) } else { Tags::default() };
            return Self { set, removed: Tags::default() };
        }
        let before = Tags::from(&edit.prior["tags"]).with(&Tags::from(&edit.prior["tags_all"]));
        let own = Tags::from(&edit.planned["tags"]).filter(|name, _| policy.ignores(name));
        // Ignored defaults are given to a new resource, and from then on are no longer ours.
        let start = if edit.prior["id"].is_null() { Tags::from(&policy.defaults) } else { Tags::default() };
        let after = start.with(&own).with(&Tags::from(&edit.planned["tags_all"]));
        Self { set: after.not_in(&before), removed: before.filter(|name, _| !after.has(name) && !policy.ignores(name)) }
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.removed.is_empty()
    }

    /// The tags that `live` should become.
    pub fn applied_to(&self, live: &Tags) -> Tags {
        live.filter(|name, _| !self.removed.has(name)).with(&self.set.spelled_like(live))
    }
}

/// The tags in a resource's JSON.
pub fn of(body: &Json) -> Tags {
    Tags::from(&body["tags"])
}

pub(super) fn overlay(edit: &Edit, policy: &Policy, body: &mut Json) {
    let tags = TagEdit::new(edit, policy);
    if !tags.is_empty() {
        lens::put(body, "tags", tags.applied_to(&of(body)).to_json());
    }
}

/// Sets `tags_all` to what Azure has, and `tags` to the sub-resource of it that does not come from `default_tags`.
pub(super) fn read(policy: &Policy, body: &Json, prior: &Value, state: &mut Value) {
    let (own, all) = (Tags::from(&prior["tags"]), Tags::from(&prior["tags_all"]));
    let defaults = Tags::from(&policy.defaults);
    let live = of(body).filter(|name, _| !policy.ignores(name)).spelled_like(&all.with(&own));

    let is_own = |name: &str, value: &str| own.has(name) || !(all.has(name) || defaults.get(name) == Some(value));
    let now_own = live.filter(is_own).with(&own.filter(|name, _| policy.ignores(name)));
    state.set(
        "tags",
        if now_own == own && !prior["tags"].is_null() { prior["tags"].clone() } else { now_own.to_value() },
    );
    state.set("tags_all", live.spelled_like(&all).to_value());
}
