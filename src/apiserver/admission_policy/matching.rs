//! `matchConstraints` and `matchResources`: which writes a policy or binding applies to.

use super::faults::{Faults, text, texts};
use super::namespaces::{NAME_LABEL, NAMESPACE, Namespaces};
use super::target::Target;
use crate::engine::reader::Place;
use crate::engine::{Kind, Request};
use crate::json::Value;
use crate::policy::{Requirement, Selector};

pub struct MatchResources {
    /// If there are none, every resource is included.
    included: Vec<ResourceRule>,
    excluded: Vec<ResourceRule>,
    /// Whether `matchPolicy` is `Exact`, so that a rule for one version does not match the others.
    is_exact: bool,
    objects: Selector,
    namespaces: Selector,
}

struct ResourceRule {
    groups: Vec<String>,
    versions: Vec<String>,
    resources: Vec<String>,
    operations: Vec<String>,
    names: Vec<String>,
    scope: String,
}

/// A write matches, or may.
pub struct Matched<'a> {
    /// The version that the rule names, which the object is converted to.
    pub version: &'a str,
    /// Why it cannot be told for sure.
    pub doubt: Option<String>,
}

impl MatchResources {
    pub fn read(at: &Place<'_>, faults: &mut Faults<'_>) -> Self {
        let mut rules =
            |field| at.field(field).items().map(|rule| ResourceRule::read(&rule, faults)).collect();
        Self {
            included: rules("resourceRules"),
            excluded: rules("excludeResourceRules"),
            is_exact: text(&at.field("matchPolicy")) == "Exact",
            objects: read_selector(&at.field("objectSelector"), faults),
            namespaces: read_selector(&at.field("namespaceSelector"), faults),
        }
    }

    /// Whether some rule names the group of a kind.
    pub fn names_group_of(&self, kind: &Kind<'_>) -> bool {
        self.included.iter().any(|rule| is_listed(&kind.group, &rule.groups))
    }

    pub fn matches<'a>(
        &self,
        request: &'a Request<'a>,
        target: &'a Target<'_>,
        namespaces: &Namespaces,
    ) -> Option<Matched<'a>> {
        if self.matching_version(&self.excluded, request, target).is_some() {
            return None;
        }
        let version = match self.included.as_slice() {
            [] => &request.kind.version,
            rules => self.matching_version(rules, request, target)?,
        };
        if !has_labels(request.object, &self.objects)
            && !request.old.is_some_and(|old| has_labels(old, &self.objects))
        {
            return None;
        }
        match self.selects_namespace(request, namespaces) {
            Ok(is_selected) => is_selected.then_some(Matched { version, doubt: None }),
            Err(doubt) => Some(Matched { version, doubt: Some(doubt) }),
        }
    }

    /// The version of the write if a rule matches that, or else the first other one that a rule matches.
    fn matching_version<'a>(
        &self,
        rules: &[ResourceRule],
        request: &'a Request<'a>,
        target: &'a Target<'_>,
    ) -> Option<&'a str> {
        let mut rules = rules.iter().filter(|rule| rule.matches_in_some_version(request, target));
        if rules.clone().any(|rule| is_listed(&request.kind.version, &rule.versions)) {
            return Some(&request.kind.version);
        }
        if self.is_exact {
            return None;
        }
        let served =
            |rule: &ResourceRule| target.versions.iter().find(|version| rule.versions.contains(version));
        rules.find_map(served).map(String::as_str)
    }

    fn selects_namespace(&self, request: &Request<'_>, namespaces: &Namespaces) -> Result<bool, String> {
        if request.kind == NAMESPACE {
            return Ok(self.selects_namespace_labels(request.name, request.object));
        }
        if request.namespace.is_empty() || self.namespaces.0.is_empty() {
            return Ok(true);
        }
        let doubt = match namespaces.get(request.namespace) {
            Ok(namespace) => return Ok(self.selects_namespace_labels(request.namespace, namespace.root())),
            Err(doubt) => doubt,
        };
        let (by_name, by_others): (Vec<Requirement>, Vec<Requirement>) =
            self.namespaces.0.iter().cloned().partition(|requirement| requirement.key == NAME_LABEL);
        let is_named = Selector(by_name).selects(|_| Some(request.namespace));
        if is_named && !by_others.is_empty() { Err(doubt) } else { Ok(is_named) }
    }

    fn selects_namespace_labels(&self, name: &str, namespace: Value<'_>) -> bool {
        self.namespaces.selects(|key| if key == NAME_LABEL { Some(name) } else { label(namespace, key) })
    }
}

impl ResourceRule {
    fn read(at: &Place<'_>, faults: &mut Faults<'_>) -> Self {
        Self {
            groups: faults.texts(&at.field("apiGroups")),
            versions: faults.texts(&at.field("apiVersions")),
            resources: faults.texts(&at.field("resources")),
            operations: faults.texts(&at.field("operations")),
            names: texts(&at.field("resourceNames")),
            scope: faults.choice(&at.field("scope"), &["*", "Cluster", "Namespaced"]).to_owned(),
        }
    }

    fn matches_in_some_version(&self, request: &Request<'_>, target: &Target<'_>) -> bool {
        let other_scope = if request.namespace.is_empty() { "Namespaced" } else { "Cluster" };
        self.scope != other_scope
            && is_listed(request.operation.as_str(), &self.operations)
            && is_listed(&request.kind.group, &self.groups)
            && self.resources.iter().any(|resource| names_target(resource, target))
            && (self.names.is_empty() || self.names.iter().any(|name| name == request.name))
    }
}

/// `pods/*` includes `pods`, and `pods/status` does not.
fn names_target(resource: &str, target: &Target<'_>) -> bool {
    let resource = resource.strip_suffix("/*").unwrap_or(resource);
    resource == "*" || target.plurals.iter().any(|plural| plural == resource)
}

fn is_listed(name: &str, list: &[String]) -> bool {
    list.iter().any(|listed| listed == "*" || listed == name)
}

pub fn has_labels(object: Value<'_>, selector: &Selector) -> bool {
    selector.selects(|key| label(object, key))
}

fn label<'a>(object: Value<'a>, key: &str) -> Option<&'a str> {
    object.descend(&["metadata", "labels", key])?.as_str()
}

pub fn read_selector(at: &Place<'_>, faults: &mut Faults<'_>) -> Selector {
    let mut requirements = Vec::new();
    for label in at.field("matchLabels").entries() {
        let values = vec![text(&label).to_owned()];
        requirements.push(Requirement { key: label.key().to_owned(), values, must_have: true });
    }
    for term in at.field("matchExpressions").items() {
        let (operator, listed) = (term.field("operator"), term.field("values"));
        let values = match faults.text(&operator) {
            "In" | "NotIn" => faults.texts(&listed),
            _ => Vec::new(),
        };
        let must_have =
            matches!(faults.choice(&operator, &["In", "NotIn", "Exists", "DoesNotExist"]), "In" | "Exists");
        requirements.push(Requirement { key: faults.text(&term.field("key")).to_owned(), values, must_have });
    }
    Selector(requirements)
}
