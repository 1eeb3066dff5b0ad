use serde_json::{Value, json};

use super::translate;
use crate::engine::Verdict;
use crate::field::{Path, Segment};
use crate::packs::{Example, testing};

/// The sections of a small CIB that is inside the model, each with a line of its own.
#[derive(Clone, Copy, Default)]
struct Cib<'a> {
    options: &'a str,
    nodes: &'a str,
    resources: &'a str,
    constraints: &'a str,
    rest: &'a str,
    status: &'a str,
}

impl Cib<'_> {
    fn text(self) -> String {
        let Self { options, nodes, resources, constraints, rest, status } = self;
        let (unfenced, rack) =
            (set("cluster_property_set", "stonith-enabled=false"), set("instance_attributes", "rack=r1"));
        format!(
            "<cib><configuration>
            <crm_config>{options}{unfenced}</crm_config>
            <nodes><node id='1' uname='a'>{rack}</node><node id='2' uname='b'/>{nodes}</nodes>
            <resources>{}{}{resources}</resources>
            <constraints>{constraints}</constraints>
            {rest}</configuration><status>{status}</status></cib>",
            primitive("db", ""),
            primitive("web", ""),
        )
    }

    fn object(self) -> Value {
        serde_json::from_str(translate(&self.text()).unwrap().unwrap().object.root().raw()).unwrap()
    }

    fn verdict(self) -> Verdict {
        testing::judge(&Example { object: self.object(), ..Example::default() })
    }

    fn causes(self) -> Vec<String> {
        self.verdict().causes.iter().map(|it| format!("{} {}", it.violation.field, it.rule.id)).collect()
    }

    /// Asserts that it uses just these features, and is not denied.
    #[track_caller]
    fn assert_outside(self, expected: &[&str]) {
        let object = self.object();
        let features: Vec<_> =
            object["cib"]["outside"].as_array().unwrap().iter().map(|it| &it["feature"]).collect();
        assert_eq!(features, expected, "{}", self.text());
        let verdict = self.verdict();
        assert!(verdict.is_allowed(), "{}", self.text());
        let warned = verdict.warnings.iter().filter(|it| it.rule.id == "pacemaker/cib-outside-model");
        assert_eq!(warned.count(), expected.len());
    }
}

fn options(options: &str) -> Cib<'_> {
    Cib { options, ..Cib::default() }
}

fn nodes(nodes: &str) -> Cib<'_> {
    Cib { nodes, ..Cib::default() }
}

fn resources(resources: &str) -> Cib<'_> {
    Cib { resources, ..Cib::default() }
}

fn constraints(constraints: &str) -> Cib<'_> {
    Cib { constraints, ..Cib::default() }
}

/// A name/value set. `start` is its tag with any attributes, and `pairs` is like `a=1 b=2`.
fn set(start: &str, pairs: &str) -> String {
    let pairs = pairs.split_whitespace().filter_map(|pair| pair.split_once('='));
    let pairs: String =
        pairs.map(|(name, value)| format!("<nvpair name='{name}' value='{value}'/>")).collect();
    format!("<{start}>{pairs}</{}>", start.split(' ').next().unwrap())
}

fn primitive(id: &str, meta: &str) -> String {
    format!("<primitive id='{id}' class='lsb' type='x'>{}</primitive>", set("meta_attributes", meta))
}

fn holder(tag: &str, id: &str, meta: &str, content: &str) -> String {
    format!("<{tag} id='{id}'>{}{content}</{tag}>", set("meta_attributes", meta))
}

fn rule(attributes: &str, content: &str) -> String {
    format!("<rsc_location id='l' rsc='db'><rule id='r' {attributes}>{content}</rule></rsc_location>")
}

#[test]
fn the_first_set_to_define_a_name_wins() {
    let strategy = |sets: &[(&str, &str)]| {
        let set = |&(start, name)| {
            set(&format!("cluster_property_set {start}"), &format!("placement-strategy={name}"))
        };
        options(&sets.iter().map(set).collect::<String>()).object()["spec"]["options"]["placementStrategy"]
            .take()
    };
    assert_eq!(strategy(&[("", "MINIMAL"), ("", "balanced")]), "Minimal");
    assert_eq!(strategy(&[("score='1'", "minimal"), ("score='INFINITY'", "balanced")]), "Balanced");
    assert_eq!(strategy(&[("score='9'", "minimal"), ("id='cib-bootstrap-options'", "default")]), "Default");
}

