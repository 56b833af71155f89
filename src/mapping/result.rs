//! The result of an apply: the plan with its unknowns filled in, and the check that Azure stored what was written.

use derive_more::Display;

use super::Edit;
use super::rebase::{Versions, rebase_in};
use crate::schema::{Change, Difference, Field, Omitted, Requirement, Role};
use crate::value::{Path, Value};

/// `planned`, with each unknown value taken from `actual`.
pub fn resolve(fields: &[Field], planned: &Value, actual: &Value) -> Value {
    let member = |field: &Field| {
        let (planned, actual) = (&planned[field.name], &actual[field.name]);
        match field.as_block() {
            _ if planned.is_unknown() => actual.without_unknowns(),
            Some(nested) => nested
                .paired(planned, actual)
                .map(|(planned, actual)| resolve(&nested.fields, planned, actual))
                .collect(),
            None => planned.without_unknowns(),
        }
    };
    Value::object(fields.iter().map(|field| (field.name, member(field))))
}

/// An argument that was written and that Azure does not have.
#[derive(Debug, PartialEq, Eq, Display)]
#[display("`{path}` {problem}")]
pub struct Unstored {
    pub path: Path,
    /// The top-level field that it lies in.
    pub field: &'static str,
    /// Whether what is there is less secure.
    pub is_weaker: bool,
    /// Continues a sentence that begins with the path.
    pub problem: String,
}

/// The arguments that were written and that `actual` does not show. A create writes them all. After an update, any
/// other difference is drift, and is left for the next refresh.
pub fn unstored(edit: &Edit, actual: &Value) -> Vec<Unstored> {
    if edit.is_create() {
        let planned = resolve(&edit.resource.fields, &edit.planned, actual);
        return edit.resource.fields.iter().flat_map(|field| mismatches(field, &planned, actual)).collect();
    }
    let written: Vec<Path> = edit.change().differences().into_iter().filter(is_written).map(|it| it.path).collect();
    let mut unstored = after_update(edit, actual, actual);
    unstored.retain(|it| written.contains(&it.path));
    unstored
}

/// What an update has left less secure than it sent it. A write of a block repeats the members that do not change, as
/// Azure had them `before`, and a policy may overrule those too.
pub fn weakened(edit: &Edit, before: &Value, actual: &Value) -> Vec<Unstored> {
    let mut weakened = after_update(edit, before, actual);
    weakened.retain(|it| it.is_weaker);
    weakened
}

/// Where `actual` differs from what the edit makes of `base`.
fn after_update(edit: &Edit, base: &Value, actual: &Value) -> Vec<Unstored> {
    let mut expected = resolve(&edit.resource.fields, &edit.planned, actual);
    let mut found = Vec::new();
    for field in edit.resource.fields.iter().filter(|field| !field.is_computed() && edit.change().alters(field)) {
        let [prior, planned, live] = [&edit.prior, &expected, base].map(|resource| &resource[field.name]);
        expected.set(field.name, rebase_in(edit, field, Versions { prior, planned, live }));
        found.extend(mismatches(field, &expected, actual));
    }
    found
}

/// The innermost places in a top-level field where two values of the resource differ.
fn mismatches(field: &Field, expected: &Value, actual: &Value) -> Vec<Unstored> {
    let mut all = Change { fields: std::slice::from_ref(field), prior: actual, planned: expected }.differences();
    // What the new tier lacks is gone, whatever was written to it last.
    all.retain(|it| !it.is_in_new_block() && !Requirement::fails(it.field.requirement, expected));
    let is_innermost = |it: &&Difference| !all.iter().any(|other| other.path.is_below(&it.path));
    let describe = |it: &Difference| Unstored {
        path: it.path.clone(),
        field: field.name,
        is_weaker: it.field.is_weaker.or(field.is_weaker).is_some_and(|test| test(it.planned(), it.prior())),
        problem: match it.field.is_quotable() {
            true => format!("should be {} and is {}", it.planned(), it.prior()),
            false => "is not as configured".to_owned(),
        },
    };
    all.iter().filter(is_innermost).filter(|it| is_written(it)).map(describe).collect()
}

fn is_written(difference: &Difference) -> bool {
    let field = difference.field;
    let is_up_to_azure = match field.role {
        Role::CreateOnly => true,
        Role::Optional(Omitted::Assigned | Omitted::DerivedFrom(_)) => field.is_unset(difference.planned()),
        _ => false,
    };
    field.lens.is_some() && !field.deprecated && !is_up_to_azure
}
