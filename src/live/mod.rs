//! What changes while the server runs: the rules in force, the certificate, and readiness.

mod certificate;
mod engine;
mod files;
mod readiness;

pub use certificate::{CertificateError, ServingCertificate, crypto_provider};
pub use engine::{LiveEngine, PolicySource, Selection};
pub use files::{FileError, follow_files};
pub use readiness::{Gate, Readiness};