#[test]
fn meta_attributes_are_inherited_from_the_nearest_holder() {
    let members = primitive("m1", "") + &primitive("m2", "priority=-INFINITY target-role=started");
    let group = holder("group", "g", "priority=2 ordered=No", &members);
    let clone = holder("clone", "c", "priority=3 target-role=STOPPED clone-max=1 interleave=Y", &group);
    let defaults = format!(
        "<rsc_defaults>{}</rsc_defaults>",
        set("meta_attributes", "resource-stickiness=99999999999999999999")
    );
    let item = Cib { rest: &defaults, ..resources(&clone) }.object()["spec"]["resources"][2].take();
    let member = |id, priority, role| json!({"id": id, "priority": priority, "agent": "lsb:x", "targetRole": role, "stickiness": 1_000_000, "utilization": {}});
    assert_eq!(
        item,
        json!({
            "id": "g",
            "priority": 3,
            "ordered": false,
            "members": [member("m1", 2, "Stopped"), member("m2", -1_000_000, "Started")],
            "clone": {"id": "c", "max": 1, "interleave": true},
        })
    );
}

#[test]
fn constraints_keep_their_order_and_defaults() {
    let text = "<rsc_order id='o' first='db' then='web' score='0' symmetrical='off'/>
        <rsc_colocation id='c' rsc='web' with-rsc='db' node-attribute='rack' with-rsc-role='started'/>
        <rsc_location id='l' rsc='db' resource-discovery='never'>
          <rule score='5' boolean-op='or'><expression attribute='#uname' operation='eq' value='a'/></rule>
          <rule score='-INFINITY'><expression attribute='rack' operation='not_defined'/></rule>
        </rsc_location>";
    constraints(text).assert_outside(&[]);
    assert_eq!(
        constraints(text).object()["spec"]["constraints"],
        json!({
            "locations": [
                {"id": "l", "resource": "db", "score": 5,
                 "rule": {"match": "Any", "expressions": [{"attribute": "#uname", "operator": "Eq", "value": "a"}]}},
                {"id": "l (rule 2)", "resource": "db", "score": -1_000_000,
                 "rule": {"expressions": [{"attribute": "rack", "operator": "NotDefined"}]}},
            ],
            "colocations": [{"id": "c", "resource": "web", "with": "db", "score": 0, "nodeAttribute": "rack"}],
            "orders": [{"id": "o", "first": "db", "then": "web", "kind": "Optional", "symmetrical": false}],
        })
    );
}

#[test]
fn options_and_nodes_outside_the_model_are_named() {
    for (pair, features) in [
        ("node-health-strategy=None", &[][..]),
        ("maintenance-mode=true", &["unmanaged"]),
        ("stop-all-resources=1", &["stop-all-resources"]),
        ("node-health-strategy=progressive", &["node-health"]),
        ("stonith-enabled=true", &["fencing"]),
        ("placement-strategy=random", &["value"]),
        ("symmetric-cluster=#default", &["conditional-attributes"]),
    ] {
        options(&set("cluster_property_set", pair)).assert_outside(features);
    }
    let fenced = set("cluster_property_set", "stonith-enabled=true");
    Cib { resources: "<primitive id='f' class='stonith' type='x'/>", ..options(&fenced) }.assert_outside(&[]);
    options("<cluster_property_set><rule/></cluster_property_set>")
        .assert_outside(&["conditional-attributes"]);

    for node in
        ["<node/>", "<node uname='A'/>", "<node uname='c' type='remote'/>", "<node uname='c' score='1'/>"]
    {
        nodes(node).assert_outside(&["node"]);
    }
    for (tag, pair, features) in [
        ("instance_attributes", "standby=on", &[][..]),
        ("instance_attributes", "maintenance=on", &["unmanaged"]),
        ("instance_attributes", "master-db=10", &["roles"]),
        ("utilization", "cpu=-1", &["value"]),
    ] {
        nodes(&format!("<node uname='c'>{}</node>", set(tag, pair))).assert_outside(features);
    }
    let more = |count| (0..count).map(|id| format!("<node uname='n{id}'/>")).collect::<String>();
    nodes(&more(62)).assert_outside(&[]);
    nodes(&more(63)).assert_outside(&["value"]);
}

