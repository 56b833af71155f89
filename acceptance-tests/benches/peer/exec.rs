//! A run under `exec`, beside the same run under azurerm alone.

use acceptance_tests::harness::AZURERM_BLOCK;

use crate::contender::{Contender, Contenders, medians, seconds};
use crate::memory;
use crate::table::{Table, Target, Unit, megabytes};

pub fn plans(contenders: &Contenders, table: &mut Table) {
    for (work, forwarded, rounds, least) in [
        ("Under `exec`: plan, 1 endpoint and 1 forwarded resource", 1, 11, 2.0),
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

/// azurerm is asked for its plan of each of these too.
pub fn plan_of_own_types(contenders: &Contenders, table: &mut Table) {
    let mut both = contenders.without_and_with_exec();
    both.iter_mut().for_each(|it| it.populate(200, false));
    let times = seconds(&medians(5, &both, Contender::plan));
    table.compare("Under `exec`: plan, 200 endpoints", Unit::Seconds, times, Target::Ratio(1.0));
}

pub fn memory_of_aliases(contenders: &Contenders, table: &mut Table) {
    let peaks = contenders.without_and_with_exec().map(|mut it| {
        it.tf.config((0..20).map(alias).collect::<String>());
        memory::peak_of_run(it.tf.start(&["apply", "-auto-approve"])).map(megabytes)
    });
    if let [Some(alone), Some(with_exec)] = peaks {
        let work = "Under `exec`: apply, 20 aliases: peak memory of all processes";
        table.compare(work, Unit::Megabytes, [alone, with_exec], Target::AtMost(alone * 1.25));
    }
}

/// A provider block that is like no other, and a resource that uses it.
fn alias(n: usize) -> String {
    format!(
        r#"provider "azurerm" {{
             alias      = "a{n}"
             partner_id = "00000000-0000-4000-8000-{n:012}"
             {AZURERM_BLOCK}
           }}
           resource "azurerm_user_assigned_identity" "a{n}" {{
             provider            = azurerm.a{n}
             name                = "identity{n}"
             location            = var.location
             resource_group_name = var.resource_group_name
           }}
           "#
    )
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
