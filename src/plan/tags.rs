//! Planning `tags` and `tags_all`.

use crate::schema::Resource;
use crate::schema::tags::{LIMIT, Policy, Tags};
use crate::value::{Diagnostic, Diagnostics, Value};

pub(super) fn plan(
    resource: &Resource,
    policy: &Policy,
    prior: &Value,
    config: &Value,
    planned: &mut Value,
    diagnostics: &mut Diagnostics,
) {
    let own = &config["tags"];
    let merged = policy.merged(own);
    validate(resource, &merged, diagnostics);

    if own.has_unknown() || policy.defaults.has_unknown() || policy.ignored_unknown {
        planned.set("tags_all", Value::Unknown);
        return;
    }
    let managed = |tags: &Tags| tags.filter(|name, _| !policy.ignores(name));
    let before = Tags::from(&prior["tags_all"]);
    // Only a mere respelling keeps the prior value. A plan that saw a tag as unknown has promised the configured names.
    if !prior["tags"].is_null() && Tags::from(own) == Tags::from(&prior["tags"]) {
        planned.set("tags", prior["tags"].clone());
    }
    if prior["tags"].is_null() || managed(&merged) != managed(&before) {
        planned.set("tags_all", managed(&merged).spelled_like(&before).to_value());
    }
    if !prior.is_null() {
        let (own, had) = (Tags::from(own), Tags::from(&prior["tags"]));
        let set = managed(&merged).not_in(&before).filter(|name, _| !own.has(name));
        let removed = managed(&before).filter(|name, _| !merged.has(name) && !had.has(name));
        diagnostics.extend(default_changes(prior, [("sets", set), ("removes", removed)]));
    }
}

/// Only `tags_all` shows a change of the default tags, and Terraform hides its value.
fn default_changes(prior: &Value, changes: [(&str, Tags); 2]) -> Option<Diagnostic> {
    let changes = changes.iter().filter(|(_, tags)| !tags.is_empty());
    let changes: Vec<String> = changes.map(|(verb, tags)| format!("{verb} {}", tags.names())).collect();
    let summary = format!("`default_tags` {}", changes.join(" and "));
    (!changes.is_empty()).then(|| Diagnostic::warning(summary, prior["id"].text()))
}

/// Checks what can be judged only with the provider's `default_tags` at hand.
fn validate(resource: &Resource, merged: &Tags, diagnostics: &mut Diagnostics) {
    let count = merged.iter().count();
    if count > LIMIT {
        let problem = format!("and the provider's `default_tags` make {count} tags, and Azure takes at most {LIMIT}.");
        diagnostics.error("tags", problem + " Remove some.");
    }
    let Some(check) = &resource.tag_names else { return };
    for (name, _) in merged.iter().filter(|(name, _)| !check.passes(&(*name).into())) {
        let detail = format!(
            "A {} silently drops a tag unless its name is {}. azfix does not send this one, and leaves it out of \
             `tags_all`. To have it in Azure, rename it in `tags` or in the provider's `default_tags`.",
            resource.noun, check.expects
        );
        diagnostics.push(Diagnostic::warning(format!("The tag {name:?} is not sent"), detail).at("tags"));
    }
}
