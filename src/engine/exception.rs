//! Exceptions: some objects may break some rules, for a time.

use std::sync::Arc;
use std::time::SystemTime;

use wildmatch::WildMatch;

use super::{Kind, Request};

/// The start of the ids under which the engine itself speaks. No exception reaches them.
const OWN_RULES: &str = "fieldgate/";

/// Stands for what the API server adds to a `generateName`. No name has these characters, so only wildcards match.
const GENERATED_SUFFIX: &str = "#####";

/// What a FieldPolicyException says.
#[derive(Debug)]
pub struct Exception {
    /// Its `metadata.name`.
    pub name: String,
    /// Globs over rule ids.
    pub rules: Vec<WildMatch>,
    /// The objects that may break those rules.
    pub objects: Vec<ObjectPattern>,
    /// From this moment on it covers nothing.
    pub expires: Option<SystemTime>,
}

/// Globs that an object must all match.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct ObjectPattern {
    pub namespace: Option<WildMatch>,
    pub kind: Option<WildMatch>,
    pub name: Option<WildMatch>,
}

impl Exception {
    /// Whether it has expired by `now`.
    pub fn is_expired(&self, now: SystemTime) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
    }

    /// Whether any exception could reach the rule with this id.
    pub fn may_reach(id: &str) -> bool {
        !id.starts_with(OWN_RULES)
    }

    pub(super) fn covers_rule(&self, id: &str) -> bool {
        Self::may_reach(id) && self.rules.iter().any(|glob| glob.matches(id))
    }
}

impl ObjectPattern {
    fn matches(&self, namespace: &str, kind: &str, name: &str) -> bool {
        self.namespace.as_ref().is_none_or(|glob| !namespace.is_empty() && glob.matches(namespace))
            && self.kind.as_ref().is_none_or(|glob| glob.matches(kind))
            && self.name.as_ref().is_none_or(|glob| glob.matches(name))
    }
}

/// The exceptions that an engine has.
#[derive(Clone, Debug, Default)]
pub struct Exceptions {
    /// Of several that cover a violation, the first is named.
    pub all: Vec<Arc<Exception>>,
    /// The time at which they are judged, if it is not the clock's.
    pub now: Option<SystemTime>,
}

impl FromIterator<Arc<Exception>> for Exceptions {
    fn from_iter<I: IntoIterator<Item = Arc<Exception>>>(all: I) -> Self {
        Self { all: all.into_iter().collect(), now: None }
    }
}

impl Exceptions {
    /// Those in force for the object that `request` writes. For `/scale`, `kind` is the parent's.
    pub(super) fn of_object(&self, kind: &Kind<'_>, request: &Request<'_>) -> Vec<&Exception> {
        if self.all.is_empty() {
            return Vec::new();
        }
        // The API server says that a Namespace is in itself.
        let is_namespace = kind.group.is_empty() && kind.name == "Namespace";
        let namespace = if is_namespace { "" } else { request.namespace };
        let (name, now) = (written_name(request), self.now.unwrap_or_else(SystemTime::now));
        let covers = |exception: &&Exception| {
            !exception.is_expired(now)
                && exception.objects.iter().any(|pattern| pattern.matches(namespace, &kind.name, &name))
        };
        self.all.iter().map(Arc::as_ref).filter(covers).collect()
    }
}

fn written_name(request: &Request<'_>) -> String {
    let metadata = |field| request.object.text_at(&["metadata", field]);
    match (request.name, metadata("name")) {
        ("", "") => format!("{}{GENERATED_SUFFIX}", metadata("generateName")),
        ("", name) | (name, _) => name.to_owned(),
    }
}
