//! The process that the user starts. It is replaced by the CLI or the launcher, so that standard input, the terminal,
//! signals and the exit code are theirs with nothing in between.

mod cli;
pub(super) mod invocation;
pub(super) mod reattach;

use std::ffi::OsString;
use std::fs::Permissions;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

pub use cli::is_cli;
use tempfile::TempDir;

use self::invocation::{Invocation, Need};
use self::reattach::Reattach;
use super::selection::Selection;
use super::{Refusal, own_command};

/// A socket's path may have 103 bytes on macOS, and ours add up to 29 to the temporary folder's.
const LONGEST_TMPDIR: usize = 70;

/// Returns only if the command could not be run. `command` is a CLI or a launcher, and its arguments.
pub fn run(only: Vec<String>, except: Vec<String>, explain: bool, command: &[OsString]) -> Result<ExitCode, Refusal> {
    let (program, arguments) = command.split_first().ok_or("name the command to run, after `--`")?;
    let (selection, mut reattach) = (Selection::new(only, except), Reattach::inherited()?);
    // An option reaches the front as its variable, also through a launcher.
    let options: Vec<_> = selection.variables().chain(explain.then(|| ("AZFIX_EXPLAIN", "true".into()))).collect();
    let is_launcher = !is_cli(program);
    let mut next = if is_launcher { Command::new(program) } else { cli::command(program, arguments)? };

    if is_launcher || Invocation::parse(arguments).need != Need::Nothing {
        reattach.check_for_azurerm()?;
        let folder = private_folder()?;
        if is_launcher {
            next.args(arguments).env("PATH", cli::path_with_links(folder.path())?);
        }
        match start_front(folder.path(), &options, command)? {
            Some(fronts) => reattach.extend(fronts),
            None => return Ok(ExitCode::FAILURE),
        }
        // From here on, the front and its watcher remove it.
        drop(folder.keep());
    }

    match reattach.is_empty() {
        true => next.env_remove(reattach::VARIABLE),
        false => next.env(reattach::VARIABLE, reattach.to_string()),
    };
    let error = next.envs(options).exec();
    Err(format!("cannot run {}: {error}", program.display()).into())
}

/// Whoever can reach a socket in this folder acts with the user's credentials.
fn private_folder() -> Result<TempDir, Refusal> {
    let usual = std::path::absolute(std::env::temp_dir()).ok().filter(|it| it.as_os_str().len() <= LONGEST_TMPDIR);
    let parent = usual.unwrap_or_else(|| "/tmp".into());
    let made = tempfile::Builder::new().prefix("azfix").permissions(Permissions::from_mode(0o700)).tempdir_in(&parent);
    made.map_err(|error| {
        format!("cannot make a folder for sockets ({error}): set TMPDIR to a path of at most {LONGEST_TMPDIR} bytes")
            .into()
    })
}

/// Waits until the front says where it listens. `None` if it has refused to start, and has told the user why.
fn start_front(folder: &Path, options: &[(&str, String)], command: &[OsString]) -> Result<Option<Reattach>, Refusal> {
    let mut front = own_command("exec-front")?;
    front.arg(folder).arg("--").args(command).envs(options.iter().cloned());
    // In a process group of their own, the front and azurerm get no Ctrl-C. The CLI does, and stops them in good order.
    let mut front = front.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;

    let mut line = String::new();
    BufReader::new(front.stdout.take().ok_or("the front has no output")?).read_line(&mut line)?;
    if !line.is_empty() {
        return Ok(Some(line.parse()?));
    }
    match front.wait()? {
        status if status.code() == Some(1) => Ok(None),
        status => Err(format!("azfix ended before it could serve ({status})").into()),
    }
}
