//! The texts of the library's policies and of their tests.

use crate::json::Document;
use crate::policy::validator::Policy;

/// A policy of the library that does not load, which its tests rule out.
#[derive(Debug, thiserror::Error)]
#[error("the library's policy {name} is malformed: {why}")]
pub struct Error {
    name: &'static str,
    why: String,
}

/// One policy of the library.
#[derive(Debug)]
pub struct Entry {
    /// Its `metadata.name`.
    pub name: &'static str,
    policy: &'static str,
    tests: &'static str,
    /// The entry whose rules and cases come after its own.
    includes: Option<&'static Entry>,
}

macro_rules! entry {
    ($name:literal) => {
        Entry {
            name: $name,
            policy: include_str!(concat!("policies/", $name, ".yaml")),
            tests: include_str!(concat!("cases/", $name, ".yaml")),
            includes: None,
        }
    };
}

pub(super) const BASELINE: Entry = entry!("pod-security-baseline");
pub(super) const RESTRICTED: Entry = Entry { includes: Some(&BASELINE), ..entry!("pod-security-restricted") };

/// The whole library, by subject.
pub const ALL: &[Entry] = &[
    BASELINE,
    RESTRICTED,
    entry!("read-only-root"),
    entry!("image-tags"),
    entry!("image-digests"),
    entry!("allowed-registries"),
    entry!("requests-and-limits"),
    entry!("probes"),
    entry!("required-labels"),
    entry!("default-namespace"),
    entry!("node-ports"),
    entry!("external-ips"),
    entry!("ingress-hosts"),
    entry!("rbac-wildcards"),
    entry!("cluster-admin"),
    entry!("anonymous-access"),
    entry!("disruption-budgets"),
    entry!("growing-volumes"),
    entry!("deletion-protection"),
];

/// The entry with this name.
pub fn find(name: &str) -> Option<&'static Entry> {
    ALL.iter().find(|entry| entry.name == name)
}

impl Entry {
    /// The FieldPolicy, in YAML.
    pub fn policy(&self) -> String {
        joined(self.policy, self.includes.map(|included| included.policy), "\n  rules:\n")
    }

    /// The policy, ready to judge.
    pub fn compile(&self) -> Result<Policy, Error> {
        self.compile_edited(|_| {})
    }

    pub(super) fn compile_edited(&self, edit: impl FnOnce(&mut serde_json::Value)) -> Result<Policy, Error> {
        let malformed = |why: String| Error { name: self.name, why };
        let mut policy =
            serde_saphyr::from_str(&self.policy()).map_err(|error| malformed(error.to_string()))?;
        edit(&mut policy);
        let document = Document::parse(policy.to_string()).map_err(|error| malformed(error.to_string()))?;
        Policy::compile(document.root()).map_err(|faults| malformed(format!("{faults:?}")))
    }

    /// Its FieldPolicyTest, in YAML.
    pub fn tests(&self) -> String {
        joined(self.tests, self.includes.map(|included| included.tests), "\ncases:\n")
    }
}

/// Both texts end in the list that `key` opens, so the items of one can follow those of the other.
fn joined(own: &str, included: Option<&str>, key: &str) -> String {
    let items = included.and_then(|text| text.split_once(key)).map_or("", |(_, items)| items);
    [own, items].concat()
}
