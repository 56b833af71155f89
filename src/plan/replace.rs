//! Which changes need a new resource.

use crate::schema::{Change, Difference, Field, Replace, Role};
use crate::value::{Diagnostic, Diagnostics, Path};

/// The arguments that force a replacement. Warns if they do so only because they are unknown.
pub fn paths(change: &Change, diagnostics: &mut Diagnostics) -> Vec<Path> {
    let causes: Vec<Difference> = change.differences().into_iter().filter(|cause| replaces(cause, change)).collect();
    if causes.iter().all(|cause| cause.planned().has_unknown()) {
        diagnostics.extend(causes.iter().map(|cause| unknown_cause(&cause.path)));
    }
    causes.into_iter().map(|cause| cause.path).collect()
}

fn replaces(difference: &Difference, resource: &Change) -> bool {
    match difference.field.replace {
        _ if difference.is_in_new_block() => false,
        Replace::Always => true,
        Replace::When(condition) => condition(&difference.here, resource),
        // A required block that is `dynamic` over an unknown value hides members that may turn out changed.
        Replace::Never => difference.planned().is_unknown() && has_fixed_member(difference.field),
    }
}

fn has_fixed_member(field: &Field) -> bool {
    let mut members = field.nested().into_iter().flat_map(|nested| &nested.fields);
    matches!(field.role, Role::Required) && members.any(|member| matches!(member.replace, Replace::Always))
}

fn unknown_cause(path: &Path) -> Diagnostic {
    let detail = format!(
        "`{path}` is not known until apply, and Azure cannot change it in place, so the plan has to assume a new \
         resource. It will be replaced even if the value turns out the same.\n\nIf you expect the same value, first \
         apply what it depends on with -target and plan again, or remove the `depends_on` that defers the data source \
         it comes from."
    );
    Diagnostic::warning(format!("Replacement planned only because {path} is unknown"), detail).at(path.clone())
}
