//! `exec`: runs a CLI with azfix standing in front of the azurerm that the folder has installed.
//!
//! Three processes of this executable take part:
//! - The [`wrapper`] starts the front, and then becomes the CLI.
//! - The front ([`process`]) answers the CLI as azurerm. It serves azfix's types and forwards the rest to azurerm.
//! - The [`watcher`] ends whatever the front has started, however the front itself ends.

mod azurerm;
mod listener;
mod logs;
pub mod process;
mod router;
mod served;
pub mod watcher;
mod wire;
pub mod wrapper;
mod write_locks;

/// Why `exec` cannot start, as a sentence for the user.
type Refusal = Box<dyn std::error::Error + Send + Sync>;
