//! What changes while the server runs: the rules in force, the certificate, and readiness.

mod certificate;
mod engine;
mod readiness;

pub use certificate::{CertificateError, ServingCertificate};
pub use engine::{LiveEngine, PolicySource};
pub use readiness::{Gate, Readiness};
