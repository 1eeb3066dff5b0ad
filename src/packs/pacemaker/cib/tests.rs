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
        self.verdict()
            .causes
            .iter()
            .map(|cause| format!("{} {}", cause.violation.field, cause.rule.id))
            .collect()
    }

    /// Asserts that it uses just these features, and is not denied.
    #[track_caller]
    fn assert_outside(self, expected: &[&str]) {
        let object = self.object();
        let features: Vec<_> =
            object["cib"]["outside"].as_array().unwrap().iter().map(|entry| &entry["feature"]).collect();
        assert_eq!(features, expected, "{}", self.text());
        let verdict = self.verdict();
        assert!(verdict.is_allowed(), "{}", self.text());
        let warned =
            verdict.warnings.iter().filter(|warning| warning.rule.id == "pacemaker/cib-outside-model");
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

fn order_of_set(attributes: &str, ids: &str) -> String {
    let references: String = ids.split_whitespace().map(|id| format!("<resource_ref id='{id}'/>")).collect();
    format!("<rsc_order id='o'><resource_set {attributes}>{references}</resource_set></rsc_order>")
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
        ("stonith-enabled=true have-watchdog=true", &[]),
        ("stonith-enabled=true stonith-watchdog-timeout=10s", &["fencing"]),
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
        ("instance_attributes", "master-db=10", &[]),
        ("instance_attributes", "master-db=high", &["value"]),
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
        (primitive("p", "target-role=Slave"), &[]),
        (primitive("p", "target-role=Paused"), &["value"]),
        (primitive("p", "is-managed=false"), &["unmanaged"]),
        (primitive("p", "remote-node=guest"), &["remote"]),
        (primitive("p", "priority=red"), &["value"]),
        ("<primitive id='p' class='ocf' provider='pacemaker' type='remote'/>".to_owned(), &["remote"]),
        ("<template id='t' class='lsb' type='x'/><primitive id='p' template='t'/>".to_owned(), &["template"]),
        ("<bundle id='b'/>".to_owned(), &["bundle"]),
        ("<group id='g'/>".to_owned(), &["value"]),
        (
            "<template id='t' class='ocf' provider='pacemaker' type='remote'/>".to_owned(),
            &["template", "remote"],
        ),
        (clone("clone-node-max=2 clone-min=2 globally-unique=true ordered=true notify=true"), &[]),
        (clone("clone-node-max=0"), &["clone-option"]),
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
        ("<rsc_colocation id='x' rsc='db' with-rsc='c' with-rsc-role='Stopped'/>".to_owned(), "roles"),
        (rule("score='1' role='Started'", defined), "roles"),
        (order("then='web' then-action='pause'"), "value"),
        (order("then='web' kind='Sometimes'"), "value"),
        (order("then='p'"), "indirect-reference"),
        (order("then='p:0'"), "indirect-reference"),
        (order("then='tag'"), "indirect-reference"),
        (order_of_set("", "db tag"), "indirect-reference"),
        (order_of_set("sequential='maybe'", "db web"), "value"),
        (order_of_set("id-ref='nothing'", ""), "value"),
        (order_of_set("", &"db ".repeat(501)), "value"),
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
fn roles_sets_and_clone_options_are_read_under_their_old_names_too() {
    let inner = "<primitive id='p' class='ocf' provider='a' type='b'/>";
    let master =
        holder("master", "m", "master-max=2 master-node-max=1 clone-min=1 target-role=Master", inner);
    let text = "<rsc_location id='l' rsc='m' role='Slave'>
          <rule score='5' role='Master'><expression attribute='rack' operation='defined'/></rule></rsc_location>
        <rsc_colocation id='c' score='1'>
          <resource_set id='s' role='Master' action='start' sequential='false'><resource_ref id='m'/></resource_set></rsc_colocation>
        <rsc_order id='o'><resource_set id-ref='s'/></rsc_order>";
    let cib = Cib { resources: &master, ..constraints(text) };
    cib.assert_outside(&[]);
    let spec = &cib.object()["spec"];
    assert_eq!(spec["resources"][2]["targetRole"], "Promoted");
    assert_eq!(
        spec["resources"][2]["clone"],
        json!({"id": "m", "min": 1, "promotable": true, "promotedMax": 2, "promotedNodeMax": 1})
    );
    let first = |kind: &str, field: &str| &spec["constraints"][kind][0][field];
    assert_eq!(first("locations", "role"), "Promoted");
    assert_eq!(
        first("colocations", "resourceSets"),
        &json!([{"sequential": false, "role": "Promoted", "resources": ["m"]}])
    );
    assert_eq!(
        first("orders", "resourceSets"),
        &json!([{"sequential": false, "action": "Start", "resources": ["m"]}])
    );
}

#[test]
fn fencing_needs_a_device_once_something_is_to_start() {
    let fenced = set("cluster_property_set", "stonith-enabled=true");
    let cause = ["spec.options.stonithEnabled pacemaker/no-fence-device"];
    assert_eq!(options(&fenced).causes(), cause);
    assert_eq!(Cib { resources: "<bundle id='b'/>", ..options(&fenced) }.causes(), cause);
    Cib { resources: "<template id='t' class='stonith' type='x'/>", ..options(&fenced) }
        .assert_outside(&["template"]);
    let disabled = format!("<rsc_defaults>{}</rsc_defaults>", set("meta_attributes", "target-role=Stopped"));
    Cib { rest: &disabled, ..options(&fenced) }.assert_outside(&[]);
    options(&format!("<cluster_property_set><rule/></cluster_property_set>{fenced}"))
        .assert_outside(&["conditional-attributes", "fencing"]);
}

#[test]
fn outside_the_model_a_fault_denies_unless_the_feature_could_cure_it() {
    let (bundle, guest) = ("<bundle id='b'/>", primitive("vm", "remote-node=guest"));
    let group = holder("group", "g", "", &(primitive("m1", "") + &primitive("m2", "")));
    let (with_bundle, with_rule) =
        (group.clone() + bundle, group.replace("<meta_attributes>", "<meta_attributes><rule/>"));
    let cycle = "<rsc_order id='o1' first='db' then='web'/><rsc_order id='o2' first='web' then='db'/>";
    let against_group = "<rsc_order id='o' first='m2' then='m1'/>";
    let ban = |score| {
        ["a", "b"]
            .map(|node| format!("<rsc_location id='on-{node}' rsc='db' node='{node}' score='{score}'/>"))
            .concat()
    };
    for (resources, constraints, causes) in [
        (bundle, cycle, &["order-cycle"; 2][..]),
        (&with_rule, cycle, &["order-cycle"; 2]),
        (&with_bundle, against_group, &["order-cycle"]),
        (&with_rule, against_group, &[]),
        (bundle, "<rsc_order id='o' first='db' then='db'/>", &["order-self"]),
        (bundle, &ban("-INFINITY"), &["no-allowed-node"]),
        (&guest, &ban("-INFINITY"), &[]),
        ("", &ban("-1"), &["no-allowed-node"]),
        (bundle, &ban("-1"), &[]),
    ] {
        let verdict = Cib { resources, constraints, ..Cib::default() }.verdict();
        let rules: Vec<_> =
            verdict.causes.iter().map(|cause| cause.rule.id.replace("pacemaker/", "")).collect();
        assert_eq!(rules, causes, "{resources} {constraints}");
    }
}

#[test]
fn outside_the_model_names_are_still_checked() {
    let bundle = resources("<bundle id='b'/>");
    assert_eq!(
        Cib { constraints: &order_of_set("", "b gone"), ..bundle }.causes(),
        ["spec.constraints.orders[0].resourceSets[0].resources[0] pacemaker/reference-not-found"]
    );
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
