use std::convert::Infallible;
use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::{http1, http2};
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};
use serde_json::Value;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

type Failure = Box<dyn Error + Send + Sync>;
type Body = BoxBody<Bytes, Infallible>;

#[derive(Clone, Copy, Debug)]
pub enum Protocol {
    Http1,
    Http2,
}

/// Whom a client trusts, and who it says it is.
#[derive(Clone)]
pub struct Trust {
    config: ClientConfig,
    /// The name that the server's certificate must have.
    pub host: String,
}

impl Trust {
    /// `identity` is a certificate and its key, in PEM.
    pub fn new(ca: &str, identity: Option<(String, String)>) -> Self {
        let certificates = |pem: &str| {
            CertificateDer::pem_slice_iter(pem.as_bytes()).map(Result::unwrap).collect::<Vec<_>>()
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates(ca));
        #[allow(deprecated)]
        let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
        let mut config = match identity {
            None => builder.with_no_client_auth(),
            Some((chain, key)) => builder
                .with_client_auth_cert(
                    certificates(&chain),
                    PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap(),
                )
                .unwrap(),
        };
        // A resumed session would hide which certificate is being served.
        config.resumption = rustls::client::Resumption::disabled();
        Self { config, host: "localhost".to_owned() }
    }

    pub async fn handshake(
        &self,
        address: SocketAddr,
        protocol: Protocol,
    ) -> Result<TlsStream<TcpStream>, Failure> {
        let mut config = self.config.clone();
        config.alpn_protocols =
            vec![if matches!(protocol, Protocol::Http2) { "h2" } else { "http/1.1" }.into()];
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(TlsConnector::from(Arc::new(config)).connect(self.host.clone().try_into()?, stream).await?)
    }
}

pub enum Connection {
    Http1(http1::SendRequest<Body>),
    Http2(http2::SendRequest<Body>),
}

impl Connection {
    pub async fn open(address: SocketAddr, trust: &Trust, protocol: Protocol) -> Result<Self, Failure> {
        let io = TokioIo::new(trust.handshake(address, protocol).await?);
        Ok(match protocol {
            Protocol::Http1 => {
                let (sender, connection) = http1::handshake(io).await?;
                tokio::spawn(connection);
                Self::Http1(sender)
            }
            Protocol::Http2 => {
                let (sender, connection) = http2::handshake(TokioExecutor::new(), io).await?;
                tokio::spawn(connection);
                Self::Http2(sender)
            }
        })
    }

    pub async fn send(&mut self, path: &str, body: Body) -> Result<Response<Bytes>, Failure> {
        let (head, body) = match self {
            Self::Http1(sender) => {
                sender.ready().await?;
                sender.send_request(Request::post(path).header("host", "localhost").body(body)?).await?
            }
            Self::Http2(sender) => {
                sender.send_request(Request::post(format!("https://localhost{path}")).body(body)?).await?
            }
        }
        .into_parts();
        Ok(Response::from_parts(head, body.collect().await?.to_bytes()))
    }

    pub async fn post(&mut self, path: &str, body: impl Into<Bytes>) -> Result<Response<Bytes>, Failure> {
        self.send(path, Full::new(body.into()).boxed()).await
    }

    /// The `response` of the review that answers `body`.
    pub async fn answer(&mut self, path: &str, body: impl Into<Bytes>) -> Value {
        let response = self.post(path, body).await.unwrap();
        assert_eq!(response.status(), 200, "{:?}", response.body());
        let mut review: Value = serde_json::from_slice(response.body()).unwrap();
        assert_eq!(
            (&review["apiVersion"], &review["kind"]),
            (&"admission.k8s.io/v1".into(), &"AdmissionReview".into())
        );
        review["response"].take()
    }

    pub async fn validate(&mut self, review: &Value) -> Value {
        self.answer("/validate", review.to_string()).await
    }
}
