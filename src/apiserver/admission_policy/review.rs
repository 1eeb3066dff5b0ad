//! A write as a policy sees it.

use super::namespaces::{NAMESPACE, Namespaces};
use super::stand_ins::{self, StandIns};
use super::target::Target;
use super::unseen::{DefaultClasses, Unseen};
use crate::apiserver::stage::Write;
use crate::cel::Program;
use crate::engine::{Kind, Request};
use crate::json::{Document, Draft};

/// What is the same for every write.
pub struct Surroundings {
    pub namespaces: Namespaces,
    pub classes: DefaultClasses,
    pub stand_ins: StandIns,
}

/// The values of a policy's variables for one write, in one version.
pub struct Review {
    pub object: Document,
    pub old: Option<Document>,
    /// It has no `userInfo` if the user is not known.
    pub request: Document,
    /// The Namespace, if the object is in one, or why that is not known.
    pub namespace: Result<Option<Document>, String>,
    unseen: Unseen,
    /// The version that the object would be converted to, where only a cluster can do that.
    unconverted_to: Option<String>,
}

impl Review {
    /// There is none if the object is too large to be completed.
    pub fn new(write: &Write<'_>, target: &Target<'_>, version: &str, around: &Surroundings) -> Option<Self> {
        let Write { request, kinds, .. } = *write;
        let kind = Kind::new(&request.kind.group, version, &request.kind.name);
        let in_version = |mut draft: Draft<'_>| {
            draft.set("apiVersion", kind.api_version());
            draft.to_document().ok()
        };
        let (object, old) = match request.old {
            None => (in_version(around.stand_ins.created(request.object))?, None),
            Some(written) => {
                let old = in_version(around.stand_ins.old(written))?;
                (in_version(stand_ins::updated(request.object, written, old.root()))?, Some(old))
            }
        };
        let name = object.root().text_at(&["metadata", "name"]);
        let described = describe(request, &kind, target, name).to_document().ok()?;
        let namespace = match request.namespace {
            "" => Ok(None),
            name => {
                around.namespaces.get(name).map(|written| around.stand_ins.stored(written.root(), "", kinds))
            }
        };
        let needs_cluster = kind != request.kind && !target.converts_plainly;
        Some(Self {
            object,
            old,
            request: described,
            namespace,
            unseen: Unseen::of(write, &around.classes),
            unconverted_to: needs_cluster.then(|| kind.api_version()),
        })
    }

    /// Why what a program reads of a variable is not known.
    pub fn doubt_about(&self, variable: &str, reader: &Program) -> Option<String> {
        let is_object = matches!(variable, "object" | "oldObject");
        let mut reads = reader.reads().iter().filter(|read| is_object && read.variable == variable);
        if let Some(version) = &self.unconverted_to
            && !reads.clone().all(|read| is_in_every_version(&read.path))
        {
            return Some(format!("it reads the object as {version}, which only a cluster can convert it to"));
        }
        let field =
            reads.find_map(|read| self.unseen.at(&read.path)).or_else(|| self.unseen.in_lists(reader))?;
        Some(format!("it reads {field}, which a cluster fills in"))
    }
}

fn is_in_every_version(path: &[String]) -> bool {
    path.first().is_some_and(|first| matches!(first.as_str(), "apiVersion" | "kind" | "metadata"))
}

/// The variable `request`. `kind` is the one that the policy has matched.
fn describe<'a>(
    request: &'a Request<'a>,
    kind: &'a Kind<'a>,
    target: &'a Target<'_>,
    name: &'a str,
) -> Draft<'a> {
    let plural = target.plurals.first().map_or("", String::as_str);
    let identify = |kind: &'a Kind<'a>, key: &'a str, value: &'a str| {
        Draft::object([
            ("group", (&*kind.group).into()),
            ("version", (&*kind.version).into()),
            (key, value.into()),
        ])
    };
    let options = if request.old.is_some() { "UpdateOptions" } else { "CreateOptions" };
    let mut described = Draft::object([
        ("uid", "".into()),
        ("operation", request.operation.as_str().into()),
        ("name", name.into()),
        ("kind", identify(kind, "kind", &kind.name)),
        ("resource", identify(kind, "resource", plural)),
        ("requestKind", identify(&request.kind, "kind", &kind.name)),
        ("requestResource", identify(&request.kind, "resource", plural)),
        ("dryRun", false.into()),
        ("options", Draft::object([("apiVersion", "meta.k8s.io/v1".into()), ("kind", options.into())])),
    ]);
    if !namespace_of(request).is_empty() {
        described.set("namespace", namespace_of(request));
    }
    if !request.user.name.is_empty() {
        described.set("userInfo", user_info(request.user.name));
    }
    described
}

/// The namespace of a request. That of a write to a Namespace is its name.
pub fn namespace_of<'a>(request: &Request<'a>) -> &'a str {
    if request.kind == NAMESPACE { request.name } else { request.namespace }
}

/// A user with the groups that `kubectl --as` gives.
fn user_info(name: &str) -> Draft<'_> {
    let mut groups = Vec::new();
    if let Some((namespace, _)) =
        name.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'))
    {
        groups
            .extend(["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}").into()]);
    }
    groups.push(
        if name == "system:anonymous" { "system:unauthenticated" } else { "system:authenticated" }.into(),
    );
    Draft::object([("username", name.into()), ("groups", Draft::List(groups))])
}
