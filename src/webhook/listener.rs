//! The TLS listener, and the limits on its connections.

use std::future::{Ready, ready};
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

use axum::Router;
use axum_server::Handle;
use axum_server::accept::Accept;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use tokio::net::TcpStream;

/// An API server closes its idle connections after 90 s, and does not retry a call that races a close of ours.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

/// An API server opens one for each concurrent call, and by default admits 600 requests at once.
const MAX_CONNECTIONS: usize = 4096;

/// What a connection, or an HTTP/2 stream, may hold of a body that is waiting for its turn.
const BUFFER_BYTES: u32 = 64 << 10;
const MAX_STREAMS: u32 = 32;

/// Serves `router` over HTTP/1.1 and HTTP/2 until `handle` says to stop.
pub async fn serve_tls(
    listener: TcpListener,
    tls: RustlsConfig,
    router: Router,
    handle: Handle<SocketAddr>,
) -> io::Result<()> {
    let mut server = axum_server::from_tcp(listener)?
        .acceptor(RustlsAcceptor::new(tls).acceptor(Doorman(handle.clone())))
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

/// Turns connections away past the limit.
#[derive(Clone)]
struct Doorman(Handle<SocketAddr>);

impl<S> Accept<TcpStream, S> for Doorman {
    type Stream = TcpStream;
    type Service = S;
    type Future = Ready<io::Result<(TcpStream, S)>>;

    fn accept(&self, stream: TcpStream, service: S) -> Self::Future {
        if self.0.connection_count() > MAX_CONNECTIONS {
            return ready(Err(io::Error::other(format!("past the limit of {MAX_CONNECTIONS} connections"))));
        }
        ready(stream.set_nodelay(true).map(|()| (stream, service)))
    }
}
