//! The plugin server: the handshake, the transport and the process's lifetime.
//! Only `front` also sees the wire protocol.

mod calls;
pub(crate) mod logging;
pub(crate) mod schemas;
mod service;
pub(crate) mod tls;
pub(crate) mod translation;
pub(crate) mod wire;

use std::convert::Infallible;
use std::error::Error;
use std::io::Write;
use std::net::Ipv4Addr;
use std::time::Duration;

use futures::StreamExt;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::transport::server::TcpIncoming;

use self::proto::plugin::Empty;
use self::proto::plugin::grpc_controller_server::{GrpcController, GrpcControllerServer};
use self::proto::tfplugin6::provider_server::ProviderServer;
use crate::provider::Provider;

#[allow(unreachable_pub, reason = "the generator makes every item `pub`")]
pub(crate) mod proto {
    #[allow(dead_code, reason = "a message that only groups a request and its response is never built")]
    pub(crate) mod tfplugin6 {
        include!(concat!(env!("OUT_DIR"), "/tfplugin6.rs"));
    }
    pub(crate) mod plugin {
        include!(concat!(env!("OUT_DIR"), "/plugin.rs"));
    }
}

pub(crate) const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
/// A plan request holds the resource three times over, certificates and all.
pub(crate) const LARGEST_MESSAGE: usize = 256 << 20;
/// Time for the answer to `Shutdown` to leave. Terraform keeps its connection open, so that cannot be waited for.
const LAST_WORDS: Duration = Duration::from_millis(100);

/// Whether Terraform started this process, rather than a person.
pub fn is_launched_by_terraform() -> bool {
    std::env::var("TF_PLUGIN_MAGIC_COOKIE").is_ok_and(|cookie| cookie == COOKIE)
}

/// Serves Terraform until it says to shut down.
pub async fn serve() -> Result<(), Box<dyn Error>> {
    logging::Logger::ToCli.start();
    let offered = std::env::var("PLUGIN_PROTOCOL_VERSIONS").ok();
    if offered.is_some_and(|offered| !offered.split(',').any(|version| version.trim() == "6")) {
        return Err("azfix speaks plugin protocol 6, which needs Terraform 1.0 or newer".into());
    }
    let identity = tls::Identity::new()?;
    let (tls, certificate) = match std::env::var("PLUGIN_CLIENT_CERT") {
        Ok(client) => (Some(identity.acceptor(&client)?), identity.announcement()),
        // Terraform's own switch for debugging, which only the user can set.
        Err(_) if std::env::var_os("TF_DISABLE_PLUGIN_TLS").is_some() => (None, String::new()),
        Err(_) => return Err("azfix serves only over mutual TLS, and PLUGIN_CLIENT_CERT is not set".into()),
    };

    let (stop, shutdown) = (CancellationToken::new(), CancellationToken::new());
    outlive_signals(stop.clone())?;
    #[cfg(unix)]
    tokio::spawn(end_with_parent(shutdown.clone()));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let mut stdout = std::io::stdout();
    writeln!(stdout, "1|6|tcp|{}|grpc|{certificate}", listener.local_addr()?)?;
    stdout.flush()?;

    // Nagle's algorithm would hold back each small answer.
    let connections = TcpIncoming::from(listener).with_nodelay(Some(true)).filter_map(async |it| it.ok());
    let router = tonic::transport::Server::builder()
        .add_service(
            ProviderServer::new(service::Service(Provider::new(stop))).max_decoding_message_size(LARGEST_MESSAGE),
        )
        .add_service(GrpcControllerServer::new(Controller(shutdown.clone())));
    let server = async {
        match tls {
            Some(tls) => {
                router.serve_with_incoming_shutdown(tls::accept_all(tls, connections), shutdown.cancelled()).await
            }
            None => {
                router.serve_with_incoming_shutdown(connections.map(Ok::<_, Infallible>), shutdown.cancelled()).await
            }
        }
    };
    tokio::select! {
        served = server => Ok(served?),
        () = async { shutdown.cancelled().await; tokio::time::sleep(LAST_WORDS).await } => Ok(()),
    }
}

/// Ctrl-C and SIGTERM reach the whole process group. Dying of them would lose whatever is being created, so the
/// provider lives on until Terraform has collected the state and shuts it down.
#[cfg(unix)]
pub(crate) fn outlive_signals(stop: CancellationToken) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    // A handler stays in place once it is registered. Terraform follows Ctrl-C with `StopProvider`.
    drop(signal(SignalKind::interrupt())?);
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::spawn(async move {
        terminate.recv().await;
        stop.cancel();
    });
    Ok(())
}

/// If Terraform is killed, no one is left to shut down a provider that outlives signals.
#[cfg(unix)]
async fn end_with_parent(shutdown: CancellationToken) {
    parent_has_ended(std::os::unix::process::parent_id(), Duration::from_secs(1)).await;
    shutdown.cancel();
}

/// Returns once `parent` is no longer this process's parent.
#[cfg(unix)]
pub(crate) async fn parent_has_ended(parent: u32, poll: Duration) {
    while std::os::unix::process::parent_id() == parent {
        tokio::time::sleep(poll).await;
    }
}

/// Terraform takes Ctrl-Break as it takes Ctrl-C, and both reach every process of the console.
#[cfg(windows)]
fn outlive_signals(_: CancellationToken) -> std::io::Result<()> {
    let mut interrupts = tokio::signal::windows::ctrl_c()?;
    let mut breaks = tokio::signal::windows::ctrl_break()?;
    // Here a handler counts only while something listens.
    tokio::spawn(async move { while interrupts.recv().await.is_some() {} });
    tokio::spawn(async move { while breaks.recv().await.is_some() {} });
    Ok(())
}

struct Controller(CancellationToken);

#[tonic::async_trait]
impl GrpcController for Controller {
    async fn shutdown(&self, _: tonic::Request<Empty>) -> tonic::Result<tonic::Response<Empty>> {
        self.0.cancel();
        Ok(tonic::Response::new(Empty {}))
    }
}
