//! What one policy does never changes what another decides, whatever they read and however lookups fare.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};

use super::*;
use crate::json::Document;
use crate::policy::Policy;

/// Has to fetch everything.
struct Remote;

impl Store for Remote {
    fn answer(&self, _: &Query) -> Option<Answer> {
        None
    }
}

/// A write to a Deployment, and the cluster that it meets.
#[derive(Clone, Debug)]
struct Case {
    new: Json,
    old: Option<Json>,
    is_scale: bool,
    /// Lookups of this kind fail.
    failing_kind: &'static str,
    on_lookup_error: OnLookupError,
}

fn spec() -> impl Strategy<Value = Json> {
    let reference = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    let rules = vec![
        json!({"field": "spec.replicas", "maximum": 3}),
        json!({"field": "spec.replicas", "mayOnly": "Increase"}),
        json!({"field": "spec.owner", "required": true}),
        json!({"field": "spec.owner", "expression": "request.operation == 'CREATE'"}),
        json!({"field": "spec.many[*]", "oneOf": ["none"]}),
    ];
    // Half the rules look objects up, so that two policies often meet there.
    let lookups = ["spec.many[*]", "spec.one"].map(|field| json!({"field": field, "reference": reference}));
    let rule = prop_oneof![select(rules), select(lookups.to_vec())];
    let selectors = vec![json!({}), json!({"matchLabels": {"team": "a"}})];
    (prop::collection::vec(rule, 1..3), select(selectors)).prop_map(|(rules, selector)| {
        let kinds = json!([{"apiVersion": "apps/v1", "kind": "Deployment"}]);
        json!({"match": {"kinds": kinds, "namespaceSelector": selector}, "rules": rules})
    })
}

fn deployment() -> impl Strategy<Value = Json> {
    let depth = prop_oneof![7 => Just(1), 1 => Just(MAX_DEPTH)];
    (1..6, any::<bool>(), select(vec![2, 300]), select(vec!["there", "z-missing"]), depth).prop_map(
        |(replicas, has_owner, many, one, depth)| {
            let many: Vec<String> = (0..many).map(|n| format!("map-{n}")).collect();
            let deep = (0..depth).fold(json!(0), |inner, _| json!([inner]));
            let owner = has_owner.then_some("shop");
            let spec = json!({"replicas": replicas, "owner": owner, "many": many, "one": one, "deep": deep});
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
        },
    )
}

fn case() -> impl Strategy<Value = Case> {
    let failing_kind = select(vec!["", "", "Namespace", "Deployment", "ConfigMap"]);
    let setting = select(vec![OnLookupError::Warn, OnLookupError::Deny]);
    (deployment(), prop::option::of(deployment()), prop::bool::weighted(0.3), failing_kind, setting).prop_map(
        |(new, old, is_scale, failing_kind, on_lookup_error)| Case {
            new,
            old,
            is_scale,
            failing_kind,
            on_lookup_error,
        },
    )
}

fn document(json: &Json) -> Arc<Document> {
    Arc::new(Document::parse(json.to_string()).unwrap())
}

fn policy(name: &str, action: &str, mut spec: Json) -> Arc<dyn Validator> {
    spec["action"] = json!(action);
    let (api_version, metadata) = ("fieldgate.dev/v1alpha1", json!({"name": name}));
    let object =
        json!({"apiVersion": api_version, "kind": "FieldPolicy", "metadata": metadata, "spec": spec});
    Policy::compile(document(&object).root()).unwrap().into_validator()
}

impl Case {
    fn fetch(&self, query: &Query) -> Answer {
        let Query::Named(NamedQuery { kind, name, .. }) = query else { panic!("{query:?}") };
        let object = match &*kind.name {
            kind if kind == self.failing_kind => return Fact::Unknown(Unknown::Failed("timed out".into())),
            _ if name.ends_with("missing") => return Fact::Absent,
            "Deployment" => self.old.clone().unwrap_or_else(|| self.new.clone()),
            _ => json!({"metadata": {"labels": {"team": "a"}}}),
        };
        Fact::Present(vec![Hit {
            namespace: String::new(),
            name: name.clone(),
            object: Some(document(&object)),
        }])
    }

    fn is_allowed(&self, policies: &[&Arc<dyn Validator>]) -> bool {
        let actions = Actions(vec!["lowered/*=warn".parse().unwrap()]);
        let settings = Settings { actions, on_lookup_error: self.on_lookup_error };
        let engine = Engine::new(policies.iter().copied().cloned().collect(), settings).keeping_findings(2);

        let scale = |replicas: &Json| {
            let (metadata, spec) = (json!({"name": "web"}), json!({"replicas": replicas}));
            document(
                &json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata, "spec": spec}),
            )
        };
        let (new, old) = if self.is_scale {
            (scale(&self.new["spec"]["replicas"]), Some(scale(&json!(0))))
        } else {
            (document(&self.new), self.old.as_ref().map(document))
        };
        let subresource = Subresource { group: "apps", version: "v1", plural: "deployments", name: "scale" };
        let write = Request::write(new.root(), old.as_deref().map(Document::root), "shop");
        let request = Request { subresource: self.is_scale.then_some(subresource), ..write };

        let mut facts = Facts::new(&Remote);
        loop {
            match engine.judge(&request, &facts) {
                Step::Done(verdict) => return verdict.is_allowed(),
                Step::Needs(queries) => {
                    for query in queries {
                        let answer = self.fetch(&query);
                        facts.learn(query, answer);
                    }
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_policy_that_cannot_deny_never_changes_whether_a_write_is_admitted(
        case in case(),
        enforcing in spec(),
        advisory in spec(),
        (name, action) in select(vec![("other", "Audit"), ("other", "Warn"), ("lowered", "Deny")]),
    ) {
        let (enforcing, advisory) = (policy("enforcing", "Deny", enforcing), policy(name, action, advisory));
        prop_assert!(case.is_allowed(&[&advisory]));
        let alone = case.is_allowed(&[&enforcing]);
        prop_assert_eq!(case.is_allowed(&[&advisory, &enforcing]), alone);
        prop_assert_eq!(case.is_allowed(&[&enforcing, &advisory]), alone);
    }

    #[test]
    fn two_policies_admit_what_each_admits_alone(case in case(), first in spec(), second in spec()) {
        let (first, second) = (policy("first", "Deny", first), policy("second", "Deny", second));
        let by_each = case.is_allowed(&[&first]) && case.is_allowed(&[&second]);
        prop_assert_eq!(case.is_allowed(&[&first, &second]), by_each);
    }
}
