//! Who violates what, as the PolicyReports of the Kubernetes Policy working group.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::json::to_text;
use super::result::Cause;
use super::{Judged, Level, Notes, Summary, Writer};
use crate::engine::{Kind, Standing};
use crate::field::text::Printable;

/// The kind of a namespace's report.
pub const POLICY_REPORT: Kind<'static> = Kind::new("wgpolicyk8s.io", "v1alpha2", "PolicyReport");

/// The kind of the report on the objects that are in no namespace.
const CLUSTER_POLICY_REPORT: Kind<'static> = Kind::new("wgpolicyk8s.io", "v1alpha2", "ClusterPolicyReport");

/// The annotation that counts the results which a report has no room for.
pub const OMITTED_ANNOTATION: &str = "fieldgate.dev/omitted-results";

/// The name of every report, unless another is given.
pub const DEFAULT_REPORT_NAME: &str = "fieldgate";

const SOURCE: &str = "fieldgate";

/// `kubectl apply` copies a whole object into an annotation, and annotations may have 256 KiB.
const MAX_REPORT_BYTES: usize = 240 << 10;

/// The results of all reports are held until the last kind has been judged, and later all lie in etcd.
const MAX_TOTAL_BYTES: usize = 32 << 20;

const MAX_MESSAGE_CHARS: usize = 1024;

/// A result's `result`, in the order in which results keep their place in a full report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Fail,
    Error,
    Warn,
    Skip,
}

impl Outcome {
    fn of(level: Level, cause: &Cause) -> Self {
        match (cause.standing, level) {
            (Standing::LookupFailed, _) => Self::Error,
            (_, Level::Error) => Self::Fail,
            (Standing::Violated | Standing::Ratcheted, Level::Warning) => Self::Warn,
            (_, Level::Warning) => Self::Skip,
        }
    }
}

/// What is known of one namespace, or of the objects in none.
#[derive(Default)]
struct Results {
    /// Each as JSON that starts with its object.
    kept: BTreeSet<(Outcome, Box<str>)>,
    bytes: usize,
    /// Of all results, kept or not.
    counts: BTreeMap<Outcome, usize>,
    clean_objects: usize,
}

impl Results {
    fn insert(&mut self, outcome: Outcome, result: String) {
        *self.counts.entry(outcome).or_default() += 1;
        let bytes = result.len();
        if self.kept.insert((outcome, result.into())) {
            self.bytes += bytes;
        }
    }

    fn shrink_to(&mut self, max_bytes: usize) {
        while self.bytes > max_bytes
            && let Some((_, result)) = self.kept.pop_last()
        {
            self.bytes -= result.len();
        }
    }

    fn summary(&self) -> Value {
        let count = |outcome| self.counts.get(&outcome).copied().unwrap_or(0);
        json!({
            "pass": self.clean_objects,
            "fail": count(Outcome::Fail),
            "warn": count(Outcome::Warn),
            "error": count(Outcome::Error),
            "skip": count(Outcome::Skip),
        })
    }
}

/// One report. It has no timestamps, so that it changes only when its findings do.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyReport<'a> {
    api_version: String,
    kind: String,
    metadata: Value,
    summary: Value,
    results: Vec<&'a RawValue>,
    /// Its namespace, or `""` if it is the cluster's.
    #[serde(skip)]
    pub namespace: &'a str,
}

/// A report for each namespace in which something was judged, and one for the cluster.
pub struct PolicyReports {
    name: String,
    by_namespace: BTreeMap<String, Results>,
    total_bytes: usize,
    /// It is lowered whenever all reports together have grown too large, so that the fullest give way.
    max_report_bytes: usize,
    /// The number of objects that fail or are warned of, by pack or policy.
    violators: BTreeMap<String, usize>,
}

impl PolicyReports {
    /// Empty reports with this name. There is one for `namespace`, or else for the cluster, whatever is judged.
    pub fn new(name: &str, namespace: Option<&str>) -> Self {
        Self {
            name: name.to_owned(),
            by_namespace: [(namespace.unwrap_or_default().to_owned(), Results::default())].into(),
            total_bytes: 0,
            max_report_bytes: MAX_REPORT_BYTES,
            violators: BTreeMap::new(),
        }
    }

    /// The name of every report.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds a result for each rule that has something to say of an object, however many fields it names.
    pub fn add(&mut self, judged: &Judged) -> io::Result<()> {
        let mut by_rule = BTreeMap::<(&str, Outcome), Vec<&Cause>>::new();
        for (level, cause) in judged.findings() {
            by_rule.entry((&cause.rule, Outcome::of(level, cause))).or_default().push(cause);
        }
        let violations =
            by_rule.keys().filter(|(_, outcome)| matches!(outcome, Outcome::Fail | Outcome::Warn));
        for policy in BTreeSet::from_iter(violations.map(|(id, _)| policy_and_rule(id).0)) {
            *self.violators.entry(policy.to_owned()).or_default() += 1;
        }

        let results = self.by_namespace.entry(judged.namespace.clone()).or_default();
        results.clean_objects += usize::from(by_rule.is_empty());
        self.total_bytes -= results.bytes;
        for ((id, outcome), causes) in by_rule {
            results.insert(outcome, to_text(&result(judged, id, outcome, &causes))?);
        }
        results.shrink_to(self.max_report_bytes);
        self.total_bytes += results.bytes;
        self.shrink_to(MAX_TOTAL_BYTES);
        Ok(())
    }

