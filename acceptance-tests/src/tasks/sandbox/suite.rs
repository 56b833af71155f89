//! What the suite consists of, and which part of it a run takes.

use anyhow::{Result, ensure};

use super::probes::{self, Answer, Probe};
use super::{Account, examples, forwarded};
use crate::Context;
use crate::scenarios::{self, Cost, Scenario};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum OptIn {
    /// Premium namespaces, about 15 minutes a scenario
    Premium,
    /// Two Premium Redis caches, about 40 minutes, and as long again for each scenario
    Redis,
    /// API Management, about 2 hours a scenario
    Apim,
    /// All three
    All,
}

/// Each cost with its opt-in and the minutes that one scenario may take in Azure. These are estimates from public
/// recordings and reports.
const KINDS: [(Cost, Option<OptIn>, &str, usize); 4] = [
    (Cost::Cheap, None, "cheap", 5),
    (Cost::Premium, Some(OptIn::Premium), "premium", 15),
    (Cost::Redis, Some(OptIn::Redis), "redis", 40),
    (Cost::Apim, Some(OptIn::Apim), "apim", 120),
];

pub struct Item {
    pub name: String,
    cost: Cost,
    work: Work,
}

enum Work {
    Scenario(fn(&Context)),
    Probe(fn(&mut Probe) -> Result<()>),
}

impl Item {
    pub fn run(&self, cx: &Context, account: &Account, answers: &mut Vec<Answer>) -> Result<()> {
        match self.work {
            Work::Scenario(run) => {
                run(cx);
                Ok(())
            }
            Work::Probe(ask) => Probe::run(ask, cx, account, answers),
        }
    }
}

/// The items whose name contains `filter`: those to run, and those that lack their opt-in.
pub fn choose(filter: &str, with: &[OptIn]) -> Result<(Vec<Item>, Vec<Item>)> {
    let item = |kind: &str, name: &str, cost, work| Item { name: format!("{kind}/{name}"), cost, work };
    let scenario = |kind, it: Scenario| item(kind, it.name, it.cost, Work::Scenario(it.run));
    let mut all = Vec::from(probes::ALL.map(|(name, cost, ask)| item("probe", name, cost, Work::Probe(ask))));
    all.extend(examples::ALL.map(|it| scenario("example", it)));
    if cfg!(unix) {
        all.extend(forwarded::ALL.map(|it| scenario("exec", it)));
    }
    all.extend(scenarios::all().into_iter().map(|it| scenario("scenario", it)));
    all.retain(|item| item.name.contains(filter));
    ensure!(!all.is_empty(), "no name contains {filter:?}; --list --with all shows the names");
    // The quick ones first, so that a run that is stopped early has still told the most.
    all.sort_by_key(|item| KINDS.iter().position(|kind| kind.0 == item.cost));

    let is_wanted = |opt_in: Option<OptIn>| opt_in.is_none_or(|it| with.contains(&it) || with.contains(&OptIn::All));
    let (chosen, left_out): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|item| KINDS.iter().any(|kind| kind.0 == item.cost && is_wanted(kind.1)));
    ensure!(!chosen.is_empty(), "all that {filter:?} selects is opt-in.\n{}", describe(&chosen, &left_out).trim_end());
    Ok((chosen, left_out))
}

pub fn needs_redis(chosen: &[Item]) -> bool {
    chosen.iter().any(|item| item.cost == Cost::Redis)
}

/// A line for each kind: how many run or are left out, and how long they are expected to take.
pub fn describe(chosen: &[Item], left_out: &[Item]) -> String {
    let line = |(cost, _, name, minutes): (Cost, _, &str, usize)| {
        let count = |items: &[Item]| items.iter().filter(|item| item.cost == cost).count();
        let time = |count: usize| match count * minutes {
            minutes @ ..120 => format!("about {minutes} minutes in Azure"),
            minutes => format!("about {} hours in Azure", minutes.div_ceil(60)),
        };
        match (count(chosen), count(left_out)) {
            (0, 0) => String::new(),
            (0, count) => format!("{name}: {count} left out; `--with {name}` adds them, {}\n", time(count)),
            (count, _) => format!("{name}: {count} to run, {}\n", time(count)),
        }
    };
    KINDS.map(line).concat()
}
