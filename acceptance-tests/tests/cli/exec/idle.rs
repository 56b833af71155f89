//! A provider block that is idle for long. After 30 minutes the CLI closes each connection that has no open call, and
//! dials again when it next needs one. Here a relay between the CLI and the front closes them at once.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex};
use std::{fs, io, thread};

use acceptance_tests::harness::{AZURERM_BLOCK, Tool, tools};
use acceptance_tests::simulator::{OTHER_SUBSCRIPTION_ID, SUBSCRIPTION_ID};
use serde_json::{Value, json};

use crate::exec::support::{initialized, simulator, wait_until};

/// The CLI's end of a connection, and how many calls are open on it.
type Connection = (UnixStream, Arc<AtomicI32>);

fn relay(listener: UnixListener, front: String) -> Arc<Mutex<Vec<Connection>>> {
    let connections = Arc::<Mutex<Vec<_>>>::default();
    let all = Arc::clone(&connections);
    thread::spawn(move || -> io::Result<()> {
        loop {
            let (cli, front, calls) = (listener.accept()?.0, UnixStream::connect(&front)?, Arc::default());
            all.lock().unwrap().push((cli.try_clone()?, Arc::clone(&calls)));
            let (back_from, back_to, ended) = (front.try_clone()?, cli.try_clone()?, Arc::clone(&calls));
            thread::spawn(move || copy_frames(back_from, back_to, &ended));
            thread::spawn(move || {
                let preface = 24;
                io::copy(&mut (&cli).take(preface), &mut &front)?;
                copy_frames(cli, front, &calls)
            });
        }
    });
    connections
}

/// In HTTP/2, a gRPC call begins with the client's HEADERS frame, and ends with one of the server's that ends the stream.
fn copy_frames(mut from: UnixStream, mut to: UnixStream, calls: &AtomicI32) -> io::Result<()> {
    const HEADERS: u8 = 1;
    const END_STREAM: u8 = 1;
    let is_client = from.local_addr()?.as_pathname().is_some();
    let mut head = [0; 9];
    loop {
        from.read_exact(&mut head)?;
        let [high, middle, low, kind, flags, ..] = head;
        if kind == HEADERS && (is_client || flags & END_STREAM != 0) {
            calls.fetch_add(if is_client { 1 } else { -1 }, Ordering::SeqCst);
        }
        to.write_all(&head)?;
        io::copy(&mut (&from).take(u32::from_be_bytes([0, high, middle, low]).into()), &mut to)?;
    }
}

/// A step that lasts until the file `NAME.go` exists, and then a data source of each provider block.
fn stage(name: &str, after: &str) -> String {
    let wait = format!(": >{name}.waits; until [ -e {name}.go ]; do /bin/sleep 0.05; done");
    let step = format!("depends_on = [{after}]\nprovisioner \"local-exec\" {{ command = {wait:?} }}");
    let client = |(label, provider)| {
        let members = format!("provider = {provider}\ndepends_on = [terraform_data.{name}]");
        format!("data \"azurerm_client_config\" \"{name}_{label}\" {{\n{members}\n}}\n")
    };
    let clients = [("here", "azurerm"), ("there", "azurerm.other")].map(client).concat();
    format!("resource \"terraform_data\" \"{name}\" {{\n{step}\n}}\n{clients}")
}

#[test]
#[ignore = "needs azurerm"]
fn an_idle_block_keeps_its_connection_and_a_new_connection_reaches_no_other_blocks_azurerm() {
    for cli in [Tool::TERRAFORM_1_15, Tool::OPENTOFU_1_11] {
        let azure = simulator();
        let alias = format!("alias = \"other\"\nsubscription_id = \"{OTHER_SUBSCRIPTION_ID}\"\n{AZURERM_BLOCK}");
        let alias = format!("provider \"azurerm\" {{\n{alias}\n}}");
        let both = |name| format!("data.azurerm_client_config.{name}_here, data.azurerm_client_config.{name}_there");
        let stages = [stage("first", ""), stage("idle", &both("first")), stage("cut", &both("idle"))].concat();
        let mut tf = initialized(&azure, cli, &[&alias, &stages]);

        // A front whose CLI only says where it listens.
        let script = "#!/bin/sh\necho \"$TF_REATTACH_PROVIDERS\" >said; /bin/mv said entries; exec /bin/sleep 600";
        let start =
            format!("printf %s '{script}' >tofu; /bin/chmod +x tofu; exec terraform-provider-azfix exec ./tofu plan");
        let _front = tf.on_path(&tools::provider()).start_shell(&start);
        wait_until("the front listens", || tf.path("entries").exists());
        let (mut entries, sockets) = (tf.read("entries").parse::<Value>().unwrap(), tempfile::tempdir().unwrap());
        let address = &mut entries.as_object_mut().unwrap().values_mut().next().unwrap()["Addr"]["String"];
        let socket = sockets.path().join("relay");
        let connections = relay(UnixListener::bind(&socket).unwrap(), address.as_str().unwrap().into());
        *address = json!(socket);

        let apply =
            tf.without_exec().env("TF_REATTACH_PROVIDERS", entries.to_string()).file("first.go", "").start_apply();
        for (name, most_calls) in [("idle", 0), ("cut", i32::MAX)] {
            wait_until(name, || tf.path(&format!("{name}.waits")).exists());
            for (connection, calls) in connections.lock().unwrap().iter() {
                if calls.load(Ordering::SeqCst) <= most_calls {
                    // The CLI may have closed it already.
                    let _ = connection.shutdown(Shutdown::Both);
                }
            }
            fs::write(tf.path(&format!("{name}.go")), "").unwrap();
        }

        let run = apply.wait();
        for (label, subscription) in [("here", SUBSCRIPTION_ID), ("there", OTHER_SUBSCRIPTION_ID)] {
            run.assert_error_on(&format!("data.azurerm_client_config.cut_{label}"), &["Provider not configured"]);
            assert_eq!(tf.state(&format!("data.azurerm_client_config.idle_{label}"))["subscription_id"], subscription);
        }
    }
}
