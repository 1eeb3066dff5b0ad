//! The fields whose values only a cluster knows. An expression that names one is not checked.

use crate::apiserver::given::Given;
use crate::apiserver::stage::Write;
use crate::cel::Program;
use crate::engine::Kind;
use crate::json::Value;
use crate::kinds::BuiltIn;

const STORAGE_CLASS: Kind<'static> = Kind::new("storage.k8s.io", "v1", "StorageClass");
const INGRESS_CLASS: Kind<'static> = Kind::new("networking.k8s.io", "v1", "IngressClass");
const PRIORITY_CLASS: Kind<'static> = Kind::new("scheduling.k8s.io", "v1", "PriorityClass");

/// Whether the cluster may have a default class, which it gives to an object that names none.
pub struct DefaultClasses {
    storage: bool,
    ingress: bool,
    priority: bool,
}

impl DefaultClasses {
    pub fn new(given: &Given<'_>) -> Self {
        let may_have_default = |kind| {
            let listing = given.list(kind);
            !listing.is_complete || listing.objects.iter().any(|class| is_default(class.root()))
        };
        Self {
            storage: may_have_default(&STORAGE_CLASS),
            ingress: may_have_default(&INGRESS_CLASS),
            priority: may_have_default(&PRIORITY_CLASS),
        }
    }
}

fn is_default(class: Value<'_>) -> bool {
    let mut annotations = class.descend(&["metadata", "annotations"]).into_iter().flat_map(Value::members);
    annotations.any(|annotation| {
        annotation.key().ends_with("/is-default-class") && annotation.as_str() == Some("true")
    }) || class.get("globalDefault").and_then(Value::as_bool) == Some(true)
}

/// What a cluster would fill into one write.
pub struct Unseen {
    paths: Vec<[&'static str; 2]>,
    has_node_ports: bool,
}

impl Unseen {
    pub fn of(write: &Write<'_>, classes: &DefaultClasses) -> Self {
        let object = write.request.object;
        let built_in = BuiltIn::of(&write.request.kind).map_or("", |built_in| built_in.plural);
        let spec = |name: &str| object.text_at(&["spec", name]);
        let in_spec: &[&str] = match built_in {
            // The stored object has what the cluster gave it.
            _ if write.is_onto_live_object() => &[],
            "services" if spec("type") == "LoadBalancer" && spec("externalTrafficPolicy") == "Local" => {
                &["clusterIP", "clusterIPs", "ipFamilies", "healthCheckNodePort"]
            }
            "services" if spec("type") != "ExternalName" => &["clusterIP", "clusterIPs", "ipFamilies"],
            "jobs" => &["selector"],
            "pods" if classes.priority || !spec("priorityClassName").is_empty() => {
                &["priority", "priorityClassName", "preemptionPolicy"]
            }
            "persistentvolumeclaims" if classes.storage => &["storageClassName"],
            "ingresses" if classes.ingress => &["ingressClassName"],
            _ => &[],
        };
        let mut paths: Vec<[&str; 2]> = in_spec.iter().map(|&name| ["spec", name]).collect();
        paths.push(["metadata", "managedFields"]);
        paths.retain(|path| object.descend(path).is_none());
        Self { paths, has_node_ports: built_in == "services" && lacks_node_port(object) }
    }

    /// The field that a path leads to or into, if it is one of these.
    pub fn at(&self, path: &[String]) -> Option<String> {
        let start = path.get(..2)?;
        self.paths.iter().find(|unseen| start == *unseen).map(|unseen| unseen.join("."))
    }

    /// The same for a field of a list's items. No path leads there, so the name alone counts.
    pub fn in_lists(&self, reader: &Program) -> Option<String> {
        (self.has_node_ports && reader.source().contains("nodePort")).then(|| "a port's nodePort".to_owned())
    }
}

fn lacks_node_port(service: Value<'_>) -> bool {
    let allocates =
        service.descend(&["spec", "allocateLoadBalancerNodePorts"]).and_then(Value::as_bool) != Some(false);
    let mut ports = service.descend(&["spec", "ports"]).into_iter().flat_map(Value::items);
    allocates
        && matches!(service.text_at(&["spec", "type"]), "NodePort" | "LoadBalancer")
        && ports.any(|port| port.get("nodePort").is_none())
}
