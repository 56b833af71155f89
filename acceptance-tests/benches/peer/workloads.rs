//! What is measured, and what azfix has to reach.

use std::time::Duration;

use acceptance_tests::simulator::{Busy, ReadLimit, Refusal};

use crate::contender::{Contender, Contenders, medians, seconds};
use crate::table::{Table, Target, Unit, megabytes};
use crate::{exec, layouts, memory};

type Workload = fn(&Contenders, &mut Table);

pub const ALL: [(&str, Workload); 11] = [
    ("one", plan_one),
    ("limit", plan_under_the_read_limit),
    ("groups", plan_over_resource_groups),
    ("profile", plan_of_a_profile),
    ("create", create),
    ("scale", scale),
    ("exec-forwarded", exec::plans),
    ("exec-own", exec::plan_of_own_types),
    ("exec-aliases", exec::memory_of_aliases),
    ("layouts", layouts::creates),
    ("binary", binary),
];

const BY_LISTS: &str = "AZFIX_REFRESH_BY_LISTS";
const LATENCY: Duration = Duration::from_millis(80);
const SECOND: Duration = Duration::from_secs(1);

fn plan_one(contenders: &Contenders, table: &mut Table) {
    let mut both = contenders.both();
    both.iter_mut().for_each(|it| it.populate(1, false));
    table.compare("Plan, 1 endpoint", Unit::Seconds, seconds(&medians(21, &both, Contender::plan)), Target::Ratio(4.0));
    if let [Some(azurerm), Some(azfix)] = both.each_ref().map(memory::peak_in_plan) {
        table.compare("- peak memory", Unit::Megabytes, [azurerm, azfix].map(megabytes), Target::AtMost(20.0));
    }
}

fn plan_under_the_read_limit(contenders: &Contenders, table: &mut Table) {
    let mut both = contenders.both();
    both.iter_mut().for_each(|it| it.populate(200, true));
    for (by_lists, work, [time, requests]) in [
        (false, "Plan, 200 endpoints, read limit", [Target::Ratio(3.0), Target::AtMost(430.0)]),
        (true, "The same, with `refresh_by_lists`", [Target::Ratio(8.0), Target::AtMost(215.0)]),
    ] {
        both[1].tf.env(BY_LISTS, by_lists.to_string());
        both.iter().for_each(|it| it.azure.behave(|it| (it.latency, it.read_limit) = (LATENCY, ReadLimit::Announced)));
        let runs = medians(3, &both, Contender::plan);
        table.compare(work, Unit::Seconds, seconds(&runs), time);
        table.compare("- requests", Unit::Count, runs.map(|run| run.requests as f64), requests);
    }
}

fn plan_over_resource_groups(contenders: &Contenders, table: &mut Table) {
    let mut both = contenders.both();
    for contender in &mut both {
        contender.resource_groups = 20;
        contender.tf.env(BY_LISTS, "true");
        contender.populate(200, true);
        contender.azure.behave(|it| (it.latency, it.read_limit) = (LATENCY, ReadLimit::Announced));
    }
    let runs = medians(1, &both, Contender::plan);
    table.compare("Plan by lists, 200 endpoints in 20 resource groups", Unit::Seconds, seconds(&runs), Target::None);
    table.compare("- requests", Unit::Count, runs.map(|run| run.requests as f64), Target::AtMost(230.0));
}

fn plan_of_a_profile(contenders: &Contenders, table: &mut Table) {
    let mut both = contenders.both();
    for contender in &mut both {
        contender.populate_profile(100);
        contender.azure.behave(|it| it.latency = LATENCY);
    }
    let runs = medians(3, &both, Contender::plan);
    table.compare("Plan, 100 endpoints of one profile", Unit::Seconds, seconds(&runs), Target::None);
    table.compare("- requests", Unit::Count, runs.map(|run| run.requests as f64), Target::AtMost(12.0));
}

fn create(contenders: &Contenders, table: &mut Table) {
    for (is_busy, work, [time, writes]) in [
        (true, "Create 20 endpoints, one a second", [Target::Ratio(2.0), Target::AtMost(40.0)]),
        (false, "Create 20 endpoints, all at once", [Target::Ratio(1.0), Target::None]),
    ] {
        // One run each, since nearly all of the time is waiting, and azurerm's takes minutes.
        let runs = contenders.both().map(|mut it| {
            it.declare(20, false);
            it.azure.behave(|it| (it.latency, it.operation_time, it.retry_after) = (LATENCY, SECOND, Some(1)));
            if is_busy {
                it.azure.occupy_subnet(&it.subnet(), Refusal::OnRequest, Busy::AfterEachWrite(SECOND));
            }
            it.time(&["apply", "-auto-approve"])
        });
        table.compare(work, Unit::Seconds, seconds(&runs), time);
        table.compare("- writes", Unit::Count, runs.map(|run| run.writes as f64), writes);
    }
}

fn scale(contenders: &Contenders, table: &mut Table) {
    let estates = [200, 2000].map(|count| {
        let mut it = contenders.azfix();
        it.tf.env(BY_LISTS, "true");
        it.populate(count, true);
        it.azure.behave(|it| it.latency = LATENCY);
        it
    });
    let runs = medians(3, &estates, Contender::plan);
    let [few, many] = seconds(&runs);
    let [few, many] = [few / 200.0, many / 2000.0].map(|seconds| seconds * 1000.0);
    table.add("Plan by lists, for each of 200 endpoints, no read limit", Unit::Milliseconds, None, few, Target::None);
    table.add("Plan by lists, for each of 2,000", Unit::Milliseconds, None, many, Target::AtMost(few * 1.5));
    table.add("- requests, 1.05 for each at most", Unit::Count, None, runs[1].requests as f64, Target::AtMost(2100.0));
    if let Some(peak) = memory::peak_in_plan(&estates[1]) {
        table.add("- peak memory", Unit::Megabytes, None, megabytes(peak), Target::AtMost(50.0));
    }
}

fn binary(contenders: &Contenders, table: &mut Table) {
    let sizes = contenders.both().map(|it| megabytes(it.binary.metadata().expect("it has just been found").len()));
    table.compare("Binary", Unit::Megabytes, sizes, Target::AtMost(15.0));
}
