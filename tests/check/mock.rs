//! Servers on loopback, for what a real cluster cannot be made to do on cue.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

/// A name that only a [`Proxy`] knows.
pub const HIDDEN_HOST: &str = "api.cluster.test";

/// The certificate of every server, and of a client that has one.
pub static IDENTITY: LazyLock<rcgen::CertifiedKey<rcgen::KeyPair>> =
    LazyLock::new(|| rcgen::generate_simple_self_signed([HIDDEN_HOST.into(), "127.0.0.1".into()]).unwrap());

#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    pub path: String,
    pub query: String,
    pub body: String,
    pub has_certificate: bool,
    headers: Vec<(String, String)>,
}

impl Call {
    fn read(stream: &mut impl Read) -> io::Result<Self> {
        let mut stream = BufReader::new(stream);
        let lines = (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let lines: Vec<String> = lines.collect();
        let mut words = lines.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ');
        let (method, target) = (words.next().unwrap().to_owned(), words.next().unwrap());
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers = lines.iter().filter_map(|line| line.split_once(": "));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let (path, query) = (path.to_owned(), query.to_owned());
        let mut call = Self { method, path, query, body: String::new(), has_certificate: false, headers };
        let length = call.header("content-length").parse().unwrap_or(0);
        stream.take(length).read_to_string(&mut call.body)?;
        Ok(call)
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(each, _)| each == name).map_or("", |(_, value)| value)
    }

    pub fn parameter(&self, name: &str) -> &str {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')).unwrap_or("")
    }
}

pub struct Reply {
    pub status: u16,
    pub retry_after: Option<u32>,
    pub body: Value,
}

impl Reply {
    pub fn ok(body: Value) -> Self {
        Self { status: 200, retry_after: None, body }
    }

    pub fn failure(status: u16) -> Self {
        Self { status, retry_after: None, body: json!({"code": status}) }
    }
}

/// An HTTPS server that remembers its calls.
pub struct Server {
    pub address: SocketAddr,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Self {
        let calls = Arc::<Mutex<Vec<Call>>>::default();
        let (seen, config) = (calls.clone(), tls_config());
        let address = listen(move |socket| {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            let mut call = Call::read(&mut stream)?;
            call.has_certificate = stream.conn.peer_certificates().is_some();
            seen.lock().unwrap().push(call.clone());
            let Reply { status, retry_after, body } = answer(&call);
            let retry = retry_after.map(|seconds| format!("retry-after: {seconds}\r\n")).unwrap_or_default();
            let body = body.to_string();
            let head =
                format!("HTTP/1.1 {status} -\r\n{retry}connection: close\r\ncontent-length: {}", body.len());
            stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
            stream.flush()
        });
        Self { address, calls }
    }

    /// The calls since the last time that this was asked.
    pub fn calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }
}

fn tls_config() -> Arc<ServerConfig> {
    #[allow(deprecated, reason = "it is the provider that the product is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut roots = RootCertStore::empty();
    roots.add(IDENTITY.cert.der().clone()).unwrap();
    let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
        .allow_unauthenticated()
        .build()
        .unwrap();
    let key = PrivateKeyDer::try_from(IDENTITY.signing_key.serialize_der()).unwrap();
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(clients);
    config.with_single_cert(vec![IDENTITY.cert.der().clone()], key).unwrap().into()
}

/// A proxy that leads to one server, whatever host is asked for.
pub struct Proxy {
    pub address: SocketAddr,
    /// The host that each caller asked for, and its credentials.
    pub asked: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub fn http(server: &Server) -> Self {
        Self::start(server.address, |caller| {
            let call = Call::read(caller)?;
            caller.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            Ok(format!("{} {}", call.path, call.header("proxy-authorization")))
        })
    }

    pub fn socks5(server: &Server) -> Self {
        Self::start(server.address, |caller| {
            let method_count = read_bytes(caller, 2)?[1];
            read_bytes(caller, method_count)?;
            caller.write_all(&[5, 0])?;
            let host_length = read_bytes(caller, 5)?[4];
            let (host, _port) = (read_bytes(caller, host_length)?, read_bytes(caller, 2)?);
            caller.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
            Ok(String::from_utf8(host).unwrap())
        })
    }

    fn start(server: SocketAddr, handshake: fn(&mut TcpStream) -> io::Result<String>) -> Self {
        let asked = Arc::<Mutex<Vec<String>>>::default();
        let seen = asked.clone();
        let address = listen(move |mut caller| {
            let host = handshake(&mut caller)?;
            seen.lock().unwrap().push(host);
            let server = TcpStream::connect(server)?;
            thread::scope(|scope| {
                scope.spawn(|| relay(&server, &caller));
                relay(&caller, &server)
            })
        });
        Self { address, asked }
    }
}

fn read_bytes(socket: &mut TcpStream, count: u8) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count.into()];
    socket.read_exact(&mut bytes).map(|()| bytes)
}

fn relay(mut from: &TcpStream, mut to: &TcpStream) -> io::Result<()> {
    io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Write))
}

fn listen(serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, serve) = (listener.local_addr().unwrap(), Arc::new(serve));
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let serve = serve.clone();
            thread::spawn(move || serve(socket));
        }
    });
    address
}