#[test]
fn resources_outside_the_model_are_named() {
    let clone = |meta| holder("clone", "c", meta, &primitive("p", ""));
    let loose = holder("group", "g", "collocated=false", &primitive("p", ""));
    for (text, features) in [
        (primitive("p", "globally-unique=true migration-threshold=3"), &[][..]),
        (primitive("p", "target-role=Promoted"), &["roles"]),
        (primitive("p", "is-managed=false"), &["unmanaged"]),
        (primitive("p", "remote-node=guest"), &["remote"]),
        (primitive("p", "priority=red"), &["value"]),
        ("<primitive id='p' class='ocf' provider='pacemaker' type='remote'/>".to_owned(), &["remote"]),
        ("<template id='t' class='lsb' type='x'/><primitive id='p' template='t'/>".to_owned(), &["template"]),
        ("<bundle id='b'/>".to_owned(), &["bundle"]),
        ("<group id='g'/>".to_owned(), &["value"]),
        (clone("clone-node-max=1 clone-min=0 globally-unique=false notify=true"), &[]),
        (clone("globally-unique=true"), &["clone-option"]),
        (clone("ordered=true"), &["clone-option"]),
        (clone("clone-node-max=2"), &["clone-option"]),
        (clone("clone-max=0"), &["clone-option"]),
        (holder("clone", "c", "", &loose), &["clone-option"]),
        (loose.clone(), &[]),
    ] {
        resources(&text).assert_outside(features);
    }
}

#[test]
fn constraints_outside_the_model_are_named_and_left_out() {
    let expression = |attributes| rule("score='1'", &format!("<expression attribute='rack' {attributes}/>"));
    let order = |attributes| format!("<rsc_order id='o' first='db' {attributes}/>");
    let (defined, clone) =
        ("<expression attribute='rack' operation='defined'/>", holder("clone", "c", "", &primitive("p", "")));
    for (text, feature) in [
        ("<rsc_colocation id='x' rsc='db' with-rsc='c' with-rsc-role='Promoted'/>".to_owned(), "roles"),
        (rule("score='1' role='Started'", defined), "roles"),
        (order("then='web' then-action='stop'"), "order-action"),
        (order("then='web' kind='Serialize'"), "order-action"),
        (order("then='web' kind='Sometimes'"), "value"),
        (order("then='p'"), "indirect-reference"),
        (order("then='p:0'"), "indirect-reference"),
        (order("then='tag'"), "indirect-reference"),
        (
            "<rsc_order id='o'><resource_set><resource_ref id='db'/></resource_set></rsc_order>".to_owned(),
            "resource-set",
        ),
        ("<rsc_order id='o' first='db' then='web'><lifetime/></rsc_order>".to_owned(), "lifetime"),
        ("<rsc_ticket id='t' rsc='db' ticket='site'/>".to_owned(), "ticket"),
        ("<rsc_location id='l' rsc-pattern='.*' node='a' score='1'/>".to_owned(), "pattern"),
        (
            "<rsc_location id='l' rsc='db' node='a' score='1' resource-discovery='exclusive'/>".to_owned(),
            "exclusive-discovery",
        ),
        (rule("score-attribute='rack'", defined), "rule"),
        (rule("score='1'", "<date_expression operation='gt' start='2020'/>"), "rule"),
        (rule("score='1'", &format!("<rule score='1'>{defined}</rule>")), "rule"),
        (expression("operation='gt' value='1'"), "rule"),
        (expression("operation='eq'"), "rule"),
        (expression("operation='eq' value='1' type='number'"), "rule"),
        (rule("score='-INFINITY'", &defined.replace("rack", "pingd")), "runtime-attribute"),
    ] {
        let cib = Cib { resources: &clone, rest: "<tags><tag id='tag'/></tags>", ..constraints(&text) };
        cib.assert_outside(&[feature]);
        assert_eq!(
            cib.object()["spec"]["constraints"],
            json!({"locations": [], "colocations": [], "orders": []})
        );
    }

    let transient = set("instance_attributes", "rack=r2");
    let status = format!("<node_state><transient_attributes>{transient}</transient_attributes></node_state>");
    Cib { status: &status, ..constraints(&rule("score='1'", defined)) }
        .assert_outside(&["runtime-attribute"]);
}

