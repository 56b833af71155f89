//! The front's process, from finding azurerm to the end of the CLI.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;

use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::net::UnixListener;
use tokio_util::sync::CancellationToken;

use super::azurerm::{self, Package, Pool};
use super::router::Front;
use super::selection::Selection;
use super::served::ServedTypes;
use super::wrapper::invocation::{Invocation, Need};
use super::wrapper::is_cli;
use super::wrapper::reattach::Reattach;
use super::{Refusal, listener, watcher};
use crate::server::{self, logging::Logger};
use crate::value::Diagnostic;

/// How soon the end of the CLI is noticed. Whoever reads the CLI's stderr through a pipe waits for the front too.
const PARENT_POLL: Duration = Duration::from_millis(20);

/// Serves until the parent process ends, which is the wrapper at first and then `command`.
pub async fn serve(sockets: &Path, command: &[OsString]) -> Result<(), Refusal> {
    let parent = parent_id();
    let (program, arguments) = command.split_first().ok_or("only `exec` starts the front")?;
    // A relative `TF_LOG_PATH` counts from before `-chdir`.
    Logger::beside_cli().start();
    allow_more_files();
    watcher::start(sockets)?;
    let stop = CancellationToken::new();
    server::outlive_signals(stop.clone())?;

    let serving = async {
        let name = Path::new(program).file_name().unwrap_or(program).to_string_lossy();
        let fronts = match is_cli(program) {
            true => start_all(&name, &Invocation::parse(arguments), sockets, stop).await?,
            false => refuse_azurerm(sockets, bypassed(&name))?,
        };
        writeln!(io::stdout(), "{fronts}")?;
        std::future::pending().await
    };
    tokio::select! {
        refused = serving => refused,
        () = server::parent_has_ended(parent, PARENT_POLL) => Ok(()),
    }
}

/// The CLI closes no connection, and each run of `terraform test` opens several. macOS allows 256 files at first.
fn allow_more_files() {
    /// macOS has no hard limit, and refuses a soft one above this.
    const OPEN_MAX: u64 = 10_240;
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.current.map(|soft| soft.max(limit.maximum.unwrap_or(OPEN_MAX)));
    if let Err(error) = setrlimit(Resource::Nofile, limit) {
        log::warn!("Could not raise the limit on open files: {error}");
    }
}

/// Stands in front of each azurerm in the lock file. There are two only if modules name different registries.
async fn start_all(
    cli: &str,
    invocation: &Invocation,
    sockets: &Path,
    stop: CancellationToken,
) -> Result<Reattach, Refusal> {
    let (selection, overrides) = (Arc::new(Selection::from_variables()?), azurerm::check_overrides());
    if let Some(folder) = &invocation.folder {
        let failed = |error| format!("cannot enter the -chdir folder {}: {error}", folder.display());
        std::env::set_current_dir(folder).map_err(failed)?;
    }
    let locked = azurerm::locked()?;
    if locked.is_empty() {
        return refuse_azurerm(sockets, overrides.map_or_else(|why| why.to_string(), |()| not_installed(cli)));
    }
    overrides?;

    let (turns, mut fronts) = (Arc::default(), Reattach::default());
    for (position, locked) in locked.into_iter().enumerate() {
        let (pool, schema) = Pool::open(Package::find(locked.clone(), cli)?, sockets).await?;
        if invocation.need == Need::Calls {
            pool.start_ahead();
        }
        if invocation.checks_constraints {
            azurerm::check_constraints(&locked, cli)?;
        }
        selection.check(|name| schema.has(name))?;

        let (socket, incoming) = listen(sockets, position)?;
        fronts.add_front(&locked.address, &socket);
        let types = ServedTypes::new(&schema, &selection);
        let (selection, turns, stop) = (Arc::clone(&selection), Arc::clone(&turns), stop.clone());
        let front = Front { pool, schema, types, selection, turns, stop, locked, announced: Once::new() };
        tokio::spawn(listener::accept_all(incoming, Arc::new(front)));
    }
    Ok(fronts)
}

/// Takes azurerm's place only to refuse, so that a plain azurerm never writes in azfix's name. A CLI whose folder has
/// no use for azurerm never connects.
fn refuse_azurerm(sockets: &Path, reason: String) -> Result<Reattach, Refusal> {
    let ((socket, incoming), mut fronts) = (listen(sockets, 0)?, Reattach::default());
    for host in ["registry.terraform.io", "registry.opentofu.org"] {
        fronts.add_front(&format!("{host}/hashicorp/azurerm"), &socket);
    }
    tokio::spawn(listener::refuse_all(incoming, Diagnostic::error("azfix cannot take part in this run", reason)));
    Ok(fronts)
}

fn bypassed(launcher: &str) -> String {
    format!(
        "`{launcher}` has started the CLI without looking it up on PATH, where azfix has put its links. Have \
         `{launcher}` call plain `terraform` or `tofu`, or give it the path of a link of that name to azfix. If \
         `{launcher}` is itself the CLI, call it by a link named `terraform` or `tofu`."
    )
}

fn not_installed(cli: &str) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    format!(
        "azfix was started in {}, where no azurerm is installed. Run `{cli} init` there first. If the CLI has been \
         started in another folder, start it through azfix in that folder.",
        folder.display()
    )
}

fn listen(sockets: &Path, position: usize) -> Result<(PathBuf, UnixListener), Refusal> {
    let socket = sockets.join(format!("front{position}"));
    let incoming =
        UnixListener::bind(&socket).map_err(|error| format!("cannot listen on {}: {error}", socket.display()))?;
    Ok((socket, incoming))
}
