//! `cargo simulator`: the simulator by itself.

use std::process::ExitCode;
use std::time::Duration;

use crate::Simulator;

pub fn run() -> ExitCode {
    let azure = Simulator::start();
    println!("# The simulator is running until Ctrl-C, and forgets everything then. Paste this into another shell.");
    println!("# SSL_CERT_FILE hides the system's authorities, so run `terraform init` first if it has to download.");
    for (name, value) in azure.environment() {
        println!("export {name}='{value}'");
    }
    println!("\n# These exist already. The examples take them as variables.");
    for (name, value) in azure.prerequisites().variables() {
        println!("export TF_VAR_{name}='{value}'");
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("no runtime");
    // Ending on Ctrl-C, instead of being killed by it, removes the CA's file.
    runtime.block_on(async {
        tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            () = print_writes(&azure) => {}
        }
    });
    ExitCode::SUCCESS
}

async fn print_writes(azure: &Simulator) {
    let mut printed = 0;
    loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        for write in azure.requests().writes().iter().skip(printed).take_while(|write| write.status != 0) {
            eprintln!("{write}");
            printed += 1;
        }
    }
}
