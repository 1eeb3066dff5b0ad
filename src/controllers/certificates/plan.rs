//! What to write next and what to serve, from the Secret, the registration and the time. Nothing here does I/O.
//!
//! A change of CA runs like this, whether the old one is ageing or was lost:
//!
//! | when | what |
//! | --- | --- |
//! | at once | the new CA and its certificate are stored, and the CA is published beside those already there |
//! | half the overlap later | every API server has long seen it, so replicas serve the new certificate |
//! | the whole overlap later | every replica has long changed over, so the old CAs leave the bundle |

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::stored::{CLOCK_SKEW, Pair, Stored};
use super::trust::{self, Der, Distrust, Registration};

/// The most that a replica with nothing else to serve gives the other API servers to see a new CA.
const SETTLE: SignedDuration = SignedDuration::from_secs(10);

/// Keeps the registration small if something empties the Secret again and again.
pub const MAX_BUNDLE: usize = 8;

/// The lifetimes of certificates and CAs, and how long two CAs are trusted side by side.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub leaf: SignedDuration,
    pub ca: SignedDuration,
    pub overlap: SignedDuration,
}

impl Timing {
    /// How often to look when nothing changes, so that no deadline passes unseen.
    pub fn interval(&self) -> SignedDuration {
        (self.overlap / 8).min(self.leaf / 24).min(SETTLE)
    }
}

/// One write.
pub enum Step {
    /// Replace the contents of the Secret.
    Store(Stored, Change),
    /// Set the `caBundle` of every entry.
    Publish(Vec<u8>),
}

/// What a write to the Secret is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    NewAuthority,
    NewCertificate,
    Published,
}

/// Why no certificate could be made.
#[derive(Debug, thiserror::Error)]
pub enum IssueError {
    #[error("cannot make a certificate: {0}")]
    Signing(#[from] rcgen::Error),
    #[error("a new certificate would not be accepted: {0}")]
    Useless(#[from] Distrust),
}

/// All that a decision rests on.
pub struct Situation<'a> {
    pub stored: &'a Stored,
    pub registration: &'a Registration,
    pub timing: Timing,
    pub now: Timestamp,
}

impl Situation<'_> {
    /// The next write, or `None` when all is as it should be.
    pub fn next_step(&self) -> Result<Option<Step>, IssueError> {
        let Self { stored, timing, now, .. } = *self;
        let Some(ca) = stored.ca.as_ref().filter(|ca| ca.time_left(now) > timing.ca / 3) else {
            return self.new_authority().map(Some);
        };
        let is_good = |leaf: &Pair| leaf.time_left(now) > timing.leaf / 3 && self.fits(leaf, ca).is_ok();
        if !stored.leaf.as_ref().is_some_and(is_good) {
            let Ok(leaf) = self.issue(ca) else {
                return self.new_authority().map(Some);
            };
            // A CA that someone put in by hand must not inherit the date of the one before.
            let is_known = self.registration.authorities().any(|known| known == ca.certificate);
            let published = if is_known { stored.published } else { None };
            let renewed = Stored { ca: Some(ca.clone()), leaf: Some(leaf), published };
            return Ok(Some(Step::Store(renewed, Change::NewCertificate)));
        }
        let bundle = trust::to_pem(&self.bundle(ca));
        if self.registration.entries.iter().any(|entry| entry.bundle != bundle) {
            return Ok(Some(Step::Publish(bundle)));
        }
        let dated = || Step::Store(Stored { published: Some(now), ..stored.clone() }, Change::Published);
        Ok(self.published_for().is_none().then(dated))
    }

    /// The stored certificate, if a replica that now serves `served` should change to it.
    pub fn successor(&self, served: &[Der]) -> Option<&Pair> {
        let Self { stored, registration, timing, now } = *self;
        let (ca, leaf) = (stored.ca.as_ref()?, stored.leaf.as_ref()?);
        if served == leaf.chain() || registration.trusts(leaf.chain(), now).is_err() {
            return None;
        }
        // With no other CA in use, no API server can be holding on to a bundle that works.
        if self.bundle(ca).len() == 1 {
            return Some(leaf);
        }
        let margin = timing.leaf / 6;
        let can_wait = now.checked_add(margin).is_ok_and(|later| registration.trusts(served, later).is_ok());
        let halfway = timing.overlap / 2;
        let wait = if can_wait { halfway } else { halfway.min(margin).min(SETTLE) };
        (self.published_for()? >= wait).then_some(leaf)
    }

    /// The stored CA, and during the overlap the valid CAs that are published already. Taking those from the
    /// registration is what lets replicas outlast an emptied Secret.
    fn bundle(&self, ca: &Pair) -> Vec<Der> {
        let mut bundle = vec![ca.certificate.clone()];
        if self.published_for().is_none_or(|age| age < self.timing.overlap) {
            for old in self.registration.authorities() {
                let is_wanted = bundle.len() < MAX_BUNDLE && !bundle.contains(&old);
                if is_wanted && trust::valid_until(&old, self.now).is_some() {
                    bundle.push(old);
                }
            }
        }
        bundle
    }

    /// How long the stored CA has been published. A date far in the future is no date.
    fn published_for(&self) -> Option<SignedDuration> {
        Some(self.now.duration_since(self.stored.published?)).filter(|age| *age > -CLOCK_SKEW)
    }

    fn new_authority(&self) -> Result<Step, IssueError> {
        let ca = Pair::authority(self.now, self.timing.ca)?;
        let leaf = self.issue(&ca)?;
        Ok(Step::Store(Stored { ca: Some(ca), leaf: Some(leaf), published: None }, Change::NewAuthority))
    }

    fn issue(&self, ca: &Pair) -> Result<Pair, IssueError> {
        let lifetime = self.timing.leaf.min(ca.time_left(self.now));
        let leaf = ca.issue(self.registration.hosts(), self.now, lifetime)?;
        // Storing one that does not fit would only have it made again, for ever.
        self.fits(&leaf, ca)?;
        Ok(leaf)
    }

    fn fits(&self, leaf: &Pair, ca: &Pair) -> Result<(), Distrust> {
        let hosts = self.registration.hosts();
        hosts.iter().try_for_each(|host| trust::verify(leaf.chain(), ca.chain(), host, self.now).map(drop))
    }
}
