//! The part of kube-proxy: it carries the API server's calls to a Service on to a ready replica.
//!
//! The API server sends all traffic for the cluster's network to the socket that its egress selector names,
//! as HTTP `CONNECT`. So a webhook is registered by service reference, on port 443, as in production.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, UnixListener, UnixStream};
use tokio::sync::{RwLock, watch};
use tokio::task::AbortHandle;

use super::api::RUNTIME;
use super::replica::ops_get;

type Routes = Arc<Mutex<HashMap<String, Service>>>;

pub struct Relay {
    routes: Routes,
    listener: AbortHandle,
}

impl Relay {
    pub fn listen(socket: &Path) -> Self {
        let listener = RUNTIME.block_on(async { UnixListener::bind(socket) }).unwrap();
        let routes = Routes::default();
        let known = routes.clone();
        let accepting = RUNTIME.spawn(async move {
            while let Ok((caller, _)) = listener.accept().await {
                tokio::spawn(carry(caller, known.clone()));
            }
        });
        Self { routes, listener: accepting.abort_handle() }
    }

    /// Routes one port of a stored Service.
    pub fn route(&self, service: &Value, port: &Value) -> Service {
        let address = format!("{}:{}", service["spec"]["clusterIP"].as_str().unwrap(), port["port"]);
        self.routes.lock().unwrap().entry(address).or_default().clone()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

/// The two addresses of a replica.
#[derive(Clone, Copy, PartialEq)]
pub struct Endpoint {
    pub webhook: SocketAddr,
    pub ops: SocketAddr,
}

/// The replicas behind one address.
#[derive(Clone, Default)]
pub struct Service(Arc<State>);

#[derive(Default)]
struct State {
    endpoints: Mutex<Vec<Endpoint>>,
    connections: AtomicUsize,
    hang_up: watch::Sender<()>,
    /// Each open connection holds this for reading.
    open: RwLock<()>,
}

impl Service {
    /// How many connections the API server has asked for.
    pub fn connections(&self) -> usize {
        self.0.connections.load(Ordering::Relaxed)
    }

    /// Closes every connection, and waits until the API server knows, so its next call needs a new handshake.
    /// A call that is under way fails.
    pub fn disconnect(&self) {
        self.0.hang_up.send_replace(());
        drop(self.0.open.blocking_write());
    }

    pub(super) fn add(&self, endpoint: Endpoint) {
        self.0.endpoints.lock().unwrap().push(endpoint);
    }

    pub(super) fn remove(&self, endpoint: Endpoint) {
        self.0.endpoints.lock().unwrap().retain(|other| *other != endpoint);
    }

    /// Connects to each ready replica in turn.
    async fn connect(&self) -> io::Result<TcpStream> {
        let mut endpoints = self.0.endpoints.lock().unwrap().clone();
        let turn = self.0.connections.fetch_add(1, Ordering::Relaxed).checked_rem(endpoints.len());
        endpoints.rotate_left(turn.unwrap_or(0));
        for endpoint in endpoints {
            if matches!(ops_get(endpoint.ops, "/readyz").await, Ok((200, _))) {
                let stream = TcpStream::connect(endpoint.webhook).await?;
                stream.set_nodelay(true)?;
                return Ok(stream);
            }
        }
        Err(io::ErrorKind::ConnectionRefused.into())
    }
}

async fn carry(caller: UnixStream, routes: Routes) -> io::Result<()> {
    let mut caller = BufReader::new(caller);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && caller.read_line(&mut head).await? > 0 {}
    let target = head.split(' ').nth(1).unwrap_or_default();
    let service = routes.lock().unwrap().get(target).cloned().unwrap_or_default();

    let _open = service.0.open.read().await;
    let mut hang_up = service.0.hang_up.subscribe();
    let Ok(mut replica) = service.connect().await else {
        return caller.write_all(b"HTTP/1.1 503 No Ready Replica\r\n\r\n").await;
    };
    caller.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    tokio::select! {
        copied = tokio::io::copy_bidirectional(&mut caller, &mut replica) => copied.map(drop),
        _ = hang_up.changed() => {
            caller.shutdown().await?;
            tokio::io::copy(&mut caller, &mut tokio::io::sink()).await.map(drop)
        }
    }
}
