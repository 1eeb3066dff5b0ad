//! Writes a spec as the CIB of a healthy cluster, for `crm_simulate`. It shares no code with fieldgate's reader.
//!
//! The specs are generated, so nothing in them needs escaping.

use serde_json::Value;

pub const ASSUMED_SCORE: u32 = 1000;

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The members of a group, or else the resource itself.
pub fn primitives(resource: &Value) -> &[Value] {
    resource.get("members").map_or(std::slice::from_ref(resource), list)
}

pub fn from_spec(spec: &Value) -> String {
    let strategy = spec["options"].get("placementStrategy").map(|name| text(name).to_lowercase().into());
    let options = [
        ("stonith-enabled", &Value::Bool(spec["options"]["stonithEnabled"] == true)),
        // Probes would add nothing but actions to wait for.
        ("enable-startup-probes", &Value::Bool(false)),
        ("symmetric-cluster", &spec["options"]["symmetricCluster"]),
        ("placement-strategy", &strategy.unwrap_or_default()),
    ];
    let constraints = &spec["constraints"];
    format!(
        "<cib validate-with='pacemaker-3.9' epoch='1' num_updates='0' admin_epoch='0' have-quorum='1'>\n\
         <configuration>\n<crm_config>{}</crm_config>\n<nodes>\n{}</nodes>\n<resources>\n{}</resources>\n\
         <constraints>\n{}{}{}</constraints>\n</configuration>\n<status>\n{}</status>\n</cib>\n",
        pairs("cluster_property_set", "cluster", options),
        lines(&spec["nodes"], node),
        lines(&spec["resources"], resource),
        lines(&constraints["locations"], location),
        lines(&constraints["colocations"], colocation),
        lines(&constraints["orders"], order),
        lines(&spec["nodes"], |node| node_state(node, spec)),
    )
}

fn lines(items: &Value, write: impl Fn(&Value) -> String) -> String {
    list(items).iter().map(|item| write(item) + "\n").collect()
}

fn element(tag: &str, attributes: &[(&str, &Value)], content: &str) -> String {
    let given = attributes.iter().filter(|(_, value)| !value.is_null());
    let attributes: String = given.map(|(name, value)| format!(" {name}='{}'", text(value))).collect();
    format!("<{tag}{attributes}>{content}</{tag}>")
}

fn pairs<'a>(tag: &str, owner: &str, pairs: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    let pair = |(name, value): (&str, &Value)| {
        let id = format!("{owner}-{tag}-{}", name.replace(':', "."));
        format!("<nvpair id='{id}' name='{name}' value='{}'/>", text(value))
    };
    let pairs: String = pairs.into_iter().filter(|(_, value)| !value.is_null()).map(pair).collect();
    if pairs.is_empty() { pairs } else { format!("<{tag} id='{owner}-{tag}'>{pairs}</{tag}>") }
}

fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    map.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

/// A spec has no node ids, so a node's is its name, unless the test has given it another.
fn node_id(node: &Value) -> &Value {
    node.get("id").unwrap_or(&node["name"])
}

fn node(node: &Value) -> String {
    let name = text(&node["name"]);
    let attributes = entries(&node["attributes"]).chain([("standby", &node["standby"])]);
    let content = pairs("instance_attributes", &name, attributes)
        + &pairs("utilization", &name, entries(&node["utilization"]));
    element("node", &[("id", node_id(node)), ("uname", &node["name"])], &content)
}

fn resource(resource: &Value) -> String {
    let id = text(&resource["id"]);
    let fields = [
        ("priority", "priority"),
        ("target-role", "targetRole"),
        ("resource-stickiness", "stickiness"),
        ("ordered", "ordered"),
        ("collocated", "colocated"),
    ];
    let meta = pairs("meta_attributes", &id, fields.map(|(name, field)| (name, &resource[field])));
    let inner = match resource.get("members") {
        Some(members) => format!("<group id='{id}'>{meta}\n{}</group>", lines(members, self::resource)),
        None => {
            let utilization = pairs("utilization", &id, entries(&resource["utilization"]));
            format!("<primitive id='{id}' {}>{meta}{utilization}</primitive>", agent(resource))
        }
    };
    let Some(clone) = resource.get("clone") else { return inner };
    let meta = [
        ("priority", &resource["priority"]),
        ("clone-max", &clone["max"]),
        ("interleave", &clone["interleave"]),
        ("promotable", &clone["promotable"]),
        ("promoted-max", &clone["promotedMax"]),
        ("promoted-node-max", &clone["promotedNodeMax"]),
        ("globally-unique", &clone["globallyUnique"]),
        ("clone-node-max", &clone["nodeMax"]),
        ("clone-min", &clone["min"]),
        ("ordered", &clone["ordered"]),
    ];
    element("clone", &[("id", &clone["id"])], &(pairs("meta_attributes", &text(&clone["id"]), meta) + &inner))
}

fn agent(primitive: &Value) -> String {
    match *text(&primitive["agent"]).split(':').collect::<Vec<_>>() {
        [class, provider, kind] => format!("class='{class}' provider='{provider}' type='{kind}'"),
        [class, kind] => format!("class='{class}' type='{kind}'"),
        _ => unreachable!("an agent has two or three parts"),
    }
}

fn lowercase(word: &Value) -> Value {
    word.as_str().map(str::to_lowercase).into()
}

fn resource_sets(constraint: &Value) -> String {
    let set = |(index, set): (usize, &Value)| {
        let attributes = [
            ("id", &format!("{}-set-{index}", text(&constraint["id"])).into()),
            ("sequential", &set["sequential"]),
            ("require-all", &set["requireAll"]),
            ("action", &lowercase(&set["action"])),
            ("ordering", &lowercase(&set["ordering"])),
            ("role", &set["role"]),
            ("score", &set["score"]),
            ("kind", &set["kind"]),
        ];
        let references = lines(&set["resources"], |id| element("resource_ref", &[("id", id)], ""));
        element("resource_set", &attributes, &references)
    };
    list(&constraint["resourceSets"]).iter().enumerate().map(set).collect()
}

