//! `cargo state-sample`: has a provider apply the estate to the simulator, and keeps the state it wrote.

use anyhow::{Result, ensure};

use super::peers;
use crate::harness::Tool;
use crate::sample::Sample;
use crate::{Estate, Simulator};

/// The provider that writes the sample.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Writer {
    /// This checkout.
    Azfix,
    #[value(name = "azurerm-3")]
    Azurerm3,
    #[value(name = "azurerm-4")]
    Azurerm4,
}

pub fn run(writer: Writer) -> Result<()> {
    let (azurerm, estate) = match writer {
        Writer::Azfix => (None, Estate::new(format!("{}\n{}", Estate::whole(), Estate::companions()))),
        Writer::Azurerm3 => (Some(Tool::AZURERM_3), Estate::for_azurerm_3()),
        Writer::Azurerm4 => (Some(Tool::AZURERM_4), Estate::for_azurerm_4()),
    };
    let name = match azurerm {
        Some(azurerm) => format!("azurerm-{}", azurerm.version),
        None => format!("azfix-{}", env!("CARGO_PKG_VERSION")),
    };
    let sample = Sample { name };
    ensure!(
        !sample.path().exists(),
        "There is a sample of {} already. Users have state like it, so it is never written again.",
        sample.name
    );

    let azure = Simulator::start_for_estate();
    let tf = match azurerm {
        Some(azurerm) => peers::applied_by(&azure, azurerm, &estate),
        None => {
            let mut tf = azure.workspace();
            tf.use_cli(Tool::TERRAFORM_1_15).estate(&estate).apply();
            tf
        }
    };
    sample.save(&estate, &tf.raw_state())?;
    println!("Added {}", sample.path().display());
    Ok(())
}
