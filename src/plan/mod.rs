//! Planning: a pure function of a declaration, the prior state and the configuration.

mod arguments;
mod blocks;
mod replace;
mod tags;
mod unknowns;
mod validate;
mod widen;

use std::collections::BTreeSet;

pub use replace::{OnUnknown, paths as replace_paths};
pub use unknowns::mark_all as mark_all_unknown;
pub use validate::{validate, validate_resource};
pub use widen::is_widened;

use crate::schema::{Change, Resource, tags::Policy};
use crate::value::{Diagnostics, Path, Value};

pub struct Plan {
    pub planned: Value,
    /// The arguments whose change needs a new resource.
    pub replace: Vec<Path>,
    pub diagnostics: Diagnostics,
}

/// Plans a create (`prior` is null) or an update. `applied` names the blocks managed by choice that azfix has applied.
pub fn plan(
    resource: &Resource,
    prior: &Value,
    config: &Value,
    applied: &BTreeSet<String>,
    policy: &Policy,
    on_unknown: OnUnknown,
) -> Plan {
    let fields = resource.fields.as_slice();
    let mut diagnostics = Diagnostics::default();

    let mut planned = arguments::plan(fields, prior, config);
    if resource.has_tags() {
        tags::plan(resource, &policy.for_resource(resource), prior, config, &mut planned, &mut diagnostics);
    }
    let planned = unknowns::mark(&Change { fields, prior, planned: &planned });
    let change = Change { fields, prior, planned: &planned };
    let replace = replace::decide(&change, config, on_unknown, &mut diagnostics);
    if replace.is_empty() {
        arguments::warn_of_ignored(fields, prior, config, &mut diagnostics);
        blocks::check_removals(&change, applied, &mut diagnostics);
        resource.plan_checks.iter().for_each(|check_plan| check_plan(&change, &mut diagnostics));
    }
    Plan { planned: widen::widen(fields, prior, config, &planned), replace, diagnostics }
}