#[test]
fn outside_the_model_only_three_rules_deny() {
    let cycle = "<rsc_order id='o1' first='db' then='web'/><rsc_order id='o2' first='web' then='db'/>";
    let stuck = "<rsc_location id='l1' rsc='db' node='a' score='-1'/><rsc_location id='l2' rsc='db' node='b' score='-1'/>";
    assert_eq!(constraints(cycle).causes().len(), 2);
    assert_eq!(constraints(stuck).causes(), ["spec.resources[0] pacemaker/no-allowed-node"]);

    let bundle = resources("<bundle id='b'/>");
    let warnings = |constraints| {
        let verdict = Cib { constraints, ..bundle }.verdict();
        assert!(verdict.is_allowed());
        verdict.warnings.iter().map(|it| it.rule.id.replace("pacemaker/", "")).collect::<Vec<_>>()
    };
    assert_eq!(warnings(cycle), ["cib-outside-model", "order-cycle", "order-cycle"]);
    assert_eq!(warnings(stuck), ["cib-outside-model"]);

    let dangling = "<rsc_order id='o' first='b' first-action='promote' then='gone'/>";
    assert_eq!(
        Cib { constraints: dangling, ..bundle }.causes(),
        ["spec.constraints.orders[0].then pacemaker/reference-not-found"]
    );
    assert_eq!(resources("<bundle id='db'/>").causes(), ["cib.leftOutIds[0] pacemaker/id-duplicate"]);
    let master = holder("master", "m", "clone-node-max=2", &primitive("é", ""));
    assert_eq!(resources(&master).causes(), ["spec.resources[2].agent pacemaker/promotable-agent"]);
}

#[test]
fn a_path_leads_back_to_its_xml() {
    let text = constraints("<rsc_order id='o' first='db' then='web'/>").text();
    let locate = translate(&text).unwrap().unwrap().locate;
    let order = Path::of_fields("spec.constraints.orders")
        .segments()
        .iter()
        .cloned()
        .chain([Segment::Index(0)])
        .collect::<Vec<_>>();
    let at = |field: &str| {
        &text[locate(&order.iter().cloned().chain([Segment::Field(field.into())]).collect()).unwrap()]
    };
    assert_eq!(at("then"), "web");
    assert_eq!(at("kind"), "<rsc_order id='o' first='db' then='web'");
}

#[test]
fn bad_xml_is_refused_with_its_line() {
    let error = |text: &str| {
        let error = translate(text).unwrap().err().unwrap();
        format!("{}: {}", error.line.unwrap(), error.message)
    };
    let cib = Cib::default().text();
    assert!(
        error(&resources("<group></clone>").text()).starts_with("4: malformed XML: expected 'group' tag")
    );
    assert_eq!(
        error(&cib[..cib.find("<nodes>").unwrap()]),
        "2: malformed XML: the file ends inside an element"
    );
    assert_eq!(
        error(&constraints("<rsc_order id='o' first='db'/>").text()),
        "5: <rsc_order> must have the attribute then"
    );
    assert_eq!(error("\n<cib/>"), "2: <cib> has no <configuration>");
    for entity in ["<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>", "<!ENTITY b SYSTEM 'other.xml'>"] {
        let text = format!("<?xml version='1.0'?>\n<!DOCTYPE cib [{entity}]>\n{}", resources("&b;").text());
        assert_eq!(
            error(&text),
            "2: a CIB may not have a DOCTYPE, as entities are never expanded or fetched"
        );
    }
}

#[test]
fn only_a_cib_or_its_configuration_is_taken_for_one() {
    for other in
        ["kind: <cib>", "<project/>", "<doc><cib/></doc>", "<configuration><appender/></configuration>"]
    {
        assert!(translate(other).is_none(), "{other}");
    }
    let cib = Cib::default().text();
    let configuration = &cib[cib.find("<configuration>").unwrap()..cib.find("<status>").unwrap()];
    let read = |text: &str| translate(text).unwrap().unwrap().object.root().raw().to_owned();
    assert_eq!(read(configuration), read(&cib));
}
