//! HTTPS on loopback, and the path of one request: log, fault, answer.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Result;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use serde_json::Value;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

use super::faults::Effect;
use super::json::guid;
use super::operations::Interference;
use super::reply::Reply;
use super::{Shared, router};
use crate::Request;

/// A listening server, which stops when this is dropped.
pub struct Server {
    pub host: String,
    pub ca_pem: String,
    _stop: oneshot::Sender<()>,
}

pub fn start(shared: Arc<Shared>) -> Result<Server> {
    let (acceptor, ca_pem) = throwaway_tls()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
    let host = listener.local_addr()?.to_string();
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
    Ok(Server { host, ca_pem, _stop: stop })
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
    let service = hyper::service::service_fn(|request| {
        let shared = shared.clone();
        async move {
            let request = decode(request).await?;
            // Faults may block, and Azure performs a request even when its sender has gone.
            let reply = tokio::task::spawn_blocking(move || exchange(&shared, &request)).await?;
            encode(reply.ok_or(io::ErrorKind::ConnectionAborted)?)
        }
    });
    hyper::server::conn::http1::Builder::new().serve_connection(stream, service).await.map_err(io::Error::other)
}

async fn decode(request: hyper::Request<Incoming>) -> io::Result<Request> {
    let (head, body) = request.into_parts();
    let bytes = body.collect().await.map_err(io::Error::other)?.to_bytes();
    let path = percent_decode_str(head.uri.path()).decode_utf8_lossy();
    // Old azurerm versions double the slash after the host, and ARM does not mind.
    let path: String =
        path.split('/').filter(|segment| !segment.is_empty()).flat_map(|segment| ["/", segment]).collect();
    let headers =
        head.headers.iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap_or_default().into()));
    let mut request = Request::new(head.method.as_str(), &path, Value::Null);
    request.query = head.uri.query().unwrap_or_default().into();
    request.headers = headers.collect();
    if request.header("content-type").is_some_and(|kind| kind.contains("x-www-form-urlencoded")) {
        request.body = url::form_urlencoded::parse(&bytes).collect();
    } else if !bytes.is_empty() {
        request.body = serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
    }
    Ok(request)
}

fn encode(reply: Reply) -> io::Result<hyper::Response<Full<Bytes>>> {
    let mut response = hyper::Response::builder().status(reply.status);
    if !reply.headers.iter().any(|(name, _)| name == "x-ms-request-id") {
        response = response.header("x-ms-request-id", guid());
    }
    if let Some(etag) = reply.body["etag"].as_str() {
        response = response.header("etag", if etag.ends_with('"') { etag.into() } else { format!("\"{etag}\"") });
    }
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    let (response, body) = match reply.body {
        Value::Null => (response, String::new()),
        Value::String(html) => (response.header("content-type", "text/html"), html),
        json => (response.header("content-type", "application/json; charset=utf-8"), json.to_string()),
    };
    response.body(Full::from(body)).map_err(io::Error::other)
}

/// Gives the reply, or none if the connection is to be dropped.
fn exchange(shared: &Shared, request: &Request) -> Option<Reply> {
    let (entry, fault) = shared.change(|azure| {
        azure.log.push(request.clone());
        let subject = azure.subject_of(&request.path);
        let mut faults = azure.faults.iter_mut().enumerate();
        (azure.log.len() - 1, faults.find_map(|(index, fault)| Some((index, fault.strike(request, &subject)?))))
    });
    let struck_by = fault.as_ref().map(|(index, _)| *index);
    let plainly = || perform(shared, request, Interference::default());
    let reply = match fault {
        None => Some(plainly()),
        Some((_, Effect::Answer(reply))) => Some(reply),
        Some((_, Effect::Amend(headers))) => {
            let mut reply = plainly();
            reply.headers.retain(|(own, _)| headers.iter().all(|(name, _)| name != own));
            reply.headers.extend(headers);
            Some(reply)
        }
        Some((_, Effect::FailOperation(error))) => {
            Some(perform(shared, request, Interference { error: Some(error), held_by: None }))
        }
        Some((index, Effect::HoldOperation)) => {
            Some(perform(shared, request, Interference { error: None, held_by: Some(index) }))
        }
        Some((_, Effect::LoseReply)) => {
            plainly();
            Some(Reply::error(504, "GatewayTimeout", "The gateway did not receive a response within the time allowed."))
        }
        Some((_, Effect::DropConnection)) => {
            plainly();
            None
        }
        Some((index, Effect::Stall)) => {
            shared.wait(|azure| azure.faults[index].released.then_some(())).map(|()| plainly())
        }
        Some((_, Effect::Run(action))) => {
            action();
            Some(plainly())
        }
    };
    shared.change(|azure| {
        azure.log[entry].status = reply.as_ref().map_or(0, |reply| reply.status);
        if let Some(index) = struck_by {
            azure.faults[index].landed = true;
        }
    });
    reply
}

fn perform(shared: &Shared, request: &Request, interference: Interference) -> Reply {
    shared.change(|azure| {
        let held_by = interference.held_by.filter(|fault| !azure.faults[*fault].released);
        azure.interference = Interference { held_by, ..interference };
        // Handlers index freely into the body, so JSON of the wrong shape ends in a panic.
        let answer = catch_unwind(AssertUnwindSafe(|| router::serve(azure, request)));
        azure.interference = Interference::default();
        match answer {
            Ok(Ok(reply) | Err(reply)) => reply,
            Err(_) => Reply::error(400, "InvalidRequestContent", "The simulator could not make sense of the body."),
        }
    })
}
