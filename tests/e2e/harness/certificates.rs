//! Throwaway certificates.

use std::sync::atomic::{AtomicI64, Ordering};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa};
use time::{Duration, OffsetDateTime};

/// A certificate and its key, in PEM.
pub struct KeyPair {
    pub certificate: String,
    pub key: String,
    /// In seconds since 1970. Each certificate has its own, so a replica's metric tells which one it serves.
    pub expiry: i64,
}

/// A certificate authority.
pub struct Authority(CertifiedIssuer<'static, rcgen::KeyPair>);

impl Authority {
    pub fn generate() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, format!("test authority {:x}", fastrand::u64(..)));
        Self(CertifiedIssuer::self_signed(params, rcgen::KeyPair::generate().unwrap()).unwrap())
    }

    /// Its own certificate.
    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// A certificate for a DNS name or an IP address.
    pub fn issue(&self, name: &str) -> KeyPair {
        static DAYS: AtomicI64 = AtomicI64::new(30);
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.not_after = OffsetDateTime::now_utc() + Duration::days(DAYS.fetch_add(1, Ordering::Relaxed));
        let key = rcgen::KeyPair::generate().unwrap();
        KeyPair {
            certificate: params.signed_by(&key, &self.0).unwrap().pem(),
            key: key.serialize_pem(),
            expiry: params.not_after.unix_timestamp(),
        }
    }
}
