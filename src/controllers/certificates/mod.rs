//! Certificates that keep themselves.
//!
//! The replicas share one CA and one serving certificate through a Secret ([`stored`]), and publish the CA in the
//! registration ([`trust`]). There is no leader: each replica reads both objects, takes the step that [`plan`] calls
//! for, and loses harmlessly if another was quicker ([`keeper`]).

mod keeper;
mod named;
mod plan;
mod stored;
#[cfg(test)]
mod tests;
mod trust;

use k8s_openapi::jiff::SignedDuration;
use prometheus_client::registry::Registry;

use self::keeper::{Keeper, Metrics};
use self::named::Named;
use self::plan::Timing;
use super::Context;
use crate::cluster::Cluster;

const HEADING: &str = "Self-managed certificates";

/// X.509 counts whole seconds, and renewal takes a few round trips.
const MIN_LIFETIME: SignedDuration = SignedDuration::from_secs(10);
const MAX_DURATION: SignedDuration = SignedDuration::from_hours(100 * 365 * 24);

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Keep a CA and a serving certificate in this Secret, and the CA in the caBundle of --registration
    #[arg(long, env = "FIELDGATE_CERTIFICATE_SECRET", value_name = "[NAMESPACE/]NAME")]
    #[arg(value_parser = secret_name, help_heading = HEADING)]
    certificate_secret: Option<SecretName>,

    /// How long a serving certificate is valid; it is renewed when a third is left
    #[arg(long, env = "FIELDGATE_CERTIFICATE_LIFETIME", value_name = "DURATION", default_value = "2160h")]
    #[arg(value_parser = duration, help_heading = HEADING)]
    certificate_lifetime: SignedDuration,

    /// How long a CA is valid; it is replaced when a third is left
    #[arg(long, env = "FIELDGATE_CA_LIFETIME", value_name = "DURATION", default_value = "26280h")]
    #[arg(value_parser = duration, help_heading = HEADING)]
    ca_lifetime: SignedDuration,

    /// How long an old CA stays trusted beside a new one; replicas change over halfway
    #[arg(long, env = "FIELDGATE_CA_OVERLAP", value_name = "DURATION", default_value = "1h")]
    #[arg(value_parser = duration, help_heading = HEADING)]
    ca_overlap: SignedDuration,

    /// With --tls-cert, be ready only while the caBundle of --registration trusts that certificate
    #[arg(long, env = "FIELDGATE_REQUIRE_TRUST", help_heading = HEADING)]
    require_trust: bool,
}

#[derive(Clone, Debug)]
struct SecretName {
    namespace: Option<String>,
    name: String,
}

fn secret_name(text: &str) -> Result<SecretName, &'static str> {
    let (namespace, name) = text.split_once('/').map_or((None, text), |(left, right)| (Some(left), right));
    let is_name = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
    };
    if !is_name(name) || !namespace.is_none_or(is_name) {
        return Err("expected NAME or NAMESPACE/NAME, of lower-case letters, digits, '-' and '.'");
    }
    Ok(SecretName { namespace: namespace.map(str::to_owned), name: name.to_owned() })
}

fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    match text.parse() {
        Ok(duration) if (SignedDuration::from_secs(1)..=MAX_DURATION).contains(&duration) => Ok(duration),
        Ok(_) => Err("must be between a second and 100 years"),
        Err(_) => Err("expected hours, minutes and seconds, as in 2160h, 1h30m or 20s"),
    }
}

/// Why the options cannot work together.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StartError {
    #[error("{0} needs --cluster and --registration")]
    NoRegistration(&'static str),
    #[error("--certificate-lifetime must be at least {MIN_LIFETIME:#}, and at most --ca-lifetime")]
    Lifetime,
}

impl Args {
    /// Whether the server is to make its own certificates.
    pub fn is_enabled(&self) -> bool {
        self.certificate_secret.is_some()
    }

    fn timing(&self) -> Result<Timing, StartError> {
        // A certificate cannot outlive its CA, so a longer one would be due as soon as it was issued.
        if !(MIN_LIFETIME..=self.ca_lifetime).contains(&self.certificate_lifetime) {
            return Err(StartError::Lifetime);
        }
        Ok(Timing { leaf: self.certificate_lifetime, ca: self.ca_lifetime, overlap: self.ca_overlap })
    }
}

/// Starts the task, if it is enabled.
pub fn start(args: Args, context: &Context, registry: &mut Registry) -> Result<(), StartError> {
    let flag = match (args.is_enabled(), args.require_trust) {
        (true, _) => "--certificate-secret",
        (false, true) => "--require-trust",
        (false, false) => return Ok(()),
    };
    let (Some(client), Some(registration)) = (&context.client, &context.registration) else {
        return Err(StartError::NoRegistration(flag));
    };
    // One of its own, so that no number of lookups can keep a renewal waiting for its turn.
    let cluster = Cluster::new(client.clone());
    let keeper = Keeper {
        timing: args.timing()?,
        registration: Named::cluster_scoped(&cluster, registration),
        secret: args.certificate_secret.map(|SecretName { namespace, name }| {
            let namespace = namespace.as_deref().unwrap_or(client.default_namespace());
            Named::namespaced(&cluster, namespace, &name)
        }),
        certificate: context.certificate.clone(),
        gate: context.readiness.gate("the registration has not been read yet"),
        metrics: Metrics::new(registry),
    };
    tokio::spawn(keeper.run());
    Ok(())
}
