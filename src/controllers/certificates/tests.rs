//! The plan, run against a model of a cluster with a clock of its own.

use clap::Parser;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::plan::{Change, MAX_BUNDLE, Situation, Step, Timing};
use super::stored::{Pair, Stored};
use super::trust::{self, Der, Distrust, Entry, Registration, Trust};
use super::{Args, StartError};

const HOST: &str = "fieldgate.fieldgate-system.svc";
const DEFAULT: Timing = Timing { leaf: days(90), ca: days(1095), overlap: minutes(60) };
const INSTALL: [Write; 3] =
    [Write::Secret(Change::NewAuthority), Write::Bundle, Write::Secret(Change::Published)];

const fn days(count: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * count)
}

const fn minutes(count: i64) -> SignedDuration {
    SignedDuration::from_mins(count)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Write {
    Secret(Change),
    Bundle,
}

#[derive(Clone)]
struct Cluster {
    secret: Secret,
    registration: Registration,
    timing: Timing,
    now: Timestamp,
}

impl Cluster {
    fn empty(timing: Timing) -> Self {
        let entry = |name: &str| Entry { name: name.to_owned(), host: HOST.to_owned(), bundle: Vec::new() };
        let registration = Registration { entries: vec![entry("packs"), entry("policies")] };
        Self { secret: Secret::default(), registration, timing, now: "2030-01-01T00:00:00Z".parse().unwrap() }
    }

    /// A cluster a day after its install, and what its replica serves.
    fn installed() -> (Self, Vec<Der>) {
        let (mut cluster, mut served) = (Self::empty(DEFAULT), Vec::new());
        cluster.round(&mut served);
        cluster.now += days(1);
        (cluster, served)
    }

    /// What one replica does when it wakes.
    fn round(&mut self, served: &mut Vec<Der>) -> Vec<Write> {
        let mut writes = Vec::new();
        loop {
            assert!(writes.len() < 5, "the plan does not settle: {writes:?}");
            let stored = Stored::of(&self.secret);
            let Self { ref registration, timing, now, .. } = *self;
            let situation = Situation { stored: &stored, registration, timing, now };
            if let Some(leaf) = situation.successor(served) {
                *served = leaf.chain().to_vec();
            }
            match situation.next_step().unwrap() {
                None => return writes,
                Some(Step::Store(next, change)) => {
                    self.store(&next);
                    writes.push(Write::Secret(change));
                }
                Some(Step::Publish(bundle)) => {
                    self.registration.entries.iter_mut().for_each(|entry| entry.bundle.clone_from(&bundle));
                    writes.push(Write::Bundle);
                }
            }
        }
    }

    fn store(&mut self, stored: &Stored) {
        let data = stored.data().filter_map(|(key, value)| Some((key.to_owned(), ByteString(value?))));
        self.secret.data = Some(data.collect());
    }

    fn value(&mut self, key: &str) -> &mut Vec<u8> {
        &mut self.secret.data.as_mut().unwrap().get_mut(key).unwrap().0
    }

    fn trusts(&self, served: &[Der]) -> bool {
        self.registration.trusts(served, self.now).is_ok()
    }

    fn authorities(&self) -> usize {
        trust::certificates(&self.registration.entries[0].bundle).len()
    }
}

#[test]
fn a_first_start_is_trusted_at_once_and_a_second_replica_writes_nothing() {
    let (mut cluster, mut first, mut second) = (Cluster::empty(DEFAULT), Vec::new(), Vec::new());
    assert_eq!(cluster.round(&mut first), INSTALL);
    assert!(cluster.trusts(&first));
    assert_eq!(cluster.round(&mut second), []);
    assert_eq!(first, second);
}

#[test]
fn the_secret_has_the_documented_keys() {
    let (mut cluster, _) = Cluster::installed();
    let keys: Vec<&String> = cluster.secret.data.as_ref().unwrap().keys().collect();
    assert_eq!(keys, ["ca.crt", "ca.key", "ca.published", "tls.crt", "tls.key"]);
    assert_eq!(cluster.value("ca.published"), b"2030-01-01T00:00:00Z");
    for key in ["ca.key", "tls.key"] {
        let key = rcgen::KeyPair::from_pem(str::from_utf8(cluster.value(key)).unwrap()).unwrap();
        assert_eq!(key.algorithm(), &rcgen::PKCS_ECDSA_P256_SHA256);
    }
}

#[test]
fn the_certificate_is_renewed_when_a_third_is_left() {
    let (mut cluster, mut served) = Cluster::installed();
    let first = served.clone();
    cluster.now += days(59) - minutes(1);
    assert_eq!(cluster.round(&mut served), []);
    cluster.now += minutes(1);
    assert_eq!(cluster.round(&mut served), [Write::Secret(Change::NewCertificate)]);
    assert!(served != first && cluster.trusts(&served) && cluster.trusts(&first));
}

#[test]
fn a_new_ca_is_published_then_served_and_only_then_is_the_old_one_dropped() {
    let (mut cluster, mut served) = Cluster::installed();
    cluster.now += days(729) - minutes(1);
    assert_eq!(cluster.round(&mut served), [Write::Secret(Change::NewCertificate)]);
    let old = served.clone();

    cluster.now += minutes(1);
    assert_eq!(cluster.round(&mut served), INSTALL);
    cluster.now += minutes(29);
    assert_eq!(cluster.round(&mut served), []);
    assert_eq!((&served, cluster.authorities()), (&old, 2));

    cluster.now += minutes(1);
    cluster.round(&mut served);
    assert!(served != old && cluster.trusts(&served));
    cluster.now += minutes(29);
    assert_eq!(cluster.round(&mut served), []);
    assert!(cluster.trusts(&old));

    cluster.now += minutes(1);
    assert_eq!(cluster.round(&mut served), [Write::Bundle]);
    assert!(cluster.trusts(&served) && !cluster.trusts(&old));
}

#[test]
fn a_lagging_api_server_trusts_a_lagging_replica_through_many_rotations() {
    let seconds = SignedDuration::from_secs;
    // In the second, the old certificate expires long before half the overlap has passed.
    for overlap in [seconds(20), minutes(60)] {
        let mut cluster = Cluster::empty(Timing { leaf: seconds(60), ca: seconds(90), overlap });
        let (mut prompt, mut slow, mut rotations) = (Vec::new(), Vec::new(), 0);
        cluster.round(&mut prompt);
        let mut lagging = cluster.registration.clone();
        for tick in 0..100 {
            let writes = cluster.round(&mut prompt);
            rotations += usize::from(writes.contains(&Write::Secret(Change::NewAuthority)));
            if tick % 3 == 0 {
                cluster.round(&mut slow);
            }
            cluster.now += seconds(2);
            for (registration, served) in [&cluster.registration, &lagging].into_iter().zip([&slow, &prompt])
            {
                assert!(registration.trusts(served, cluster.now).is_ok(), "tick {tick}, overlap {overlap:#}");
            }
            if tick % 4 == 1 {
                lagging = cluster.registration.clone();
            }
        }
        assert_eq!(rotations, 3);
    }
}

#[test]
fn a_start_on_expired_certificates_heals_at_once() {
    for (age, writes) in [(days(100), &[Write::Secret(Change::NewCertificate)][..]), (days(2000), &INSTALL)] {
        let ((mut cluster, expired), mut served) = (Cluster::installed(), Vec::new());
        cluster.now += age;
        assert!(!cluster.trusts(&expired));
        assert_eq!(cluster.round(&mut served), writes);
        assert!(cluster.trusts(&served));
        assert_eq!(cluster.authorities(), 1);
    }
}

#[test]
fn after_the_secret_is_emptied_a_running_replica_stays_trusted_and_a_new_one_waits_briefly() {
    let ((mut cluster, mut running), mut new) = (Cluster::installed(), Vec::new());
    let old = running.clone();
    cluster.secret.data = None;
    assert_eq!(cluster.round(&mut running), INSTALL);
    cluster.now += SignedDuration::from_secs(9);
    cluster.round(&mut new);
    assert!(new.is_empty());
    cluster.now += SignedDuration::from_secs(1);
    cluster.round(&mut new);
    cluster.round(&mut running);
    assert!(running == old && cluster.trusts(&running) && cluster.trusts(&new));
}

#[test]
fn each_corrupt_key_is_repaired_by_the_least_change() {
    let (healthy, served) = Cluster::installed();
    let (mut other, _) = Cluster::installed();
    let repairs: [(&str, &[Write]); 4] = [
        ("ca.crt", &INSTALL),
        ("ca.key", &INSTALL),
        ("tls.crt", &[Write::Secret(Change::NewCertificate)]),
        ("tls.key", &[Write::Secret(Change::NewCertificate)]),
    ];
    for (key, writes) in repairs {
        let foreign = other.value(key).clone();
        for damage in [&b""[..], b"\xff\x00", &foreign[..foreign.len() / 2], &foreign] {
            let (mut cluster, mut served) = (healthy.clone(), served.clone());
            *cluster.value(key) = damage.to_vec();
            assert_eq!(cluster.round(&mut served), writes, "{key}");
            assert!(cluster.trusts(&served), "{key}");
        }
    }
    for date in ["", "yesterday", "9999-01-01T00:00:00Z"] {
        let mut cluster = healthy.clone();
        *cluster.value("ca.published") = date.into();
        assert_eq!(cluster.round(&mut served.clone()), [Write::Secret(Change::Published)], "{date}");
    }
}

#[test]
fn a_ca_put_in_by_hand_gets_a_full_overlap() {
    let (mut cluster, mut served) = Cluster::installed();
    let old = served.clone();
    let ca = Some(Pair::authority(cluster.now, DEFAULT.ca).unwrap());
    cluster.store(&Stored { ca: ca.clone(), ..Stored::of(&cluster.secret) });
    cluster.round(&mut served);
    assert!(Stored::of(&cluster.secret).ca == ca);
    assert!(served == old && cluster.trusts(&served));
}

#[test]
fn a_wiped_or_foreign_bundle_in_one_entry_is_put_back() {
    let (healthy, served) = Cluster::installed();
    let foreign = Cluster::installed().0.value("ca.crt").clone();
    for bundle in [Vec::new(), b"junk".to_vec(), foreign] {
        let mut cluster = healthy.clone();
        cluster.registration.entries[1].bundle = bundle;
        assert!(!cluster.trusts(&served));
        assert_eq!(cluster.round(&mut served.clone()), [Write::Bundle]);
        assert_eq!(cluster.registration.entries[1].bundle, healthy.registration.entries[1].bundle);
    }
}

#[test]
fn losing_both_the_secret_and_the_bundle_heals_at_once() {
    let ((_, mut served), mut cluster) = (Cluster::installed(), Cluster::empty(DEFAULT));
    assert_eq!(cluster.round(&mut served), INSTALL);
    assert!(cluster.trusts(&served));
}

#[test]
fn the_bundle_stays_small_when_the_secret_is_emptied_again_and_again() {
    let (mut cluster, mut served) = Cluster::installed();
    for _ in 0..MAX_BUNDLE + 2 {
        cluster.secret.data = None;
        cluster.round(&mut served);
        cluster.now += minutes(1);
        cluster.round(&mut served);
        assert!(cluster.trusts(&served));
    }
    assert_eq!(cluster.authorities(), MAX_BUNDLE);
}

#[test]
fn the_certificate_follows_the_names_in_the_registration() {
    let (mut cluster, mut served) = Cluster::installed();
    let webhook = |config| json!({"name": "n", "clientConfig": config, "sideEffects": "None"});
    let configuration = json!({"webhooks": [
        webhook(json!({"service": {"name": "gate", "namespace": "ops"}})),
        webhook(json!({"url": "https://[::1]:8443/validate"})),
        webhook(json!({"url": "https://localhost/validate"})),
    ]});
    cluster.registration = Registration::of(&serde_json::from_value(configuration).unwrap()).unwrap();
    assert_eq!(cluster.registration.hosts(), ["::1", "gate.ops.svc", "localhost"]);
    assert!(matches!(cluster.registration.trusts(&served, cluster.now), Err(Distrust::OtherName(_))));
    cluster.round(&mut served);
    assert!(cluster.trusts(&served));
}

#[test]
fn trust_is_judged_as_go_judges_it() {
    let now = Cluster::empty(DEFAULT).now;
    let ca = Pair::authority(now, days(1)).unwrap();
    let leaf = ca.issue(vec![HOST.to_owned()], now, days(3)).unwrap();
    assert!(trust::verify(leaf.chain(), ca.chain(), HOST, now).is_ok());
    assert!(matches!(
        trust::verify(leaf.chain(), ca.chain(), HOST, now + days(2)),
        Err(Distrust::NoAuthority)
    ));

    let mut params = rcgen::CertificateParams::new([HOST.to_owned()]).unwrap();
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let self_signed = [params.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap().der().clone()];
    assert!(trust::verify(&self_signed, &self_signed, HOST, now).is_ok());
    assert!(trust::verify(&self_signed, ca.chain(), HOST, now).is_err());
}

#[test]
fn a_chain_that_only_go_can_verify_is_not_distrusted() {
    // Each file holds a server's certificate and then its CA. `tests/certificates/make` wrote them.
    let read = |name: &str| {
        let path = format!("{}/tests/certificates/{name}.pem", env!("CARGO_MANIFEST_DIR"));
        trust::certificates(&std::fs::read(path).unwrap())
    };
    let now = Cluster::empty(DEFAULT).now + days(3650);
    let stranger = Pair::authority(now, days(1)).unwrap();
    for name in ["p256-sha512", "p384-sha512", "p521-sha512", "rsa1024-sha256", "server-is-a-ca"] {
        let certificates = read(name);
        let (leaf, ca) = certificates.split_at(1);
        let trust = trust::verify(leaf, ca, HOST, now);
        assert!(matches!(trust, Ok(Trust::Assumed(_))), "{name}: {trust:?}");
        assert!(
            matches!(trust::verify(leaf, stranger.chain(), HOST, now), Err(Distrust::Chain(_))),
            "{name}"
        );
        assert!(matches!(trust::verify(leaf, ca, "other.svc", now), Err(Distrust::OtherName(_))), "{name}");
    }
    let verify = |name: &str| trust::verify(&read(name)[..1], &read(name)[1..], HOST, now);
    assert_eq!(verify("rsa2048-sha512").unwrap(), Trust::Verified);
    assert!(matches!(verify("rsa2048-sha1"), Err(Distrust::Chain(_))));
}

#[test]
fn options_are_checked() {
    #[derive(Debug, Parser)]
    struct Command {
        #[command(flatten)]
        args: Args,
    }
    let parse = |flag: &str| Command::try_parse_from(["serve", flag]).map(|command| command.args.timing());

    let timing = parse("--certificate-secret=ops/certificates").unwrap().unwrap();
    assert_eq!((timing.leaf, timing.ca, timing.overlap), (DEFAULT.leaf, DEFAULT.ca, DEFAULT.overlap));
    for flag in ["--certificate-lifetime=9s", "--ca-lifetime=2159h"] {
        assert_eq!(parse(flag).unwrap().unwrap_err(), StartError::Lifetime, "{flag}");
    }
    for (flag, hint) in [
        ("--ca-lifetime=90d", "as in 2160h"),
        ("--ca-overlap=0s", "between a second and 100 years"),
        ("--ca-lifetime=99999999h", "between a second and 100 years"),
        ("--certificate-secret=a/b/c", "NAMESPACE/NAME"),
        ("--certificate-secret=/b", "NAMESPACE/NAME"),
    ] {
        assert!(parse(flag).unwrap_err().to_string().contains(hint), "{flag}");
    }
}
