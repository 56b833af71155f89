//! The front's process, from finding azurerm to the end of the CLI.

use std::ffi::OsString;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::parent_id;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::UnixListener;
use tokio_util::sync::CancellationToken;

use super::azurerm::{self, Package, Pool};
use super::router::Front;
use super::served::ServedTypes;
use super::wrapper::invocation::{Invocation, Need};
use super::wrapper::reattach::{self, Reattach};
use super::{Refusal, listener, logs, watcher};
use crate::{VERSION, server};

/// How soon the end of the CLI is noticed. Whoever reads the CLI's stderr through a pipe waits for the front too.
const PARENT_POLL: Duration = Duration::from_millis(20);

/// Serves until the parent process ends, which is the wrapper at first and then the CLI.
pub async fn serve(except: &[String], command: &[OsString]) -> Result<(), Refusal> {
    let parent = parent_id();
    let invocation = Invocation::parse(command.get(1..).unwrap_or_default());
    // A relative `TF_LOG_PATH` counts from before `-chdir`. Every other path counts from after it.
    logs::start();
    if let Some(folder) = &invocation.folder {
        let failed = |error| format!("cannot enter the -chdir folder {}: {error}", folder.display());
        std::env::set_current_dir(folder).map_err(failed)?;
    }

    // Whoever can reach a socket in this folder acts with the user's credentials.
    let sockets = tempfile::Builder::new().prefix("azfix").permissions(Permissions::from_mode(0o700)).tempdir();
    let sockets = sockets.map_err(|error| format!("cannot make a temporary folder ({error}); set TMPDIR"))?;
    watcher::start(sockets.path())?;

    let serving = async {
        let cli = command.first().and_then(|program| Path::new(program).file_name()).unwrap_or_default();
        let fronts = start_all(&cli.to_string_lossy(), invocation.need, except, sockets.path()).await?;
        writeln!(io::stdout(), "{fronts}")?;
        std::future::pending().await
    };
    tokio::select! {
        refused = serving => refused,
        () = server::parent_has_ended(parent, PARENT_POLL) => Ok(()),
    }
}

/// Stands in front of each azurerm in the lock file. There are two only if modules name different registries.
async fn start_all(cli: &str, need: Need, except: &[String], sockets: &Path) -> Result<Reattach, Refusal> {
    let stop = CancellationToken::new();
    server::outlive_signals(stop.clone())?;
    let (locks, own_entries, mut fronts) = (Arc::default(), Reattach::inherited()?, Reattach::default());

    let locked = azurerm::locked()?;
    if locked.is_empty() {
        tell(&format!(
            "serves nothing, as no azurerm is installed here: if the folder uses it, run `{cli} init` first."
        ));
    }
    for (position, locked) in locked.into_iter().enumerate() {
        let (address, version) = (locked.address.clone(), locked.version.clone());
        if own_entries.has(&address) {
            tell(&format!("serves nothing, as {} already names {address}.", reattach::VARIABLE));
            continue;
        }
        let (pool, schema) = Pool::open(Package::find(locked, cli)?, sockets).await?;
        if need == Need::Calls {
            pool.start_ahead();
        }
        let types = ServedTypes::new(&schema, except);
        tell(&format!("stands in front of azurerm {version}, {types}."));

        let socket = sockets.join(format!("front{position}"));
        let unusable = |error| format!("cannot listen on {} ({error}); set a shorter TMPDIR", socket.display());
        let incoming = UnixListener::bind(&socket).map_err(unusable)?;
        let front = Front { pool, schema, types, locks: Arc::clone(&locks), stop: stop.clone() };
        tokio::spawn(listener::accept_all(incoming, Arc::new(front)));
        fronts.add_front(&address, &socket);
    }
    Ok(fronts)
}

fn tell(what: &str) {
    // With stderr closed there is no one to tell.
    let _ = writeln!(io::stderr(), "azfix {VERSION} {what}");
}
