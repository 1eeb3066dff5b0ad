//! What the Secret holds, and how it is made.
//!
//! The keys are a promise: replicas of two releases share the Secret during every upgrade.

use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer,
    KeyPair, KeyUsagePurpose, PKCS_ECDSA_P256_SHA256, SignatureAlgorithm,
};
use time::OffsetDateTime;

use super::trust::{self, Der};

const CA_KEYS: [&str; 2] = ["ca.crt", "ca.key"];
const LEAF_KEYS: [&str; 2] = ["tls.crt", "tls.key"];
const PUBLISHED_KEY: &str = "ca.published";

/// The API server opens a connection for each concurrent call, and P-256 makes the cheapest handshake.
static ALGORITHM: &SignatureAlgorithm = &PKCS_ECDSA_P256_SHA256;

/// How far clocks may differ. Certificates are valid from this long before they are made.
pub const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(1);

/// A certificate and its own private key. It is not `Debug`, so that the key cannot reach a log.
#[derive(Clone, PartialEq, Eq)]
pub struct Pair {
    pub certificate: Der,
    pub key_pem: String,
}

impl Pair {
    fn read(certificate_pem: &[u8], key_pem: &[u8]) -> Option<Self> {
        let certificate = trust::certificates(certificate_pem).into_iter().next()?;
        let key_pem = str::from_utf8(key_pem).ok()?;
        let key = KeyPair::from_pem(key_pem).ok()?;
        let (_, parsed) = x509_parser::parse_x509_certificate(&certificate).ok()?;
        let is_its_key = *parsed.public_key().subject_public_key.data == *key.public_key_raw();
        is_its_key.then(|| Self { certificate, key_pem: key_pem.to_owned() })
    }

    /// Makes a CA.
    pub fn authority(now: Timestamp, lifetime: SignedDuration) -> Result<Self, rcgen::Error> {
        let mut params = params(&format!("fieldgate CA {}", now.as_second()), Vec::new(), now, lifetime)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let key = KeyPair::generate_for(ALGORITHM)?;
        Ok(Self { certificate: params.self_signed(&key)?.der().clone(), key_pem: key.serialize_pem() })
    }

    /// Makes a serving certificate, signed by this CA.
    pub fn issue(
        &self,
        hosts: Vec<String>,
        now: Timestamp,
        lifetime: SignedDuration,
    ) -> Result<Self, rcgen::Error> {
        let mut params = params("fieldgate", hosts, now, lifetime)?;
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let issuer = Issuer::from_ca_cert_der(&self.certificate, KeyPair::from_pem(&self.key_pem)?)?;
        let key = KeyPair::generate_for(ALGORITHM)?;
        Ok(Self { certificate: params.signed_by(&key, &issuer)?.der().clone(), key_pem: key.serialize_pem() })
    }

    /// The certificate, as a chain or bundle of one.
    pub fn chain(&self) -> &[Der] {
        std::slice::from_ref(&self.certificate)
    }

    /// How long the certificate has left, which is nothing unless it is valid now.
    pub fn time_left(&self, now: Timestamp) -> SignedDuration {
        trust::valid_until(&self.certificate, now).map_or(SignedDuration::ZERO, |end| end.duration_since(now))
    }
}

fn params(
    subject: &str,
    hosts: Vec<String>,
    now: Timestamp,
    lifetime: SignedDuration,
) -> Result<CertificateParams, rcgen::Error> {
    let after = |offset: SignedDuration| {
        let end = now.checked_add(offset).map_err(|_| rcgen::Error::Time)?;
        OffsetDateTime::from_unix_timestamp(end.as_second()).map_err(|_| rcgen::Error::Time)
    };
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, subject);
    params.not_before = after(-CLOCK_SKEW)?;
    params.not_after = after(lifetime)?;
    Ok(params)
}

/// The contents of the Secret. Whatever cannot be read counts as absent.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Stored {
    pub ca: Option<Pair>,
    pub leaf: Option<Pair>,
    /// When a replica first saw `ca` in every entry of the registration.
    pub published: Option<Timestamp>,
}

impl Stored {
    pub fn of(secret: &Secret) -> Self {
        let value = |key: &str| Some(&*secret.data.as_ref()?.get(key)?.0);
        let pair = |[certificate, key]: [&str; 2]| Pair::read(value(certificate)?, value(key)?);
        Self {
            ca: pair(CA_KEYS),
            leaf: pair(LEAF_KEYS),
            published: value(PUBLISHED_KEY).and_then(|text| str::from_utf8(text).ok()?.trim().parse().ok()),
        }
    }

    /// Each of our keys, with its value if it is to have one.
    pub fn data(&self) -> impl Iterator<Item = (&'static str, Option<Vec<u8>>)> {
        let pair = |[certificate, key]: [&'static str; 2], pair: Option<&Pair>| {
            [
                (certificate, pair.map(|pair| trust::to_pem(pair.chain()))),
                (key, pair.map(|pair| pair.key_pem.clone().into_bytes())),
            ]
        };
        let published = self.published.map(|time| time.to_string().into_bytes());
        let pairs = pair(CA_KEYS, self.ca.as_ref()).into_iter().chain(pair(LEAF_KEYS, self.leaf.as_ref()));
        pairs.chain([(PUBLISHED_KEY, published)])
    }
}
