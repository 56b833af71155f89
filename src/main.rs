//! The executable: a plugin when Terraform starts it, and a small command-line tool when a person does.

use std::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

#[cfg(unix)]
use azfix::front;
use azfix::{install, server};
use clap::{Args, Parser, Subcommand};

/// The commit is looked up here and not in `build.rs`, so that a new one does not rebuild the library. No tag may stand
/// in for it, and a build with uncommitted changes says so.
const BUILD: &str = git_version::git_version!(
    args = ["--always", "--exclude=*", "--abbrev=12", "--dirty= with changes"],
    prefix = concat!(env!("CARGO_PKG_VERSION"), " (commit "),
    suffix = ")",
    fallback = concat!(env!("CARGO_PKG_VERSION"), " (commit unknown)"),
);

/// A Terraform provider for twelve Azure resources. Terraform starts it by itself once it is installed.
#[derive(Parser)]
#[command(version = BUILD, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Copy this provider to where Terraform and OpenTofu find `terraform.local/azfix/azfix`
    Install {
        /// Fill this mirror, which a team may share, instead of your own
        #[arg(long, value_name = "FOLDER")]
        dir: Option<PathBuf>,
    },
    /// Run Terraform, OpenTofu or a launcher with azfix's fixes added to the azurerm that the folder has installed
    ///
    /// A link to this program that is named `terraform` or `tofu` does the same for the next one on PATH.
    Exec(Exec),
    #[cfg(unix)]
    #[command(hide = true)]
    ExecFront { folder: PathBuf, command: Vec<OsString> },
    #[cfg(unix)]
    #[command(hide = true)]
    ExecWatcher { front: i32, folder: PathBuf },
}

#[derive(Args)]
#[cfg_attr(not(unix), allow(dead_code, reason = "`exec` only says that it cannot run"))]
struct Exec {
    /// Leave every other type to azurerm. Repeat it, or part several by commas [variable: AZFIX_ONLY]
    #[arg(long, value_name = "TYPE", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave this type to azurerm, such as azurerm_api_management [variable: AZFIX_EXCEPT]
    #[arg(long, value_name = "TYPE", value_delimiter = ',')]
    except: Vec<String>,
    /// Say what each apply will send, and what it sent [variable: AZFIX_EXPLAIN=true]
    #[arg(long)]
    explain: bool,
    /// The CLI and its arguments, such as `terraform apply`, or a program that starts it, such as Terragrunt
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let command: Vec<_> = std::env::args_os().collect();
    #[cfg(unix)]
    if command.first().is_some_and(|name| front::wrapper::is_cli(name)) {
        return front::wrapper::run(Vec::new(), Vec::new(), false, &command).map_err(|it| it as _);
    }
    if command.len() == 1 && server::is_launched_by_terraform() {
        block_on(server::serve())?;
        return Ok(ExitCode::SUCCESS);
    }
    match Arguments::parse().command {
        Command::Install { dir } => print!("{}", install::install(dir.as_deref())?),
        #[cfg(unix)]
        Command::Exec(Exec { only, except, explain, command }) => {
            return front::wrapper::run(only, except, explain, &command).map_err(|it| it as _);
        }
        #[cfg(unix)]
        Command::ExecFront { folder, command } => {
            block_on(async { front::process::serve(&folder, &command).await.map_err(|it| it as _) })?;
        }
        #[cfg(unix)]
        Command::ExecWatcher { front, folder } => front::watcher::run(front, &folder)?,
        #[cfg(not(unix))]
        Command::Exec(_) => return Err("`exec` needs Unix sockets: run it in WSL, or use `provider = azfix`".into()),
    }
    Ok(ExitCode::SUCCESS)
}

fn block_on(serve: impl Future<Output = Result<(), Box<dyn Error>>>) -> Result<(), Box<dyn Error>> {
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(serve);
    // A name lookup that still blocks a thread must not keep the process alive.
    runtime.shutdown_background();
    served
}
