//! Reading and writing tags.

use std::collections::BTreeSet;

use super::{Edit, Unstored};
use crate::schema::lens;
use crate::schema::tags::{Policy, Tags};
use crate::value::{Json, Value};

/// What an edit does to the tags. It touches only what the plan showed, so ignored tags survive, and so does a tag
/// that someone has added since the plan.
#[derive(Default)]
pub struct TagEdit {
    pub set: Tags,
    pub removed: Tags,
}

impl TagEdit {
    pub fn new(edit: &Edit, policy: &Policy) -> Self {
        if !edit.resource.has_tags() {
            return Self::default();
        }
        let policy = policy.for_resource(edit.resource);
        let before = Tags::from(&edit.prior["tags"]).with(&Tags::from(&edit.prior["tags_all"]));
        let own = Tags::from(&edit.planned["tags"]).filter(|name, _| policy.ignores(name));
        // Ignored defaults are given to a new resource, and from then on are no longer ours.
        let start = if edit.is_create() { Tags::from(&policy.defaults) } else { Tags::default() };
        let after = start.with(&own).with(&Tags::from(&edit.planned["tags_all"]));
        let set = after.not_in(&before).filter(|name, _| !policy.drops(name));
        Self { set, removed: before.filter(|name, _| !after.has(name) && !policy.ignores(name)) }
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

/// The tags that the edit sets and that `body` does not show. An ignored tag is someone else's to change.
pub fn unstored(edit: &Edit, policy: &Policy, body: &Json) -> Option<Unstored> {
    let live = of(body);
    let missing = TagEdit::new(edit, policy).set.not_in(&live).filter(|name, _| !policy.ignores(name));
    let problem = format!("is not as configured for {}", missing.names());
    (!missing.is_empty()).then(|| Unstored { path: "tags".into(), field: "tags", is_weaker: false, problem })
}

pub(super) fn overlay(edit: &Edit, policy: &Policy, body: &mut Json) {
    let tags = TagEdit::new(edit, policy);
    if !tags.is_empty() {
        lens::put(body, "tags", tags.applied_to(&of(body)).to_json());
    }
}

/// Sets `tags_all` to what Azure has, and `tags` to the part of it that does not come from `default_tags`.
pub(super) fn read(policy: &Policy, body: &Json, prior: &Value, state: &mut Value) {
    let (own, all) = (Tags::from(&prior["tags"]), Tags::from(&prior["tags_all"]));
    let defaults = Tags::from(&policy.defaults);
    let live = of(body).filter(|name, _| !policy.ignores(name)).spelled_like(&all.with(&own));

    let is_default = |name: &str, value: &str| match defaults.get(name) {
        Some(default) => all.has(name) || default == value,
        None => all.has(name) && policy.defaults.is_unknown(),
    };
    let is_own = |name: &str, value: &str| own.has(name) || !is_default(name, value);
    let now_own = live.filter(is_own).with(&own.filter(|name, _| policy.ignores(name)));
    state.set(
        "tags",
        if now_own == own && !prior["tags"].is_null() { prior["tags"].clone() } else { now_own.to_value() },
    );
    state.set("tags_all", live.spelled_like(&all).to_value());
}

/// The names, in lower case, that both the resource's `tags` and the provider's `default_tags` have.
pub fn shared_names(policy: &Policy, state: &Value) -> BTreeSet<String> {
    let (own, defaults) = (Tags::from(&state["tags"]), Tags::from(&policy.defaults));
    own.iter().filter(|(name, _)| defaults.has(name)).map(|(name, _)| name.to_lowercase()).collect()
}

/// Takes out of `tags` each one that `default_tags` has gained, with the same value, since the names were `shared`.
///
/// Such a tag has most likely moved there, and `tags` then equals the configuration with no diff. A plan could hide the
/// difference instead, but not once another tag is unknown, and Terraform would then find its two plans inconsistent.
pub fn release_moved(policy: &Policy, shared: &BTreeSet<String>, state: &mut Value) {
    let (own, defaults) = (Tags::from(&state["tags"]), Tags::from(&policy.defaults));
    let stays = |name: &str, value: &str| {
        defaults.get(name) != Some(value) || shared.contains(&name.to_lowercase()) || policy.ignores(name)
    };
    let kept = own.filter(stays);
    if kept != own {
        state.set("tags", kept.to_value());
    }
}
