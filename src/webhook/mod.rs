//! The server: AdmissionReviews in and out over TLS, within limits, and the plain HTTP port for operations.

mod answer;
mod intake;
mod listener;
mod metrics;
mod ops;
mod record;
mod review;
mod tls;
mod validate;

pub use answer::answer;
pub use listener::serve_tls;
pub use metrics::Metrics;
pub use ops::serve_ops;
pub use tls::TlsArgs;
pub use validate::Webhook;
#[cfg(feature = "internals")]
pub use {review::Review, tls::server_config, tls::throwaway_pair};
