//! The server: AdmissionReviews in and out over TLS, within limits, and the plain HTTP port for operations.

mod answer;
mod certificate;
mod clock;
mod engines;
mod exempt;
mod files;
mod intake;
mod lane;
mod listener;
mod log;
mod metrics;
mod ops;
mod readiness;
mod record;
mod review;
mod tls;
mod validate;

pub use answer::answer;
pub use certificate::{CertificateError, ServingCertificate, crypto_provider};
pub use engines::Engines;
pub use files::FilePoller;
pub use listener::serve_tls;
pub use log::{Log, LogArgs};
pub use metrics::Metrics;
pub use ops::serve_ops;
pub use readiness::{Gate, Readiness};
pub use tls::TlsArgs;
pub use validate::Webhook;
#[cfg(feature = "internals")]
pub use {review::Call, review::Review, tls::server_config, tls::throwaway_pair};