fn location(location: &Value) -> String {
    let (id, rsc, role) =
        (("id", &location["id"]), ("rsc", &location["resource"]), ("role", &location["role"]));
    let sets = resource_sets(location);
    let Some(rule) = location.get("rule") else {
        let attributes = [id, rsc, role, ("node", &location["node"]), ("score", &location["score"])];
        return element("rsc_location", &attributes, &sets);
    };
    let rule_id = format!("{}-rule", text(&location["id"]));
    let expression = |(index, test): (usize, &Value)| {
        let id = format!("{rule_id}-{index}").into();
        let operation = text(&test["operator"]).replace("Not", "not_").to_lowercase().into();
        let attributes = [
            ("id", &id),
            ("attribute", &test["attribute"]),
            ("operation", &operation),
            ("value", &test["value"]),
        ];
        element("expression", &attributes, "")
    };
    let expressions: String = list(&rule["expressions"]).iter().enumerate().map(expression).collect();
    let operator = if rule["match"] == "Any" { "or" } else { "and" }.into();
    let attributes =
        [("id", &rule_id.into()), ("score", &location["score"]), ("boolean-op", &operator), role];
    element("rsc_location", &[id, rsc], &(sets + &element("rule", &attributes, &expressions)))
}

fn colocation(colocation: &Value) -> String {
    let fields = [
        ("id", "id"),
        ("rsc", "resource"),
        ("with-rsc", "with"),
        ("score", "score"),
        ("node-attribute", "nodeAttribute"),
        ("rsc-role", "role"),
        ("with-rsc-role", "withRole"),
    ];
    element(
        "rsc_colocation",
        &fields.map(|(name, field)| (name, &colocation[field])),
        &resource_sets(colocation),
    )
}

fn order(order: &Value) -> String {
    let actions = [
        ("first-action", &lowercase(&order["firstAction"])),
        ("then-action", &lowercase(&order["thenAction"])),
    ];
    let mut attributes =
        ["id", "first", "then", "kind", "symmetrical"].map(|name| (name, &order[name])).to_vec();
    attributes.extend(actions);
    attributes.push(("require-all", &order["requireAll"]));
    element("rsc_order", &attributes, &resource_sets(order))
}

/// The attributes that carry the promotion scores of a primitive in a clone. Unique instances each have their own.
pub fn score_names(primitive: &str, is_unique: bool, instances: usize) -> Vec<String> {
    if is_unique {
        (0..instances).map(|instance| format!("master-{primitive}:{instance}")).collect()
    } else {
        vec![format!("master-{primitive}")]
    }
}

/// The scores that agents would publish on each node: one for each promotable primitive that has no score on any.
pub fn published_scores(spec: &Value) -> Vec<String> {
    let configured: Vec<_> =
        list(&spec["nodes"]).iter().flat_map(|node| entries(&node["attributes"])).collect();
    let mut names = Vec::new();
    for resource in list(&spec["resources"]).iter().filter(|resource| resource["clone"]["promotable"] == true)
    {
        let clone = &resource["clone"];
        let instances = clone["max"].as_u64().map_or(list(&spec["nodes"]).len(), |max| max as usize);
        for id in primitives(resource).iter().map(|primitive| text(&primitive["id"])) {
            if !configured.iter().any(|(name, _)| name.split(':').next() == Some(&format!("master-{id}"))) {
                names.extend(score_names(&id, clone["globallyUnique"] == true, instances));
            }
        }
    }
    names
}

/// The status of an online node with these promotion scores, and this history of operations.
pub fn online_node(id: &str, name: &str, scores: &[String], score: u32, history: &str) -> String {
    let score = Value::from(score);
    let scores =
        pairs("instance_attributes", &format!("status-{id}"), scores.iter().map(|name| (&**name, &score)));
    format!(
        "<node_state id='{id}' uname='{name}' in_ccm='true' crmd='online' join='member' expected='member'>\
         <transient_attributes id='{id}'>{scores}</transient_attributes>\
         <lrm id='{id}'><lrm_resources>{history}</lrm_resources></lrm></node_state>"
    )
}

/// An online node, with a successful start in the history of each primitive that runs on it.
fn node_state(node: &Value, spec: &Value) -> String {
    let (name, id) = (text(&node["name"]), text(node_id(node)));
    let history = |primitive: &Value| {
        let id = text(&primitive["id"]);
        format!(
            "<lrm_resource id='{id}' {}><lrm_rsc_op id='{id}_last_0' operation='start' operation_key='{id}_start_0' \
             interval='0' call-id='1' rc-code='0' op-status='0' crm_feature_set='3.16.2' op-digest='{NO_PARAMETERS}' \
             transition-key='{TRANSITION}' transition-magic='0:0;{TRANSITION}'/></lrm_resource>",
            agent(primitive)
        )
    };
    let all = list(&spec["resources"]).iter().flat_map(primitives);
    let running = all.filter(|primitive| primitive["runningOn"] == node["name"]);
    // Like its id, this is no field of a spec.
    let score = ASSUMED_SCORE + u32::from(node["isFavoured"] == true);
    online_node(&id, &name, &published_scores(spec), score, &running.map(history).collect::<String>())
}

/// The digest of an empty set of parameters. With any other, Pacemaker would restart the resource.
const NO_PARAMETERS: &str = "f2317cad3d54cec5d7d7aa7d0bf35cf8";
const TRANSITION: &str = "1:1:0:00000000-0000-0000-0000-000000000000";
