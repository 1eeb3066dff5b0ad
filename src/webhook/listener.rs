//! The TLS listener, and the limits on its connections.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::{Extension, Router};
use axum_server::Handle;
use axum_server::accept::Accept;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::net::TcpStream;
use tokio::sync::Semaphore;

/// An API server closes its idle connections after 90 s, and does not retry a call that races a close of ours.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

/// An API server opens one for each concurrent call, and by default admits 600 requests at once.
const MAX_CONNECTIONS: usize = 4096;

/// An API server speaks HTTP/2 only to a webhook on its own host, and fills each connection before it opens the next.
const MAX_HTTP2_CONNECTIONS: usize = 512;

/// What a connection, or an HTTP/2 stream, may hold of a body that nothing is reading yet. It is outside the
/// budgets of the lanes, so only the limits on connections and streams bound it.
const BUFFER_BYTES: u32 = 32 << 10;
const MAX_STREAMS: u32 = 8;

/// Serves `router` over HTTP/1.1 and HTTP/2 until `handle` says to stop.
pub async fn serve_tls(
    listener: TcpListener,
    tls: RustlsConfig,
    router: Router,
    handle: Handle<SocketAddr>,
) -> io::Result<()> {
    let acceptor = LimitedAcceptor {
        tls: RustlsAcceptor::new(tls),
        handle: handle.clone(),
        http2_connections: Arc::new(Semaphore::new(MAX_HTTP2_CONNECTIONS)),
    };
    let mut server = axum_server::from_tcp(listener)?
        .acceptor(acceptor)
        .handle(handle)
        .first_request_timeout(IDLE_TIMEOUT)
        .accept_error_handler(log_failed_connection);
    let builder = server.http_builder();
    builder.http1().header_read_timeout(IDLE_TIMEOUT).max_buf_size(BUFFER_BYTES as usize);
    builder
        .http2()
        .keep_alive_interval(IDLE_TIMEOUT)
        .max_concurrent_streams(MAX_STREAMS)
        .initial_stream_window_size(BUFFER_BYTES)
        // Streams that wait must not use up the window of those that are being read.
        .initial_connection_window_size(BUFFER_BYTES * MAX_STREAMS);
    server.serve(router.into_make_service()).await
}

/// A refused handshake is how a wrong `caBundle` shows here. A peer that just hangs up is a probe or a scan.
fn log_failed_connection(peer: Option<&SocketAddr>, error: &io::Error) {
    let peer = peer.map(tracing::field::display);
    match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset => {
            tracing::debug!(peer, %error, "connection failed")
        }
        _ => tracing::warn!(peer, %error, "connection failed"),
    }
}

type TlsStream = <RustlsAcceptor as Accept<TcpStream, ()>>::Stream;

/// Makes the TLS handshake, and closes connections past the limits.
#[derive(Clone)]
struct LimitedAcceptor {
    tls: RustlsAcceptor,
    handle: Handle<SocketAddr>,
    http2_connections: Arc<Semaphore>,
}

impl LimitedAcceptor {
    async fn handshake(self, stream: TcpStream, router: Router) -> io::Result<(TlsStream, Router)> {
        if self.handle.connection_count() > MAX_CONNECTIONS {
            return Err(io::Error::other(format!("past the limit of {MAX_CONNECTIONS} connections")));
        }
        stream.set_nodelay(true)?;
        let (stream, _) = self.tls.accept(stream, ()).await?;
        let (_, session) = stream.get_ref();
        if session.alpn_protocol() != Some(b"h2") {
            return Ok((stream, router));
        }
        let Ok(place) = self.http2_connections.try_acquire_owned() else {
            return Err(io::Error::other(format!(
                "past the limit of {MAX_HTTP2_CONNECTIONS} HTTP/2 connections"
            )));
        };
        // The router lives as long as the connection, and so holds its place.
        Ok((stream, router.layer(Extension(Arc::new(place)))))
    }
}

impl Accept<TcpStream, Router> for LimitedAcceptor {
    type Stream = TlsStream;
    type Service = Router;
    type Future = BoxFuture<'static, io::Result<(TlsStream, Router)>>;

    fn accept(&self, stream: TcpStream, router: Router) -> Self::Future {
        self.clone().handshake(stream, router).boxed()
    }
}
