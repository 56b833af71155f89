//! A process that outlives the front by a moment. azurerm never watches its parent, so a killed front would leave it
//! running with the user's credentials.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::process::{Signal, getpgrp, kill_current_process_group};

/// Starts the watcher of this process. Its input is a pipe that closes only when this process ends.
pub(super) fn start(folder: &Path) -> io::Result<()> {
    let mut watcher = Command::new(std::env::current_exe()?);
    watcher.arg("exec-watcher").arg(std::process::id().to_string()).arg(folder);
    watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(std::mem::forget)
}

/// Waits for the front to end. Then removes its folder of sockets, and kills the process group that it led.
pub fn run(front: i32, folder: &Path) -> io::Result<()> {
    if getpgrp().as_raw_nonzero().get() != front {
        return Err(io::Error::other("only `exec` starts the watcher"));
    }
    io::copy(&mut io::stdin(), &mut io::sink())?;
    // The front has removed the folder itself unless it was killed.
    let _ = std::fs::remove_dir_all(folder);
    Ok(kill_current_process_group(Signal::KILL)?)
}
