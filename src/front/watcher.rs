//! A process that outlives the front by a moment. azurerm never watches its parent, so a killed front would leave it
//! running with the user's credentials.

use std::io;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Signal, getpgrp, kill_current_process_group};
use tokio::signal::unix::{SignalKind, signal};

use super::own_command;

/// Starts the watcher of this process. Its input is a pipe that closes only when this process ends.
pub(super) fn start(folder: &Path) -> io::Result<()> {
    let mut watcher = own_command("exec-watcher")?;
    watcher.arg(std::process::id().to_string()).arg(folder);
    watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(std::mem::forget)
}

/// Waits for the front to end. Then removes its folder of sockets, and kills the process group that it led.
pub fn run(front: i32, folder: &Path) -> io::Result<()> {
    if getpgrp().as_raw_nonzero().get() != front {
        return Err(io::Error::other("only `exec` starts the watcher"));
    }
    // A CI runner may signal every process of a job, and azurerm ignores SIGINT. A handler stays once it is registered.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        drop(runtime.block_on(async { signal(kind) })?);
    }
    io::copy(&mut io::stdin(), &mut io::sink())?;
    // The wrapper has removed the folder itself if the front refused to start.
    let _ = std::fs::remove_dir_all(folder);
    Ok(kill_current_process_group(Signal::KILL)?)
}
