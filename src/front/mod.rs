//! `exec`: runs a CLI with azfix standing in front of the azurerm that the folder has installed.
//!
//! Three processes of this executable take part:
//! - The [`wrapper`] starts the front, and then becomes the CLI, or a launcher that calls the wrapper again.
//! - The front ([`process`]) answers the CLI as azurerm. It serves azfix's types and forwards the rest to azurerm.
//! - The [`watcher`] ends whatever the front has started, however the front itself ends.

mod azurerm;
mod forwarded;
mod listener;
pub mod process;
mod router;
mod selection;
mod served;
pub mod watcher;
mod wire;
pub mod wrapper;

use crate::provider;
use crate::value::Diagnostics;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

pub use forwarded::{FAMILIES, Family, Fix, OTHER_TAGS, Row, fixes};
pub use served::Served;

/// Why `exec` cannot start, as a sentence for the user.
type Refusal = Box<dyn std::error::Error + Send + Sync>;

/// This executable with a hidden subcommand. It gets its own name, since under a link's name it would run the CLI.
fn own_command(subcommand: &str) -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg0(env!("CARGO_PKG_NAME")).arg(subcommand);
    Ok(command)
}

/// Whether `explain` is on, as `--explain` or its variable has it.
fn explains() -> Result<bool, Diagnostics> {
    static IS_ON: LazyLock<Result<bool, Diagnostics>> =
        LazyLock::new(|| Ok(provider::by_variables("explain")?.explain));
    IS_ON.clone()
}
