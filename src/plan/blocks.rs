//! What a plan says when a block that is managed by choice leaves the configuration.

use std::collections::BTreeSet;

use crate::schema::{Change, Field, Removal};
use crate::value::{Diagnostic, Diagnostics};

pub(super) fn check_removals(change: &Change, applied: &BTreeSet<String>, diagnostics: &mut Diagnostics) {
    for field @ Field { name, .. } in change.fields {
        let Some(choice) = field.choice_to_manage() else { continue };
        if change.prior[*name].is_empty() || !change.planned[*name].is_empty() {
            continue;
        }
        if !applied.contains(*name) {
            let detail = format!(
                "The configuration does not declare `{name}`, which came from an import, from azurerm or from Azure \
                 Policy. The block leaves state, and azfix changes nothing in Azure for it. Declare it to manage it."
            );
            diagnostics.push(Diagnostic::warning(format!("{name} is no longer managed here"), detail));
            continue;
        }
        let effect = match choice.removal {
            Removal::Deletes { .. } => "deletes",
            Removal::Resets(_) => "resets",
            Removal::Refused(reason) => {
                diagnostics.harmful(*name, format!("cannot be removed: {reason}"));
                continue;
            }
        };
        let detail = format!(
            "The configuration no longer declares `{name}`, so this apply {effect} in Azure what the block stood for. \
             To keep that and stop managing it, remove the resource from state and import it."
        );
        diagnostics.push(Diagnostic::warning(format!("Removing {name} {effect} it in Azure"), detail));
    }
}
