//! `cargo bench`: the release build beside azurerm, under one CLI and one simulator. `docs/performance.md` has the
//! method. `cargo bench -- WORD` runs the workloads whose name contains that word.

mod contender;
mod exec;
mod layouts;
mod memory;
mod table;
mod workloads;

use acceptance_tests::harness::{Tool, tools};

use self::contender::Contenders;
use self::table::Table;

fn main() -> anyhow::Result<()> {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let chosen: Vec<_> = workloads::ALL.iter().filter(|(name, _)| name.contains(&filter)).collect();
    let names = workloads::ALL.map(|(name, _)| name).join(", ");
    anyhow::ensure!(!chosen.is_empty(), "No workload's name contains {filter:?}. The names are: {names}.");

    eprintln!("Building the provider as it is released");
    let azfix = tools::build(tools::cargo().args(["build", "--release", "--package", "terraform-provider-azfix"]))?;
    let (contenders, mut table) = (Contenders { azfix, azurerm: Tool::AZURERM_4 }, Table::default());
    for (name, workload) in chosen {
        eprintln!("Measuring {name}");
        workload(&contenders, &mut table);
    }
    println!(
        "\n{table}\nTerraform {} on {} cores. Azure is simulated.",
        contender::CLI.version,
        std::thread::available_parallelism()?,
    );
    Ok(())
}
