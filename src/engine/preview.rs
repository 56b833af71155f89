//! The writes that an apply's steps will send, in words, for `explain`. A line names members, and never their values.
//!
//! Each write is one line, such as `PATCH {id} with tags`. What may follow it is on further lines that begin with "If".

use super::steps::{self, Step};
use super::{Extensions, PrivateState, tags};
use crate::explain::ID;
use crate::mapping::{self, Edit};
use crate::schema::{Access, Resource, TagRoute, Update};
use crate::value::Value;

/// Ends a line whose write is as a rule not needed, or may have been made by an earlier apply.
const UNLESS_DONE: &str = "\nIf Azure shows that already, this is not sent.";

/// `values` are the prior value, the planned one and the configuration.
pub(crate) fn of(resource: &Resource, values: [&Value; 3], private: &PrivateState, with: &Extensions) -> Vec<String> {
    let (mut edit, steps) = steps::of(resource, values, private);
    let (mut lines, mut may_be_done) = (Vec::new(), !private.pending.is_empty());
    let writes_a_part = steps.iter().any(|step| matches!(step, Step::Block(_) | Step::Tags));
    let may_heal = writes_a_part && !edit.is_create() && !edit.changes_object();
    for step in &steps {
        let usual = match step {
            Step::Create => vec![format!("PUT {ID} with {}", mapping::created_members(&edit, values[2]).join(", "))],
            Step::Rebase => vec!["Read what an earlier apply has left, and write again what differs".into()],
            Step::Block(child) | Step::Reset(child) => match child.access {
                Access::Setting(how) => {
                    vec![update(&edit, Some(child.name), how, &format!("{ID}/{}", child.path))]
                }
                _ => Vec::new(),
            },
            Step::Object => vec![update_of_object(&edit)],
            Step::Tags if edit.changes_object() => {
                vec![format!("If Azure does not show the tags by then: {}", tag_edit(resource.tag_routes))]
            }
            Step::Tags => vec![tag_edit(resource.tag_routes)],
            Step::Task(name) => vec![(with.task)(name).describe(values[0].is_null()).to_owned()],
            Step::Confirm if may_heal => {
                let method = if matches!(resource.update, Update::Patch { .. }) { "PATCH" } else { "PUT" };
                vec![format!("If Azure shows it as Failed: {method} {ID} with no further change, which may heal it")]
            }
            // The loop adds the last two when it meets a `Failed` object.
            Step::Confirm | Step::Rewrite(_) | Step::Heal => Vec::new(),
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

/// The write of the object itself.
pub(crate) fn update_of_object(edit: &Edit) -> String {
    update(edit, None, edit.resource.update, ID)
}

fn update(edit: &Edit, sub_resource: Option<&str>, how: Update, path: &str) -> String {
    let members = |together| mapping::changed_members(edit, sub_resource, together).join(", ");
    match how {
        Update::Patch { together } => format!("PATCH {path} with {}", members(together)),
        Update::Put { .. } => format!("PUT {path} as Azure has it, changing {}", members(&[])),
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
