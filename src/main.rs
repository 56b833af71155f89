//! The executable: a plugin when Terraform starts it, and a small command-line tool when a person does.

use std::error::Error;
use std::process::ExitCode;

use azfix::{install, server};
use clap::{Parser, Subcommand};

/// A Terraform provider for eight Azure resources. Terraform starts it by itself once it is installed.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Copy this provider to where Terraform and OpenTofu find `terraform.local/azfix/azfix`
    Install,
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
        Command::Install => print!("{}", install::install()?),
    }
    Ok(())
}
