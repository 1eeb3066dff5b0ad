//! Whom the API server would trust, going by our registration.

use std::time::Duration;

use axum::http::Uri;
use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::api::admissionregistration::v1::{ValidatingWebhook, ValidatingWebhookConfiguration};
use k8s_openapi::jiff::Timestamp;
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, RootCertStore};
use x509_parser::oid_registry::{OID_PKCS1_MD5WITHRSAENC, OID_PKCS1_SHA1WITHRSA};
use x509_parser::public_key::PublicKey;

use crate::webhook::crypto_provider;

pub type Der = CertificateDer<'static>;

/// The certificates in a PEM text. Like the API server, it passes over whatever else is there.
pub fn certificates(pem: &[u8]) -> Vec<Der> {
    CertificateDer::pem_slice_iter(pem).flatten().collect()
}

pub fn to_pem(certificates: &[Der]) -> Vec<u8> {
    let mut pem = String::new();
    for certificate in certificates {
        pem.push_str("-----BEGIN CERTIFICATE-----\n");
        for line in certificate.chunks(48) {
            BASE64_STANDARD.encode_string(line, &mut pem);
            pem.push('\n');
        }
        pem.push_str("-----END CERTIFICATE-----\n");
    }
    pem.into_bytes()
}

/// When a certificate expires, if it is valid at `now`.
pub fn valid_until(certificate: &Der, now: Timestamp) -> Option<Timestamp> {
    let (_, parsed) = x509_parser::parse_x509_certificate(certificate).ok()?;
    let (from, until) = (parsed.validity().not_before.timestamp(), parsed.validity().not_after.timestamp());
    // 9999-12-31, which stands for "never", is a day past the last `Timestamp`.
    (from..until).contains(&now.as_second()).then(|| Timestamp::from_second(until).unwrap_or(Timestamp::MAX))
}

/// Why a handshake with the API server would fail.
#[derive(Debug, thiserror::Error)]
pub enum Distrust {
    #[error("there is no certificate to serve yet")]
    NoCertificate,
    #[error("the certificate has expired, or is not valid yet")]
    OutOfDate,
    #[error("the caBundle holds no valid CA")]
    NoAuthority,
    #[error("the certificate is not for {0}")]
    OtherName(String),
    #[error("the caBundle does not vouch for the certificate: {0}")]
    Chain(#[from] rustls::Error),
}

/// Why a handshake with the API server is expected to succeed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trust {
    Verified,
    /// Go verifies more than rustls does: ECDSA with SHA-512, P-521, short RSA keys, a CA's certificate as a
    /// server's. To stay unready over such a chain would be an outage of our own making.
    Assumed(String),
}

/// Checks a chain as a client that calls `host` and trusts `bundle` does.
pub fn verify(chain: &[Der], bundle: &[Der], host: &str, now: Timestamp) -> Result<Trust, Distrust> {
    let (leaf, intermediates) = chain.split_first().ok_or(Distrust::NoCertificate)?;
    valid_until(leaf, now).ok_or(Distrust::OutOfDate)?;
    let parsed = match ParsedCertificate::try_from(leaf) {
        Ok(parsed) => parsed,
        Err(error) => return Ok(Trust::Assumed(error.to_string())),
    };
    if !ServerName::try_from(host).is_ok_and(|name| verify_server_name(&parsed, &name).is_ok()) {
        return Err(Distrust::OtherName(host.to_owned()));
    }
    // Go, unlike rustls, accepts a self-signed certificate that is in the bundle, and refuses an expired root.
    if bundle.contains(leaf) {
        return Ok(Trust::Verified);
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(bundle.iter().filter(|ca| valid_until(ca, now).is_some()).cloned());
    if roots.is_empty() {
        return Err(Distrust::NoAuthority);
    }
    let now = UnixTime::since_unix_epoch(Duration::from_secs(now.as_second().unsigned_abs()));
    let algorithms = crypto_provider().signature_verification_algorithms.all;
    match verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, algorithms) {
        Ok(()) => Ok(Trust::Verified),
        Err(error) if go_refuses_too(&error, chain, bundle) => Err(error.into()),
        Err(error) => Ok(Trust::Assumed(error.to_string())),
    }
}

