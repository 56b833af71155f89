//! Ctrl-C and SIGTERM stop the run but not the process, which still has a group to delete.

use anyhow::Result;

use crate::harness::{interrupt_all, is_interrupted};

/// A second signal ends the process, for the user who would rather not wait.
pub fn catch(group: &str) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut next = runtime.block_on(async { listen() })?;
    let group = group.to_owned();
    std::thread::spawn(move || {
        runtime.block_on(next());
        interrupt_all();
        eprintln!("Stopping, and then deleting {group}. A second Ctrl-C leaves it behind.");
        runtime.block_on(next());
        eprintln!("{group} may be left, and billed. Delete it, or use --sweep.");
        std::process::exit(130);
    });
    Ok(())
}

/// Leaves the current scenario or probe if the user has asked to stop. One that is already cleaning up may finish.
pub fn unwind_if_interrupted() {
    if is_interrupted() && !std::thread::panicking() {
        std::panic::resume_unwind(Box::new("interrupted"));
    }
}

#[cfg(unix)]
fn listen() -> std::io::Result<impl AsyncFnMut() + Send + use<>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn listen() -> std::io::Result<impl AsyncFnMut() + Send + use<>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move || {
        interrupt.recv().await;
    })
}
