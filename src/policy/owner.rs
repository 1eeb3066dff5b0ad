//! The workload from whose template a controller makes a Pod, a ReplicaSet or a Job.

use std::sync::Arc;

use crate::engine::{Fact, Facts, Kind, Request};
use crate::json::{Document, Value};
use crate::kinds::pod_template;

/// The kind in which a StatefulSet keeps its earlier templates.
pub const CONTROLLER_REVISION: Kind<'static> = Kind::new("apps", "v1", "ControllerRevision");

const CONTROLLERS: [&str; 7] =
    ["replication", "replicaset", "deployment", "statefulset", "daemon-set", "job", "cronjob"];

/// Whether this user is one of Kubernetes' workload controllers. Anybody else could forge an owner reference.
pub fn is_workload_controller(user: &str) -> bool {
    let controller = user
        .strip_prefix("system:serviceaccount:kube-system:")
        .and_then(|name| name.strip_suffix("-controller"));
    user == "system:kube-controller-manager" || controller.is_some_and(|name| CONTROLLERS.contains(&name))
}

/// A stored workload.
pub struct Owner {
    pub kind: Kind<'static>,
    pub object: Arc<Document>,
}

impl Owner {
    /// The workload that controls the object of `request`.
    pub fn of(request: &Request<'_>, facts: &Facts<'_>) -> Fact<Self> {
        let Some(reference) = controller_reference(request.object) else { return Fact::Absent };
        let named = Kind::of(reference);
        let Some(kind) =
            pod_template::workloads().find(|kind| kind.group == named.group && kind.name == named.name)
        else {
            return Fact::Absent;
        };
        facts.object(&kind, request.namespace, reference.text_at(&["name"])).and_then(|object| {
            let owner = Self { kind, object };
            if owner.controls(request.object) { Fact::Present(owner) } else { Fact::Absent }
        })
    }

    pub fn name(&self) -> &str {
        self.object.root().text_at(&["metadata", "name"])
    }

    /// The ControllerRevision from which this StatefulSet makes the Pod of `request`.
    pub fn revision_of(&self, request: &Request<'_>, facts: &Facts<'_>) -> Fact<Arc<Document>> {
        let name = request.object.text_at(&["metadata", "labels", "controller-revision-hash"]);
        if self.kind.name != "StatefulSet" || name.is_empty() {
            return Fact::Absent;
        }
        facts.object(&CONTROLLER_REVISION, request.namespace, name).and_then(|revision| {
            if self.controls(revision.root()) { Fact::Present(revision) } else { Fact::Absent }
        })
    }

    /// By uid, as a workload that was deleted and made anew is another.
    fn controls(&self, object: Value<'_>) -> bool {
        let uid = self.object.root().text_at(&["metadata", "uid"]);
        !uid.is_empty()
            && controller_reference(object).is_some_and(|reference| reference.text_at(&["uid"]) == uid)
    }
}

fn controller_reference(object: Value<'_>) -> Option<Value<'_>> {
    let is_controller =
        |reference: &Value<'_>| reference.get("controller").and_then(Value::as_bool) == Some(true);
    object.descend(&["metadata", "ownerReferences"])?.items().find(is_controller)
}
