//! A plan under `exec`, beside the same plan under azurerm alone.

use crate::contender::{Contender, Contenders, medians, seconds};
use crate::memory;
use crate::table::{Table, Target, Unit, megabytes};

pub fn plans(contenders: &Contenders, table: &mut Table) {
    for (work, forwarded, rounds, least) in [
        ("Under `exec`: plan, 1 endpoint and 1 forwarded resource", 1, 11, 1.5),
        ("Under `exec`: plan, 1 endpoint and 500 forwarded resources", 500, 5, 1.0),
    ] {
        let mut both = contenders.without_and_with_exec();
        for contender in &mut both {
            contender.tf.file("forwarded.tf", &identities(forwarded));
            contender.populate(1, false);
        }
        table.compare(work, Unit::Seconds, seconds(&medians(rounds, &both, Contender::plan)), Target::Ratio(least));
        if let Some(peak) = memory::peak_in_plan(&both[1]) {
            table.add("- peak memory of the front", Unit::Megabytes, None, megabytes(peak), Target::AtMost(40.0));
        }
    }
}

/// A type that azurerm reads with one request, so that as much of the time as can be is the front's.
fn identities(count: usize) -> String {
    format!(
        r#"resource "azurerm_user_assigned_identity" "all" {{
             count               = {count}
             name                = "identity${{count.index}}"
             location            = var.location
             resource_group_name = var.resource_group_name
           }}"#
    )
}
