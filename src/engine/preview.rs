//! The writes that an apply's steps will send, in words, for `explain`. A line names members, and never their values.
//!
//! Each write is one line, such as `PATCH {id} with tags`. What may follow it is on further lines that begin with "If".

use serde_json::json;

use super::steps::{self, Step};
use super::{Extensions, PrivateState, tags};
use crate::arm;
use crate::explain::ID;
use crate::mapping::Edit;
use crate::schema::{Access, Field, Resource, TagRoute, Update, lens};
use crate::value::{Json, Value};

/// Ends a line whose write is as a rule not needed, or may have been made by an earlier apply.
const UNLESS_DONE: &str = "\nIf Azure shows that already, this is not sent.";

/// `values` are the prior value, the planned one and the configuration.
pub(crate) fn of(resource: &Resource, values: [&Value; 3], private: &PrivateState, with: &Extensions) -> Vec<String> {
    let (mut edit, steps) = steps::of(resource, values, private);
    let (mut lines, mut may_be_done) = (Vec::<String>::new(), !private.pending.is_empty());
    for step in &steps {
        let usual = match step {
            Step::Create => vec![create(&edit, values[2])],
            Step::Rebase => vec!["Read what an earlier apply has left, and write again what differs".into()],
            Step::Block(child) | Step::Reset(child) => match child.access {
                Access::Setting(how) => {
                    vec![update(how, &format!("{ID}/{}", child.place.path()), members(&edit, step))]
                }
                _ => Vec::new(),
            },
            Step::Object | Step::Rewrite(_) | Step::Heal => vec![update_of_object(&edit)],
            Step::Tags if edit.changes_object() => {
                vec![format!("If Azure does not show the tags by then: {}", tag_edit(resource.tag_routes))]
            }
            Step::Tags => vec![tag_edit(resource.tag_routes)],
            Step::Task(name) => vec![(with.task)(name).describe(values[0].is_null()).to_owned()],
            Step::Confirm => Vec::new(),
            Step::Then(next) => {
                (edit, may_be_done) = (Edit::clone(next), true);
                continue;
            }
            Step::Delete => vec![format!("DELETE {ID}")],
        };
        let is_optional = matches!(step, Step::Reset(_)) || (may_be_done && !step.fields(&edit).is_empty());
        let own = with.lifecycle(resource).preview(step, &edit, usual);
        lines.extend(own.into_iter().map(|line| if is_optional { line + UNLESS_DONE } else { line }));
    }
    lines
}

fn create(edit: &Edit, config: &Value) -> String {
    let is_sent = |field: &&Field| {
        let planned = &edit.planned[field.name];
        let has_value = config[field.name].is_unknown() || !(planned.is_unknown() || field.is_unset(planned));
        field.sub_resource.is_none() && !field.is_computed() && has_value
    };
    let mut body = edit.resource.fixed_body.clone();
    mark(&mut body, edit, edit.resource.fields.iter().filter(is_sent));
    if ["tags", "tags_all"].iter().any(|name| !edit.planned.get(name).is_empty()) {
        lens::put(&mut body, "tags", Json::Null);
    }
    format!("PUT {ID} with {}", arm::members(&body).join(", "))
}

/// The write of the object itself, which takes the tags along.
pub(crate) fn update_of_object(edit: &Edit) -> String {
    let mut body = members(edit, &Step::Object);
    if edit.changes_tags() {
        lens::put(&mut body, "tags", Json::Null);
    }
    update(edit.resource.update, ID, body)
}

fn update(how: Update, path: &str, body: Json) -> String {
    let mut names = arm::members(&body);
    let Update::Patch(patch) = how else { return format!("PUT {path} as Azure has it, changing {}", names.join(", ")) };
    let together: Vec<&str> = patch.together.iter().filter_map(|path| path.rsplit('/').next()).collect();
    if together.iter().any(|name| names.contains(name)) {
        names.retain(|name| !together.contains(name));
        names.extend(together);
    }
    format!("PATCH {path} with {}", names.join(", "))
}

/// A body that has the members which the step changes.
fn members(edit: &Edit, step: &Step) -> Json {
    let mut body = json!({});
    mark(&mut body, edit, step.fields(edit).into_iter());
    body
}

/// Gives `body` the members that these fields lie in. A lens may do nothing with a value that is not known yet.
fn mark<'f>(body: &mut Json, edit: &Edit, fields: impl Iterator<Item = &'f Field>) {
    for (lens, field) in fields.filter_map(|field| Some((field.lens.as_ref()?, field))) {
        lens.set(body, Json::Null);
        lens.set(body, edit.planned[field.name].without_unknowns().to_json());
    }
}

/// A tag edit by these routes.
pub(crate) fn tag_edit(routes: &[TagRoute]) -> String {
    let describe = |route: &TagRoute| match route {
        TagRoute::TagsApi => format!("PATCH {ID}/{} with operation, tags", tags::TAGS_API),
        TagRoute::Patch => format!("PATCH {ID} with tags"),
        TagRoute::Put => format!("PUT {ID} as Azure has it, changing tags"),
    };
    routes.iter().map(describe).collect::<Vec<_>>().join("\nIf Azure does not take the tags: ")
}
