//! HTTPS on loopback.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::NamedTempFile;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

use super::{Shared, exchange};

/// A listening server, which stops when this is dropped.
pub struct Server {
    pub host: String,
    pub ca_file: NamedTempFile,
    _stop: oneshot::Sender<()>,
}

pub fn start(shared: Arc<Shared>) -> Result<Server> {
    let (acceptor, ca_pem) = throwaway_tls()?;
    let ca_file = NamedTempFile::with_suffix(".pem")?;
    std::fs::write(&ca_file, ca_pem)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // The caller may be inside a runtime of its own, where this one must not block.
    let socket = std::net::TcpListener::bind("127.0.0.1:0")?;
    socket.set_nonblocking(true)?;
    let host = socket.local_addr()?.to_string();
    let listener = {
        let _context = runtime.enter();
        TcpListener::from_std(socket)?
    };
    let (stop, stopped) = oneshot::channel();
    runtime.spawn(async move {
        loop {
            if let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(connection(socket, acceptor.clone(), shared.clone()));
            }
        }
    });
    std::thread::spawn(move || {
        let _ = runtime.block_on(stopped);
        runtime.shutdown_background();
    });
    Ok(Server { host, ca_file, _stop: stop })
}

fn throwaway_tls() -> Result<(TlsAcceptor, String)> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "azfix simulator CA");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    let key = KeyPair::generate()?;
    let certificate = CertificateParams::new(["127.0.0.1".into(), "localhost".into()])?.signed_by(&key, &authority)?;
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key.into())?;
    Ok((TlsAcceptor::from(Arc::new(config)), authority.pem()))
}

async fn connection(socket: TcpStream, acceptor: TlsAcceptor, shared: Arc<Shared>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let stream = TokioIo::new(acceptor.accept(socket).await?);
    let service = hyper::service::service_fn(|request: hyper::Request<Incoming>| {
        let shared = shared.clone();
        async move {
            let (head, body) = request.into_parts();
            let request = hyper::Request::from_parts(head, body.collect().await.map_err(io::Error::other)?.to_bytes());
            let latency = shared.lock().behaviour.latency;
            // Faults may block, and Azure performs a request even when its sender has gone.
            let response = tokio::task::spawn_blocking(move || exchange::answer(&shared, request)).await?;
            if !latency.is_zero() {
                tokio::time::sleep(latency).await;
            }
            io::Result::Ok(response.ok_or(io::ErrorKind::ConnectionAborted)?)
        }
    });
    hyper::server::conn::http1::Builder::new().serve_connection(stream, service).await.map_err(io::Error::other)
}
