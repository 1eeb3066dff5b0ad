//! A faulty network between a replica and its API server.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use super::ControlPlane;
use super::api::RUNTIME;

/// What the proxy does with every connection, old or new.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// Carries its bytes.
    Open,
    /// Keeps it open and carries nothing, until the link changes again.
    Stalled,
    /// Closes it.
    Refusing,
}

/// A TCP proxy on loopback. The API server's own calls to the webhook do not go through it.
pub struct Proxy {
    /// The administrator's, by way of the proxy.
    pub kubeconfig: PathBuf,
    link: watch::Sender<Link>,
}

impl Proxy {
    pub fn to(plane: &ControlPlane) -> Self {
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let kubeconfig = plane.kubeconfig_through(listener.local_addr().unwrap());
        let (link, state) = watch::channel(Link::Open);
        let server = plane.address();
        RUNTIME.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(carry(client, server, state.clone()));
            }
        });
        Self { kubeconfig, link }
    }

    pub fn set(&self, link: Link) {
        self.link.send_replace(link);
    }
}

async fn carry(mut client: TcpStream, server: SocketAddr, mut link: watch::Receiver<Link>) -> io::Result<()> {
    let mut server = TcpStream::connect(server).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    // One future for the whole connection, so that a stall loses none of the bytes that it holds.
    let mut copying = std::pin::pin!(tokio::io::copy_bidirectional(&mut client, &mut server));
    loop {
        let now = *link.borrow_and_update();
        if now == Link::Refusing {
            return Ok(());
        }
        tokio::select! {
            biased;
            changed = link.changed() => changed.map_err(io::Error::other)?,
            copied = &mut copying, if now == Link::Open => return copied.map(drop),
        }
    }
}
