//! Which changes need a new resource.

use crate::schema::{Change, Difference, Field, Replace, Role};
use crate::value::{Diagnostic, Diagnostics, Path, Step, Value};

/// What to plan when the only causes of a replacement are values that are not known yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnUnknown {
    Replace,
    /// Terraform plans again during the apply, and stops if the update has become a replacement.
    Update,
}

/// The arguments that Azure cannot change as planned.
pub fn paths(change: &Change) -> Vec<Path> {
    let causes = change.differences().into_iter().filter(|cause| replaces(cause, change));
    causes.map(|cause| cause.path).collect()
}

/// The arguments that force a replacement. Warns if they are all merely unknown.
pub(super) fn decide(
    change: &Change,
    config: &Value,
    on_unknown: OnUnknown,
    diagnostics: &mut Diagnostics,
) -> Vec<Path> {
    let causes = paths(change);
    // The plan has further unknown values, which Azure assigns. Only those of the configuration can turn out the same.
    if !causes.iter().all(|path| configured(config, path).has_unknown()) {
        return causes;
    }
    match on_unknown {
        OnUnknown::Replace => {
            diagnostics.extend(causes.iter().map(assumed_changed));
            causes
        }
        OnUnknown::Update => {
            diagnostics.extend(causes.iter().map(assumed_unchanged));
            Vec::new()
        }
    }
}

fn configured<'a>(config: &'a Value, path: &Path) -> &'a Value {
    path.steps().iter().fold(config, |value, step| match *step {
        Step::Attribute(name) => &value[name],
        Step::Index(position) => &value[position],
    })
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

fn assumed_changed(path: &Path) -> Diagnostic {
    let detail = format!(
        "`{path}` is not known until apply, and Azure cannot change it in place, so the plan has to assume a new \
         resource. It will be replaced even if the value turns out the same.\n\nIf you expect the same value, first \
         apply what it depends on with -target and plan again, remove the `depends_on` that defers the data source \
         it comes from, or set `replace_on_unknown = false` (AZFIX_REPLACE_ON_UNKNOWN)."
    );
    Diagnostic::warning(format!("Replacement planned only because {path} is unknown"), detail).at(path.clone())
}

fn assumed_unchanged(path: &Path) -> Diagnostic {
    let detail = format!(
        "`{path}` is not known until apply, and Azure cannot change it in place. Without `replace_on_unknown = \
         true` (AZFIX_REPLACE_ON_UNKNOWN), the plan assumes that it stays the same.\n\nIf it does not, Terraform stops \
         before this resource with \"Provider produced inconsistent final plan\". That is no bug, and nothing of it is \
         destroyed. The next plan shows the replacement."
    );
    Diagnostic::warning(format!("{path} is unknown, and assumed to stay the same"), detail).at(path.clone())
}
