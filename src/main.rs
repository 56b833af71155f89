//! The executable: a plugin when Terraform starts it, and a small command-line tool when a person does.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use azfix::{install, server};
use clap::{Parser, Subcommand};

/// The commit is looked up here and not in `build.rs`, so that a new one does not rebuild the library. No tag may stand
/// in for it, and a build with uncommitted changes says so.
const BUILD: &str = git_version::git_version!(
    args = ["--always", "--exclude=*", "--abbrev=12", "--dirty= with changes"],
    prefix = concat!(env!("CARGO_PKG_VERSION"), " (commit "),
    suffix = ")",
    fallback = concat!(env!("CARGO_PKG_VERSION"), " (commit unknown)"),
);

/// A Terraform provider for eight Azure resources. Terraform starts it by itself once it is installed.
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
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    if std::env::args_os().len() == 1 && server::is_launched_by_terraform() {
        let runtime = tokio::runtime::Runtime::new()?;
        let served = runtime.block_on(server::serve());
        // A name lookup that still blocks a thread must not keep the process alive.
        runtime.shutdown_background();
        return served;
    }
    match Arguments::parse().command {
        Command::Install { dir } => print!("{}", install::install(dir.as_deref())?),
    }
    Ok(())
}
