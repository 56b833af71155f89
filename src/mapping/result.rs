//! The result of an apply: the plan with its unknowns filled in, and the check that Azure stored what was written.

use super::Edit;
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
#[derive(Debug, PartialEq, Eq)]
pub struct Unstored {
    pub path: Path,
    /// What was wanted and what is there, or nothing if that could show a secret.
    pub values: Option<(Value, Value)>,
}

/// The arguments that the edit changes and that `actual` does not show. Any other difference is drift, and is left
/// for the next refresh.
pub fn unstored(edit: &Edit, actual: &Value) -> Vec<Unstored> {
    let fields = &edit.resource.fields;
    let written: Vec<Path> =
        edit.change().differences().into_iter().filter(is_written).map(|found| found.path).collect();

    let wanted = resolve(fields, &edit.planned, actual);
    let mut mismatches = Change { fields, prior: actual, planned: &wanted }.differences();
    // What the new tier lacks is gone, whatever was written to it last.
    mismatches.retain(|found| !found.is_in_new_block() && !Requirement::fails(found.field.requirement, &wanted));
    let is_innermost = |mismatch: &&Difference| !mismatches.iter().any(|other| other.path.is_below(&mismatch.path));
    (mismatches.iter().filter(is_innermost))
        .filter(|mismatch| written.contains(&mismatch.path))
        .map(|mismatch| Unstored {
            path: mismatch.path.clone(),
            values: (!mismatch.field.holds_secret()).then(|| (mismatch.planned().clone(), mismatch.prior().clone())),
        })
        .collect()
}

fn is_written(difference: &Difference) -> bool {
    let field = difference.field;
    let is_up_to_azure = match field.role {
        Role::CreateOnly => true,
        Role::Optional(Omitted::Assigned) => field.is_unset(difference.planned()),
        _ => false,
    };
    field.lens.is_some() && !field.deprecated && !is_up_to_azure
}
