//! The server's TLS settings: its certificate from files, and who may call.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use axum_server::tls_rustls::RustlsConfig;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::{self, PemObject};
use rustls::server::{VerifierBuilderError, WebPkiClientVerifier};
use rustls::{RootCertStore, ServerConfig};
use tempfile::NamedTempFile;
use time::{Duration, OffsetDateTime};

use super::files::{FileError, follow_files};
use super::{CertificateError, ServingCertificate, crypto_provider};

/// Where the certificate comes from, and who may call.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct TlsArgs {
    /// The certificate chain in PEM, reloaded on change [default: a throwaway one for localhost]
    #[arg(long, env = "FIELDGATE_TLS_CERT", value_name = "FILE", requires = "tls_key", help_heading = "TLS")]
    tls_cert: Option<PathBuf>,

    /// Its private key in PEM
    #[arg(long, env = "FIELDGATE_TLS_KEY", value_name = "FILE", requires = "tls_cert", help_heading = "TLS")]
    tls_key: Option<PathBuf>,

    /// Serve only callers with a certificate from a CA in this file, reloaded on change [default: any caller]
    #[arg(long, env = "FIELDGATE_CLIENT_CA", value_name = "FILE", help_heading = "TLS")]
    client_ca: Option<PathBuf>,
}

/// Why TLS cannot be set up.
#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("--tls-cert and --tls-key cannot be used with a certificate that the server keeps itself")]
    TwoSources,
    #[error("the client CA is not valid PEM: {0}")]
    ClientCaPem(#[from] pem::Error),
    #[error("no usable CA certificate was found: {0}")]
    ClientCa(#[from] VerifierBuilderError),
    #[error(transparent)]
    Rustls(#[from] rustls::Error),
    #[error(transparent)]
    Certificate(#[from] CertificateError),
    #[error("cannot make a throwaway certificate: {0}")]
    Generate(#[from] rcgen::Error),
    #[error("cannot write the throwaway CA to a temporary file: {0}")]
    SaveCa(#[from] io::Error),
}

impl TlsArgs {
    /// Keeps `certificate` filled, unless it `is_kept_elsewhere`. Returns the file of a throwaway CA, if one was made.
    pub fn supply(
        &self,
        certificate: Arc<ServingCertificate>,
        is_kept_elsewhere: bool,
    ) -> Result<Option<NamedTempFile>, TlsError> {
        match (self.tls_cert.clone().zip(self.tls_key.clone()), is_kept_elsewhere) {
            (Some(_), true) => return Err(TlsError::TwoSources),
            (Some((chain, key)), false) => {
                follow_files([chain, key], move |[chain, key]| certificate.install(chain, key))?
            }
            (None, true) => {}
            (None, false) => {
                let mut file = tempfile::Builder::new().prefix("fieldgate-ca-").suffix(".pem").tempfile()?;
                file.write_all(throwaway_pair(&certificate)?.as_bytes())?;
                tracing::info!(ca_file = %file.path().display(), "serving a throwaway certificate for localhost");
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// The settings of new connections, which follow the client CA's file.
    pub fn config(&self, certificate: Arc<ServingCertificate>) -> Result<RustlsConfig, TlsError> {
        let config = RustlsConfig::from_config(server_config(certificate.clone(), None)?);
        if let Some(path) = self.client_ca.clone() {
            let config = config.clone();
            follow_files([path], move |[ca]| {
                server_config(certificate.clone(), Some(ca)).map(|new| config.reload_from_config(new))
            })?;
        }
        Ok(config)
    }
}

/// TLS 1.2 and 1.3 with whatever `certificate` holds, for callers from `client_ca` if there is one.
pub fn server_config(
    certificate: Arc<ServingCertificate>,
    client_ca: Option<&[u8]>,
) -> Result<Arc<ServerConfig>, TlsError> {
    let provider = Arc::new(crypto_provider());
    let verifier = match client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(pem) => {
            let mut roots = RootCertStore::empty();
            CertificateDer::pem_slice_iter(pem).try_for_each(|ca| Ok::<(), TlsError>(roots.add(ca?)?))?;
            WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider.clone()).build()?
        }
    };
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_cert_resolver(certificate);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Arc::new(config))
}

/// Installs a new certificate for localhost, and returns the PEM of its CA, whose key is forgotten.
pub fn throwaway_pair(certificate: &ServingCertificate) -> Result<String, TlsError> {
    let params = |name: &str, hosts: &[&str]| {
        let mut params =
            CertificateParams::new(hosts.iter().map(|host| (*host).to_owned()).collect::<Vec<String>>())?;
        params.distinguished_name.push(DnType::CommonName, name);
        params.not_before = OffsetDateTime::now_utc() - Duration::HOUR;
        params.not_after = params.not_before + Duration::days(90);
        Ok::<CertificateParams, rcgen::Error>(params)
    };
    let mut ca = params("fieldgate throwaway CA", &[])?;
    (ca.is_ca, ca.key_usages) =
        (IsCa::Ca(BasicConstraints::Constrained(0)), vec![KeyUsagePurpose::KeyCertSign]);
    let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?)?;

    let (mut leaf, key) = (
        params("localhost", &["localhost", "127.0.0.1", "::1"])?,
        KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?,
    );
    (leaf.extended_key_usages, leaf.use_authority_key_identifier_extension) =
        (vec![ExtendedKeyUsagePurpose::ServerAuth], true);
    certificate.install(leaf.signed_by(&key, &ca)?.pem().as_bytes(), key.serialize_pem().as_bytes())?;
    Ok(ca.pem())
}
