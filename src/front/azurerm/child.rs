//! One azurerm process, started as the CLI would start it.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, Stream, TryStreamExt};
use hyper::client::conn::http2::{self, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{ChildStderr, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::body::Body;
use tonic::{Code, Status};

use super::stderr;
use crate::front::Refusal;
use crate::front::wire::{grpc, methods, protobuf};
use crate::server::{self, tls};
use crate::value::{Diagnostic, Diagnostics};

/// As long as the CLI waits for a provider's first line.
const START_PATIENCE: Duration = Duration::from_secs(60);
/// The time from a broken connection to the end of the process and of its stderr.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Dropping it kills the process.
pub(crate) struct Child {
    connection: SendRequest<Body>,
    end: Shared<BoxFuture<'static, End>>,
    has_shown_trace: AtomicBool,
    _running: DropGuard,
}

#[derive(Clone, Default)]
struct End {
    status: String,
    trace: String,
}

/// Why a call has no reply.
pub(crate) enum Fault {
    /// azurerm's own answer, which the CLI gets as it is.
    Status(Status),
    Diagnostics(Diagnostics),
}

impl<T: Into<Diagnostics>> From<T> for Fault {
    fn from(diagnostics: T) -> Self {
        Self::Diagnostics(diagnostics.into())
    }
}

impl Child {
    /// azurerm makes its socket in the folder `sockets`.
    pub(crate) async fn start(program: &Path, sockets: &Path) -> Result<Self, Refusal> {
        let identity = tls::Identity::new()?;
        let mut process = Command::new(program)
            .env("TF_PLUGIN_MAGIC_COOKIE", server::COOKIE)
            .env("PLUGIN_PROTOCOL_VERSIONS", "5")
            .env("PLUGIN_CLIENT_CERT", identity.pem())
            .env("PLUGIN_UNIX_SOCKET_DIR", sockets)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot start {}: {error}", program.display()))?;
        log::debug!("Started azurerm as process {}", process.id().unwrap_or_default());
        let (stdout, stderr) = process.stdout.take().zip(process.stderr.take()).ok_or("azurerm has no output")?;
        let unwanted = CancellationToken::new();
        let end = tokio::spawn(supervise(process, stderr, unwanted.clone())).map(Result::unwrap_or_default);
        let (end, running) = (end.boxed().shared(), unwanted.drop_guard());

        let connection = match timeout(START_PATIENCE, connect(stdout, identity)).await {
            Ok(Ok(connection)) => connection,
            Ok(Err(error)) => {
                let End { status, trace } = timeout(LAST_WORDS, end).await.unwrap_or_default();
                let text = format!("{} did not start: {error}. {status}\n{trace}", program.display());
                return Err(text.trim_end().into());
            }
            Err(_) => return Err(format!("{} did not start within {START_PATIENCE:?}", program.display()).into()),
        };
        tokio::spawn(drain_stdio(connection.clone()));
        Ok(Self { connection, end, has_shown_trace: AtomicBool::new(false), _running: running })
    }

    /// Forwards a call. The process lives at least as long as the replies.
    pub(crate) fn stream(
        self: Arc<Self>,
        method: &str,
        request: Bytes,
    ) -> impl Stream<Item = Result<Bytes, Fault>> + use<> {
        let (connection, path) = (self.connection.clone(), format!("{}{method}", methods::SERVICE));
        let replies = futures::stream::once(async move { grpc::call(&connection, &path, request).await }).try_flatten();
        replies.or_else(move |status| Arc::clone(&self).explain(status).map(Err))
    }

    /// Like [`stream`](Self::stream), for a method with one reply.
    pub(crate) async fn call(self: &Arc<Self>, method: &str, request: Bytes) -> Result<Bytes, Fault> {
        let mut replies: Vec<Bytes> = Box::pin(Arc::clone(self).stream(method, request).try_collect()).await?;
        replies.pop().ok_or_else(|| Fault::Status(Status::internal("azurerm sent no reply")))
    }

    async fn explain(self: Arc<Self>, status: Status) -> Fault {
        if status.code() == Code::Unimplemented {
            return Fault::Status(status);
        }
        let Ok(End { status, trace }) = timeout(LAST_WORDS, self.end.clone()).await else {
            return Fault::Status(status);
        };
        let mut detail = format!(
            "azfix had forwarded this call to azurerm. {status} A write that was under way is not repeated, and may \
             have taken effect."
        );
        if !trace.is_empty() && !self.has_shown_trace.swap(true, Ordering::Relaxed) {
            let indented: String = trace.lines().map(|line| format!("\n  {line}")).collect();
            detail += &format!("\n\nStack trace from azurerm:\n{indented}");
        }
        Diagnostic::error("azurerm has crashed", detail).into()
    }
}

async fn supervise(mut process: tokio::process::Child, stderr: ChildStderr, unwanted: CancellationToken) -> End {
    let trace = tokio::spawn(stderr::follow(stderr));
    if unwanted.run_until_cancelled(process.wait()).await.is_none() {
        log::debug!("Retiring azurerm, process {}", process.id().unwrap_or_default());
        // It can only fail if the process has ended already.
        let _ = process.start_kill();
    }
    let status = process.wait().await.map(|status| format!("It ended with {status}.")).unwrap_or_default();
    // A program that azurerm has started may keep its stderr open.
    let trace = timeout(LAST_WORDS / 2, trace).await.ok().and_then(Result::ok).unwrap_or_default();
    End { status, trace }
}

/// Reads the handshake line, and connects by mutual TLS to the certificate that it announces.
async fn connect(stdout: ChildStdout, identity: tls::Identity) -> Result<SendRequest<Body>, Refusal> {
    let mut stdout = BufReader::new(stdout);
    let mut line = String::new();
    stdout.read_line(&mut line).await?;
    tokio::spawn(async move { tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await });
    let ["1", "5", "unix", socket, "grpc", certificate, ..] = line.trim_end().split('|').collect::<Vec<_>>()[..] else {
        return Err(format!("its first line is {:?}, not the handshake of protocol 5", line.trim_end()).into());
    };

    let certificate = BASE64_STANDARD_NO_PAD.decode(certificate)?.into();
    let stream = identity.connect(UnixStream::connect(socket).await?, certificate).await?;
    let (requests, connection) = http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(requests)
}

/// What azurerm prints once it serves comes by this stream. It would block in printing if no one read it.
async fn drain_stdio(connection: SendRequest<Body>) -> Result<(), Status> {
    let mut chunks = grpc::call(&connection, "/plugin.GRPCStdio/StreamStdio", Bytes::new()).await?;
    while let Some(chunk) = chunks.message().await? {
        String::from_utf8_lossy(protobuf::field(&chunk, 2)).lines().for_each(stderr::log);
    }
    Ok(())
}
