//! Accepting the CLI's connections. Each is one provider instance.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, pending, ready};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustix::process::{Pid, test_kill_process};
use tokio::net::{UnixListener, UnixStream};
use tonic::Status;
use tonic::body::Body;

use super::router::{Front, Instance};
use super::wire::{grpc, methods};
use super::wrapper::reattach;
use crate::value::Diagnostic;

/// The CLI opens these on each connection, and a provider keeps them open. A connection with no open call is closed
/// after 30 minutes and dialled again, with no second `Configure`.
const LASTING_STREAMS: [&str; 2] = ["/plugin.GRPCStdio/StreamStdio", "/plugin.GRPCBroker/StartStream"];

/// Serves the first process that connects, and another only once that one has ended.
pub(super) async fn accept_all(listener: UnixListener, front: Arc<Front>) {
    let mut cli = None;
    loop {
        let stream = accept(&listener).await;
        let caller = stream.peer_cred().ok().and_then(|peer| Pid::from_raw(peer.pid()?));
        cli = cli.filter(|&process| test_kill_process(process).is_ok()).or(caller);
        let instance = (caller == cli).then(|| Arc::new(Instance::new(Arc::clone(&front))));
        tokio::spawn(serve(stream, instance.ok_or_else(nested_run)));
    }
}

/// Answers every call with this error.
pub(super) async fn refuse_all(listener: UnixListener, refusal: Diagnostic) {
    loop {
        tokio::spawn(serve(accept(&listener).await, Err(refusal.clone())));
    }
}

async fn accept(listener: &UnixListener) -> UnixStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return stream,
            // The process is out of file descriptors, which passes.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn serve(stream: UnixStream, instance: Result<Arc<Instance>, Diagnostic>) {
    let service = service_fn(|request| answer(request, instance.clone()).map(Ok::<_, Infallible>));
    let mut server = http2::Builder::new(TokioExecutor::new());
    // An error is no news: the CLI opens a connection and drops it, to see that the provider is there.
    let _ = server.max_concurrent_streams(None).serve_connection(TokioIo::new(stream), service).await;
}

fn answer(
    request: Request<Incoming>,
    instance: Result<Arc<Instance>, Diagnostic>,
) -> BoxFuture<'static, Response<Body>> {
    if LASTING_STREAMS.contains(&request.uri().path()) {
        return pending().boxed();
    }
    let Some(method) = request.uri().path().strip_prefix(methods::SERVICE).map(str::to_owned) else {
        return ready(Status::unimplemented("").into_http()).boxed();
    };
    grpc::answer(request, move |message| match &instance {
        Ok(instance) => Arc::clone(instance).route(method.clone(), message).boxed(),
        Err(refusal) => ready(grpc::once(methods::failure(&method, refusal.clone().into()))).boxed(),
    })
}

/// A CLI under `local-exec` inherits the variable. Serving it would use the outer run's azurerm, folder and sign-in.
fn nested_run() -> Diagnostic {
    let variable = reattach::VARIABLE;
    let detail = format!(
        "This run has inherited {variable} from another that runs under `terraform-provider-azfix exec`. Start it \
         through a link to azfix or an `exec` of its own, or unset {variable} for it."
    );
    Diagnostic::error("azfix is serving another run", detail)
}
