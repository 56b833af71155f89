//! gRPC calls whose messages are bytes. Every reply is a stream, since on the wire a single reply is a stream of one.

use bytes::{Buf, BufMut, Bytes};
use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use hyper::body::Incoming;
use hyper::client::conn::http2::SendRequest;
use hyper::{Request, Response, Uri};
use tonic::body::Body;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::{Status, Streaming};

use crate::server::LARGEST_MESSAGE;

pub(crate) type Reply = BoxStream<'static, Result<Bytes, Status>>;

pub(crate) fn once(message: Result<Bytes, Status>) -> Reply {
    stream::iter([message]).boxed()
}

/// Answers a request with what `reply` makes of its message.
pub(crate) fn answer(
    request: Request<Incoming>,
    reply: impl Fn(Bytes) -> BoxFuture<'static, Reply> + Send + 'static,
) -> BoxFuture<'static, Response<Body>> {
    let service = tower::service_fn(move |request: tonic::Request<Bytes>| {
        let reply = reply(request.into_inner());
        async { Ok(tonic::Response::new(reply.await)) }.boxed()
    });
    let mut server = tonic::server::Grpc::new(Raw).max_decoding_message_size(LARGEST_MESSAGE);
    async move { server.server_streaming(service, request).await }.boxed()
}

/// Sends one request. Nothing here ever sends it again.
pub(crate) async fn call(
    connection: &SendRequest<Body>,
    path: &str,
    message: Bytes,
) -> Result<Streaming<Bytes>, Status> {
    let mut connection = connection.clone();
    let service = tower::service_fn(move |request| connection.send_request(request));
    let client = tonic::client::Grpc::with_origin(service, Uri::from_static("https://localhost"));
    let path = path.parse().map_err(|_| Status::unimplemented(path))?;
    let mut client = client.max_decoding_message_size(LARGEST_MESSAGE);
    Ok(client.server_streaming(tonic::Request::new(message), path, Raw).await?.into_inner())
}

struct Raw;

impl Codec for Raw {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put(message);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
