//! What the API server makes of a manifest before it calls a webhook.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value as Json};

use crate::engine::Kind;
use crate::json::{Document, Draft, Value};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The lists of built-in kinds that a strategic merge patch merges item by item, and the member that pairs the items.
const MERGE_KEYS: &[(&str, &str)] = &[
    ("containers", "name"),
    ("initContainers", "name"),
    ("ephemeralContainers", "name"),
    ("env", "name"),
    ("imagePullSecrets", "name"),
    ("volumes", "name"),
    ("webhooks", "name"),
    ("volumeMounts", "mountPath"),
    ("volumeDevices", "devicePath"),
    ("hostAliases", "ip"),
    ("ownerReferences", "uid"),
    ("ports", "containerPort"),
];

/// The object that applying `manifest` in `namespace` submits, or `None` if that is the manifest as it stands.
///
/// A `stored` object that came from a cluster holds defaults and other writers' fields, which stay.
pub fn as_submitted(manifest: Value<'_>, stored: Option<Value<'_>>, namespace: &str) -> Option<Document> {
    let live = stored.filter(|stored| !stored.text_at(&["metadata", "resourceVersion"]).is_empty());
    match live.and_then(|live| merged(manifest, live)) {
        Some(merged) => in_namespace(merged.root(), namespace).or(Some(merged)),
        None => in_namespace(manifest, namespace),
    }
}

fn in_namespace(object: Value<'_>, namespace: &str) -> Option<Document> {
    if object.get("metadata")?.text_at(&["namespace"]) == namespace {
        return None;
    }
    let mut draft = Draft::from(object);
    let metadata = draft.get_mut("metadata")?;
    if namespace.is_empty() {
        metadata.remove("namespace");
    } else {
        metadata.set("namespace", namespace);
    }
    draft.to_document().ok()
}

/// It fails only on objects that nest deeper than the engine reads, and the engine then says so.
fn merged(manifest: Value<'_>, live: Value<'_>) -> Option<Document> {
    let parse = |text: &str| serde_json::from_str::<Json>(text).ok();
    let last = parse(live.text_at(&["metadata", "annotations", LAST_APPLIED])).unwrap_or_default();
    let kind = Kind::of(manifest);
    let is_built_in = !kind.group.contains('.') || kind.group == "admissionregistration.k8s.io";
    let merge = Merge { is_built_in, is_service: kind == Kind::new("", "v1", "Service") };
    Document::parse(merge.value("", parse(live.raw())?, parse(manifest.raw())?, &last).to_string()).ok()
}

/// kubectl's three-way merge: what the manifest names wins, what it `last` named and no longer does goes, and
/// the rest stays.
struct Merge {
    is_built_in: bool,
    is_service: bool,
}

impl Merge {
    fn value(&self, name: &str, live: Json, wanted: Json, last: &Json) -> Json {
        match (live, wanted, self.merge_key(name)) {
            (Json::Object(live), Json::Object(wanted), _) => self.members(live, wanted, last).into(),
            (_, Json::Object(wanted), _) => self.members(Map::new(), wanted, last).into(),
            (Json::Array(live), Json::Array(wanted), Some(key)) => self.items(key, live, wanted, last).into(),
            (_, wanted, _) => wanted,
        }
    }

    fn members(
        &self,
        mut live: Map<String, Json>,
        wanted: Map<String, Json>,
        last: &Json,
    ) -> Map<String, Json> {
        live.retain(|name, _| wanted.get(name).map_or(last.get(name).is_none(), |value| !value.is_null()));
        for (name, value) in wanted.into_iter().filter(|(_, value)| !value.is_null()) {
            let before = live.get_mut(&name).map(Json::take).unwrap_or_default();
            let after = self.value(&name, before, value, &last[&name]);
            live.insert(name, after);
        }
        live
    }

    fn items(&self, key: &str, mut live: Vec<Json>, wanted: Vec<Json>, last: &Json) -> Vec<Json> {
        let id = |item: &Json| item[key].to_string();
        let last: HashMap<String, &Json> =
            last.as_array().into_iter().flatten().map(|it| (id(it), it)).collect();
        let places: HashMap<String, usize> =
            live.iter().enumerate().map(|(place, it)| (id(it), place)).collect();
        let named: HashSet<String> = wanted.iter().map(id).chain(last.keys().cloned()).collect();
        let mut merge = |item: Json| {
            let before = places.get(&id(&item)).map(|place| live[*place].take()).unwrap_or_default();
            let last = last.get(&id(&item)).copied().unwrap_or(&Json::Null);
            self.value("", before, item, last)
        };
        // The manifest's items come first, so that a path into the result is a path into the file.
        let mut items: Vec<Json> = wanted.into_iter().map(&mut merge).collect();
        items.extend(live.into_iter().filter(|item| !item.is_null() && !named.contains(&id(item))));
        items
    }

    fn merge_key(&self, list: &str) -> Option<&'static str> {
        if self.is_service && list == "ports" {
            return Some("port");
        }
        MERGE_KEYS.iter().find(|(name, _)| self.is_built_in && *name == list).map(|(_, key)| *key)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_manifest_is_merged_onto_a_live_object_as_kubectl_apply_does() {
        let submitted = |api_version: &str, last: Json, live: Json, wanted: Json| {
            let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": json!({"spec": last}).to_string()});
            let live =
                json!({"metadata": {"resourceVersion": "7", "annotations": annotations}, "spec": live});
            let wanted = json!({"apiVersion": api_version, "kind": "Sample", "metadata": {}, "spec": wanted});
            let [live, wanted] = [live, wanted].map(|object| Document::parse(object.to_string()).unwrap());
            let merged = as_submitted(wanted.root(), Some(live.root()), "shop").unwrap();
            assert_eq!(merged.root().text_at(&["metadata", "namespace"]), "shop");
            serde_json::from_str::<Json>(merged.root().raw()).unwrap()["spec"].take()
        };
        let last = json!({"dropped": 1, "in": {"dropped": 1}});
        let live = json!({"default": 1, "dropped": 1, "nulled": 1, "in": {"a": 1, "b": 1, "dropped": 1}, "list": [1, 2]});
        let wanted = json!({"nulled": null, "in": {"a": 2}, "list": [3]});
        assert_eq!(
            submitted("v1", last, live, wanted),
            json!({"default": 1, "in": {"a": 2, "b": 1}, "list": [3]})
        );

        let containers = |api_version| {
            let last = json!({"containers": [{"name": "dropped"}, {"name": "app"}]});
            let live = json!({"containers": [{"name": "sidecar"}, {"name": "dropped"}, {"name": "app", "pull": "Always"}]});
            submitted(api_version, last, live, json!({"containers": [{"name": "app", "image": "b"}]}))["containers"].take()
        };
        assert_eq!(
            containers("apps/v1"),
            json!([{"name": "app", "pull": "Always", "image": "b"}, {"name": "sidecar"}])
        );
        assert_eq!(containers("example.test/v1"), json!([{"name": "app", "image": "b"}]));
    }
}
