//! The certificate that new connections are served with.

use std::sync::Arc;
use std::time::SystemTime;

use arc_swap::ArcSwapOption;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use time::OffsetDateTime;

/// The cryptography behind all our TLS: `ring`, which the Kubernetes client brings in anyway.
#[allow(deprecated, reason = "it only lacks post-quantum key exchange, which no API server insists on")]
pub fn crypto_provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Why a certificate and key cannot be served.
#[derive(Debug, thiserror::Error)]
pub enum CertificateError {
    /// The chain is not PEM.
    #[error("the certificate is not valid PEM: {0}")]
    Pem(#[source] pem::Error),
    /// The chain is empty, or its first entry is not X.509.
    #[error("no X.509 certificate was found")]
    NoCertificate,
    /// The key is missing, encrypted or not PEM. The parser's own error may quote it.
    #[error("no unencrypted private key in PEM was found")]
    NoKey,
    /// The key is of an unsupported type, or is another certificate's.
    #[error("the key does not fit the certificate: {0}")]
    Mismatch(#[source] rustls::Error),
    /// The pair would replace one that still works.
    #[error("the certificate expired on {0}")]
    Expired(OffsetDateTime),
}

#[derive(Debug)]
struct Pair {
    key: Arc<CertifiedKey>,
    not_after: OffsetDateTime,
}

/// The current certificate and key. Until there is one, handshakes fail.
#[derive(Debug, Default)]
pub struct ServingCertificate(ArcSwapOption<Pair>);

impl ServingCertificate {
    /// Serves this pair from the next handshake on. A bad one leaves the last good one in place.
    pub fn install(&self, chain_pem: &[u8], key_pem: &[u8]) -> Result<(), CertificateError> {
        let chain: Vec<CertificateDer<'static>> = CertificateDer::pem_slice_iter(chain_pem)
            .collect::<Result<_, _>>()
            .map_err(CertificateError::Pem)?;
        let leaf = chain.first().and_then(|leaf| x509_parser::parse_x509_certificate(leaf).ok());
        let not_after = leaf.ok_or(CertificateError::NoCertificate)?.1.validity().not_after.to_datetime();
        let now = OffsetDateTime::from(SystemTime::now());
        if not_after < now && self.not_after().is_some_and(|current| current >= now) {
            return Err(CertificateError::Expired(not_after));
        }
        let key = PrivateKeyDer::from_pem_slice(key_pem).map_err(|_| CertificateError::NoKey)?;
        let key =
            CertifiedKey::from_der(chain, key, &crypto_provider()).map_err(CertificateError::Mismatch)?;
        self.0.store(Some(Arc::new(Pair { key: Arc::new(key), not_after })));
        Ok(())
    }

    /// The current chain, leaf first. It is empty until one is installed.
    pub fn chain(&self) -> Vec<CertificateDer<'static>> {
        self.0.load().as_ref().map(|pair| pair.key.cert.clone()).unwrap_or_default()
    }

    /// When the current certificate expires.
    pub fn not_after(&self) -> Option<OffsetDateTime> {
        self.0.load().as_ref().map(|pair| pair.not_after)
    }
}

impl ResolvesServerCert for ServingCertificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.load().as_ref().map(|pair| pair.key.clone())
    }
}