    fn shrink_to(&mut self, max_total_bytes: usize) {
        while self.total_bytes > max_total_bytes {
            self.max_report_bytes = self.max_report_bytes * 7 / 8;
            self.by_namespace.values_mut().for_each(|results| results.shrink_to(self.max_report_bytes));
            self.total_bytes = self.by_namespace.values().map(|results| results.bytes).sum();
        }
    }

    /// How many objects violate a pack or policy, whatever its action. Those that an exception covers do not.
    pub fn violators(&self, policy: &str) -> usize {
        self.violators.get(policy).copied().unwrap_or(0)
    }

    /// Whether there is a report for this namespace, or with `""` for the cluster.
    pub fn covers(&self, namespace: &str) -> bool {
        self.by_namespace.contains_key(namespace)
    }

    /// The reports, the cluster's first.
    pub fn iter(&self) -> impl Iterator<Item = PolicyReport<'_>> {
        self.by_namespace.iter().map(|(namespace, results)| self.report(namespace, results))
    }

    fn report<'a>(&self, namespace: &'a str, results: &'a Results) -> PolicyReport<'a> {
        let mut metadata = json!({"name": self.name, "labels": {"app.kubernetes.io/managed-by": SOURCE}});
        if !namespace.is_empty() {
            metadata["namespace"] = namespace.into();
        }
        let omitted = results.counts.values().sum::<usize>() - results.kept.len();
        metadata["annotations"] = json!({OMITTED_ANNOTATION: omitted.to_string()});
        let kind = report_kind(namespace);
        PolicyReport {
            api_version: kind.api_version(),
            kind: kind.name.into_owned(),
            metadata,
            summary: results.summary(),
            results: results.kept.iter().flat_map(|(_, result)| serde_json::from_str(result)).collect(),
            namespace,
        }
    }
}

/// The kind of the report for a namespace, or with `""` for the cluster.
pub fn report_kind(namespace: &str) -> Kind<'static> {
    if namespace.is_empty() { CLUSTER_POLICY_REPORT } else { POLICY_REPORT }
}

fn policy_and_rule(id: &str) -> (&str, &str) {
    id.split_once('/').unwrap_or((id, ""))
}

fn result(judged: &Judged, id: &str, outcome: Outcome, causes: &[&Cause]) -> Value {
    let mut object = json!({"kind": judged.kind, "name": judged.name, "apiVersion": judged.api_version});
    for (key, value) in [("namespace", &judged.namespace), ("uid", &judged.uid)] {
        if !value.is_empty() {
            object[key] = value.as_str().into();
        }
    }
    let (policy, rule) = policy_and_rule(id);
    let message = Vec::from_iter(causes.iter().map(ToString::to_string)).join("; ");
    let message = Printable::new(&message, MAX_MESSAGE_CHARS).to_string();
    json!({"resources": [object], "policy": policy, "rule": rule, "result": outcome, "message": message, "source": SOURCE})
}

/// One List, which kubectl can apply.
impl Writer for PolicyReports {
    fn result(&mut self, _: &mut dyn Write, result: &Judged) -> io::Result<()> {
        self.add(result)
    }

    fn finish(&mut self, out: &mut dyn Write, _: &Notes, _: &Summary) -> io::Result<()> {
        write!(out, r#"{{"apiVersion": "v1", "kind": "List", "items": ["#)?;
        for (position, report) in self.iter().enumerate() {
            write!(out, "{}\n  {}", if position == 0 { "" } else { "," }, to_text(&report)?)?;
        }
        writeln!(out, "]}}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Finding, Request, Verdict, builtin};
    use crate::field::Reason;
    use crate::json::Document;

    fn judged(namespace: &str, name: usize, is_denied: bool) -> Judged {
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": format!("{name:04}")}});
        let pod = Document::parse(pod.to_string()).unwrap();
        let findings = vec![Finding::on_object(&builtin::LIMIT, Reason::TooMany, "x".repeat(900)); 2];
        let verdict = if is_denied {
            Verdict { causes: findings, ..Verdict::default() }
        } else {
            Verdict { warnings: findings, ..Verdict::default() }
        };
        Judged::new(&Request::write(pod.root(), None, namespace), &verdict, None)
    }

    #[test]
    fn a_full_report_keeps_its_failures_and_counts_the_rest() {
        let mut reports = PolicyReports::new(SOURCE, Some("a"));
        (0..1000).for_each(|name| reports.add(&judged("a", name, name >= 990)).unwrap());
        let text = to_text(&reports.iter().next().unwrap()).unwrap();
        let report: Value = serde_json::from_str(&text).unwrap();
        let results = report["results"].as_array().unwrap();

        assert!((200 << 10..250 << 10).contains(&text.len()), "{}", text.len());
        assert_eq!(report["summary"], json!({"pass": 0, "fail": 10, "warn": 990, "error": 0, "skip": 0}));
        assert_eq!(report["metadata"]["annotations"][OMITTED_ANNOTATION], (1000 - results.len()).to_string());
        assert_eq!([&results[9]["result"], &results[10]["result"]], ["fail", "warn"]);
        assert_eq!(reports.violators("fieldgate"), 1000);
    }

    #[test]
    fn the_fullest_reports_give_way_when_all_are_too_large() {
        let mut reports = PolicyReports::new(SOURCE, Some("a"));
        for (namespace, count) in [("a", 100), ("b", 3), ("c", 100)] {
            (0..count).for_each(|name| reports.add(&judged(namespace, name, true)).unwrap());
        }
        reports.shrink_to(50_000);
        let kept: Vec<usize> = reports.iter().map(|report| report.results.len()).collect();
        assert!(kept[0] == kept[2] && (15..20).contains(&kept[0]) && kept[1] == 3, "{kept:?}");
    }
}