/// Whether the API server is sure to refuse a chain over which rustls gave this error.
fn go_refuses_too(error: &rustls::Error, chain: &[Der], bundle: &[Der]) -> bool {
    let rustls::Error::InvalidCertificate(error) = error else { return false };
    match error {
        CertificateError::UnknownIssuer
        | CertificateError::ExpiredContext { .. }
        | CertificateError::NotValidYetContext { .. }
        | CertificateError::InvalidPurposeContext { .. } => true,
        CertificateError::BadSignature => !chain.iter().skip(1).chain(bundle).any(has_short_rsa_key),
        _ => chain.first().is_some_and(is_signed_with_a_broken_hash) || !names_an_authority(chain, bundle),
    }
}

/// ring takes each signature by such a key for a bad one.
fn has_short_rsa_key(certificate: &Der) -> bool {
    const MIN_MODULUS_BYTES: usize = 2048 / 8;
    let Ok((_, parsed)) = x509_parser::parse_x509_certificate(certificate) else { return false };
    matches!(parsed.public_key().parsed(), Ok(PublicKey::RSA(key)) if key.modulus.len() < MIN_MODULUS_BYTES)
}

fn is_signed_with_a_broken_hash(certificate: &Der) -> bool {
    x509_parser::parse_x509_certificate(certificate).is_ok_and(|(_, parsed)| {
        [OID_PKCS1_SHA1WITHRSA, OID_PKCS1_MD5WITHRSAENC].contains(&parsed.signature_algorithm.algorithm)
    })
}

/// Whether a CA of the bundle has the name of an issuer in the chain. That much takes no cryptography.
fn names_an_authority(chain: &[Der], bundle: &[Der]) -> bool {
    let parse = |certificate| x509_parser::parse_x509_certificate(certificate).ok().map(|(_, parsed)| parsed);
    let authorities: Vec<_> = bundle.iter().filter_map(|ca| parse(ca)).collect();
    let mut issued = chain.iter().filter_map(|certificate| parse(certificate));
    issued.any(|issued| authorities.iter().any(|ca| ca.subject().as_raw() == issued.issuer().as_raw()))
}

/// One entry of the registration.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// The name that the API server expects in our certificate.
    pub host: String,
    /// Its `caBundle`, byte for byte.
    pub bundle: Vec<u8>,
}

impl Entry {
    fn of(webhook: &ValidatingWebhook) -> Option<Self> {
        let config = &webhook.client_config;
        let host = match (&config.service, &config.url) {
            (Some(service), _) => format!("{}.{}.svc", service.name, service.namespace),
            (None, url) => url.as_ref()?.parse::<Uri>().ok()?.host()?.trim_matches(['[', ']']).to_owned(),
        };
        let bundle = config.ca_bundle.as_ref().map(|bundle| bundle.0.clone()).unwrap_or_default();
        Some(Self { name: webhook.name.clone(), host, bundle })
    }
}

/// What our ValidatingWebhookConfiguration says about TLS.
#[derive(Clone, Debug)]
pub struct Registration {
    pub entries: Vec<Entry>,
}

impl Registration {
    /// `None` if it has no entry, and so names no host.
    pub fn of(configuration: &ValidatingWebhookConfiguration) -> Option<Self> {
        let entries: Vec<Entry> = configuration.webhooks.iter().flatten().filter_map(Entry::of).collect();
        (!entries.is_empty()).then_some(Self { entries })
    }

    /// The names that our certificate must have.
    pub fn hosts(&self) -> Vec<String> {
        let mut hosts: Vec<String> = self.entries.iter().map(|entry| entry.host.clone()).collect();
        hosts.sort_unstable();
        hosts.dedup();
        hosts
    }

    /// The CAs of all entries, in order and with repeats.
    pub fn authorities(&self) -> impl Iterator<Item = Der> {
        self.entries.iter().flat_map(|entry| certificates(&entry.bundle))
    }

    /// Checks that a call through each entry would accept this chain.
    pub fn trusts(&self, chain: &[Der], now: Timestamp) -> Result<Trust, Distrust> {
        let mut weakest = Trust::Verified;
        for entry in &self.entries {
            let trust = verify(chain, &certificates(&entry.bundle), &entry.host, now)?;
            if trust != Trust::Verified {
                weakest = trust;
            }
        }
        Ok(weakest)
    }
}
