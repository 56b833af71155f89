//! Stand-ins for what surrounds a provider: the Azure CLI, a managed identity endpoint and a proxy.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{OTHER_TENANT_ID, SUBSCRIPTION_ID, TENANT_ID};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A script named `az`, alone in a folder that serves as `PATH`.
pub struct AzureCli(TempDir);

impl AzureCli {
    /// One whose default subscription is the simulator's.
    pub fn logged_in(azure: &Simulator) -> Self {
        Self::showing(azure, &json!({"id": SUBSCRIPTION_ID, "tenantId": TENANT_ID}))
    }

    /// One that answers `az account show` with `account`.
    pub fn showing(azure: &Simulator, account: &Value) -> Self {
        let token = |tenant| {
            let token = azure.issue_token(tenant);
            json!({"accessToken": token, "expires_on": 4_102_444_800_u64, "tokenType": "Bearer"})
        };
        Self::running(&format!(
            r#"case "$*" in
                 *--tenant*--subscription* | *--subscription*--tenant*) echo "ERROR: give only one" >&2; exit 1 ;;
                 "account show"*) echo '{account}' ;;
                 *{OTHER_TENANT_ID}*) echo '{}' ;;
                 *) echo '{}' ;;
               esac"#,
            token(OTHER_TENANT_ID),
            token(TENANT_ID),
        ))
    }

    pub fn running(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (az, calls) = (folder.path().join("az"), folder.path().join("calls"));
        fs::write(&az, format!("#!/bin/sh\necho \"$*\" >> '{}'\n{script}\n", calls.display())).unwrap();
        fs::set_permissions(az, fs::Permissions::from_mode(0o755)).unwrap();
        Self(folder)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// The arguments of each call since this was last asked.
    pub fn take_calls(&self) -> Vec<String> {
        let file = self.folder().join("calls");
        let calls = fs::read_to_string(&file).unwrap_or_default();
        fs::write(file, "").unwrap();
        calls.lines().map(String::from).collect()
    }
}

/// Plain HTTP on loopback.
pub struct Server {
    pub url: String,
    heads: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// A managed identity endpoint. Like Azure's, it gives its numbers as strings.
    pub fn managed_identity(azure: &Simulator, lifetime: u32) -> Self {
        Self::recovering_identity(azure, lifetime, &[])
    }

    /// One that first answers with each of `statuses`.
    pub fn recovering_identity(azure: &Simulator, lifetime: u32, statuses: &'static [u16]) -> Self {
        let (azure, statuses) = (azure.clone(), Mutex::new(statuses.iter()));
        Self::replying(move || match statuses.lock().unwrap().next() {
            Some(&status) => (status, json!({"error": "not_now"})),
            None => (200, json!({"access_token": azure.issue_token(TENANT_ID), "expires_in": lifetime.to_string()})),
        })
    }

    pub fn answering(status: u16, body: impl Fn() -> Value + Send + Sync + 'static) -> Self {
        Self::replying(move || (status, body()))
    }

    fn replying(reply: impl Fn() -> (u16, Value) + Send + Sync + 'static) -> Self {
        Self::start(move |_, mut client| {
            let (status, body) = reply();
            let body = body.to_string();
            write!(client, "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
        })
    }

    /// A proxy that tunnels to the simulator and nowhere else.
    pub fn proxy(azure: &Simulator) -> Self {
        let host = azure.host().to_owned();
        Self::start(move |head, mut client| {
            if !head.starts_with(&format!("CONNECT {host} ")) {
                return client.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n");
            }
            let server = TcpStream::connect(&host)?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            let relay = |mut from: &TcpStream, mut to: &TcpStream| {
                let _ = io::copy(&mut from, &mut to);
                to.shutdown(Shutdown::Write)
            };
            std::thread::scope(|scope| {
                scope.spawn(|| relay(&client, &server));
                relay(&server, &client)
            })
        })
    }

    fn start(answer: impl Fn(&str, TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), heads: Arc::default() };
        let (heads, answer) = (server.heads.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let lines = BufReader::new(&client).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                heads.lock().unwrap().push(percent_encoding::percent_decode_str(&head).decode_utf8_lossy().into());
                let answer = answer.clone();
                std::thread::spawn(move || answer(&head, client));
            }
        });
        server
    }

    /// The first line and the headers of each request since this was last asked, percent-decoded.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.heads.lock().unwrap())
    }
}
