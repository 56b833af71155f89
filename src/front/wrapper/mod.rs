//! The process that the user starts. It is replaced by the CLI, so that standard input, the terminal, signals and the
//! exit code are the CLI's with nothing in between.

pub(super) mod invocation;
pub(super) mod reattach;

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};

use self::invocation::{Invocation, Need};
use self::reattach::Reattach;
use super::{Refusal, served};

/// Returns only if the CLI could not be run. `command` is the CLI and its arguments.
pub fn run(except: &[String], command: &[OsString]) -> Result<ExitCode, Refusal> {
    let (program, arguments) = command.split_first().ok_or("name the command to run, after `--`")?;
    served::check_exceptions(except)?;
    let mut reattach = Reattach::inherited()?;
    if Invocation::parse(arguments).need != Need::Nothing {
        match start_front(except, command)? {
            Some(fronts) => reattach.extend(fronts),
            None => return Ok(ExitCode::FAILURE),
        }
    }

    let mut cli = Command::new(program);
    match reattach.is_empty() {
        true => cli.env_remove(reattach::VARIABLE),
        false => cli.env(reattach::VARIABLE, reattach.to_string()),
    };
    let error = cli.args(arguments).exec();
    Err(format!("cannot run {}: {error}", program.display()).into())
}

/// Waits until the front says where it listens. `None` if it has refused to start, and has told the user why.
fn start_front(except: &[String], command: &[OsString]) -> Result<Option<Reattach>, Refusal> {
    let mut front = Command::new(std::env::current_exe()?);
    front.arg("exec-front").args(except.iter().map(|name| format!("--except={name}"))).arg("--").args(command);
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
