//! `cargo sandbox`: the portable scenarios, the examples and the probes, in a subscription that the user names.
//!
//! This is the only code in the repository that can reach Azure. `--simulator` changes nothing but the [`Account`].

mod account;
mod examples;
mod forwarded;
mod group;
mod probes;
mod report;
mod signals;
mod suite;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use uuid::Uuid;

use self::account::Account;
use self::group::Group;
use self::report::{Entry, Outcome, Report};
use self::suite::{Item, OptIn};
use crate::harness::{Tool, is_interrupted, tools};
use crate::{Context, Simulator};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true).args(["subscription", "simulator", "list"]))]
pub struct Options {
    /// The subscription to run in, at your cost. It is never taken from a variable or from the Azure CLI
    #[arg(long, value_name = "ID")]
    subscription: Option<Uuid>,
    /// Runs with the simulator as the subscription
    #[arg(long)]
    simulator: bool,
    /// Lists what would run, and runs nothing
    #[arg(long)]
    list: bool,
    /// Adds slow or costly scenarios
    #[arg(long, value_delimiter = ',', value_name = "KINDS")]
    with: Vec<OptIn>,
    /// Runs only what has this in its name
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// A region with availability zones, other than North Europe
    #[arg(long, default_value = "westeurope")]
    location: String,
    /// Where to write the report [default: target/sandbox-report.md]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Instead of running, lists and then deletes the groups that killed runs have left
    #[arg(long, conflicts_with_all = ["list", "with", "only", "report"])]
    sweep: bool,
    /// The sweep spares younger groups, whose run may still be going
    #[arg(long, requires = "sweep", value_name = "HOURS", default_value_t = 24)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    min_age_hours: u32,
    /// The sweep only lists
    #[arg(long, requires = "sweep")]
    dry_run: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let (chosen, left_out) = suite::choose(&options.only, &options.with)?;
    if options.list {
        chosen.iter().for_each(|item| println!("{}", item.name));
        print!("\n{}", suite::describe(&chosen, &left_out));
        return Ok(());
    }
    let account = match options.subscription {
        Some(subscription) => Account::named(subscription)?,
        None => Account::simulated(Simulator::start_empty())?,
    };
    println!("Subscription: {}", account.describe()?);
    if options.sweep {
        return group::sweep(&account, Duration::from_hours(options.min_age_hours.into()), options.dry_run);
    }
    print!("{}", suite::describe(&chosen, &left_out));
    run_in_new_group(&account, options, &chosen, &left_out)
}

fn run_in_new_group(account: &Account, options: &Options, chosen: &[Item], left_out: &[Item]) -> Result<()> {
    // Whatever can fail for free does so before anything is billed.
    tools::find_cli()?;
    Tool::AZURERM_4.fetch()?;
    tools::provider();
    let path = options.report.clone().unwrap_or_else(|| tools::target_dir().join("sandbox-report.md"));
    let mut report = Report::create(&path, account, left_out)?;

    let group = Group::unique(account);
    signals::catch(&group.name)?;
    let ran = attempt(|| {
        println!("azurerm is making the prerequisites in {}.", group.name);
        let cx = group.fill(&options.location, suite::needs_redis(chosen))?;
        let mut remaining = chosen.iter().take_while(|_| !is_interrupted());
        remaining.try_for_each(|item| report.add(run_item(item, &cx, account)))
    });
    let deleted = group.delete();
    report.finish(ran.is_ok() && !is_interrupted(), deleted.is_ok())?;
    println!("The report is {}.", path.display());

    deleted.with_context(|| format!("{} is still there and is billed, so delete it or use --sweep", group.name))?;
    ensure!(!is_interrupted(), "the run was interrupted");
    ran.context("the run did not get to its end")?;
    let failed = report.failed();
    ensure!(failed.is_empty(), "{} of {} failed: {}", failed.len(), chosen.len(), failed.join(", "));
    println!("All {} came out as expected.", chosen.len());
    Ok(())
}

fn run_item(item: &Item, cx: &Context, account: &Account) -> Entry {
    let (start, mut answers) = (Instant::now(), Vec::new());
    let outcome = match attempt(|| item.run(cx, account, &mut answers)) {
        Ok(()) => Outcome::Passed,
        Err(_) if is_interrupted() => Outcome::Interrupted,
        Err(error) => {
            eprintln!("{}: {error:#}", item.name);
            Outcome::Failed
        }
    };
    let seconds = start.elapsed().as_secs();
    println!("{}: {outcome} ({seconds} s)", item.name);
    Entry { name: item.name.clone(), outcome, seconds, answers }
}

/// The harness fails by panicking, which must not skip the clean-up. The panic has printed its own message.
fn attempt<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| bail!("see the message above"))
}
