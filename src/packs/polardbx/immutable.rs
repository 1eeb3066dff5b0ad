//! What cannot change once a cluster exists.
//!
//! Each rule reduces both specs to what it compares, with defaults applied. That is `None` where something is
//! unreadable, and the rule is then silent.

use super::dialect::DIALECT;
use super::model::{Cluster, Nodes, ReadonlyCluster, Security, Spec};
use crate::engine::reader::{Arena, Field, IntOrString, List, Located, Reader, Section};
use crate::engine::{Class, Report, Rule, rules};
use crate::field::Shown;
use crate::json::Value;

rules! {
    SHARE_GMS = "polardbx/share-gms-immutable" {
        class: Class::Transition,
        summary: "shareGMS does not change",
        why: "It decides which store holds the cluster's metadata, and the operator does not move that.",
        given: "old: {}",
        failing: "spec: {shareGMS: true}",
        passing: "spec: {shareGMS: false}",
    }
    READONLY = "polardbx/readonly-immutable" {
        class: Class::Transition,
        summary: "readonly does not change",
        why: "A read-only cluster is built as a follower of its primary, and cannot be turned into one, or back.",
        given: "old: {spec: {readonly: true, primaryCluster: orders-main}}",
        failing: "spec: {readonly: false, primaryCluster: orders-main}",
        passing: "spec: {readonly: true, primaryCluster: orders-main}",
    }
    PRIMARY_CLUSTER = "polardbx/primary-cluster-immutable" {
        class: Class::Transition,
        summary: "primaryCluster does not change",
        why: "The stores hold that cluster's data, and cannot follow another.",
        given: "old: {spec: {readonly: true, primaryCluster: orders-main}}",
        failing: "spec: {readonly: true, primaryCluster: billing-main}",
        passing: "spec: {readonly: true, primaryCluster: orders-main}",
    }
    EXCLUSIVE = "polardbx/exclusive-immutable" {
        class: Class::Transition,
        summary: "exclusive does not change",
        why: "It is applied when Pods are first placed.",
        given: "old: {spec: {exclusive: true}}",
        failing: "spec: {exclusive: false}",
        passing: "spec: {exclusive: true}",
    }
    TDE_STAYS_ON = "polardbx/tde-stays-on" {
        class: Class::Transition,
        summary: "transparent data encryption is never turned off",
        why: "Tables that are already encrypted could no longer be read.",
        given: "old: {spec: {tde: {enable: true}}}",
        failing: "spec: {tde: {enable: false}}",
        passing: "spec: {tde: {enable: true}}",
    }
    TDE_KEYRING = "polardbx/tde-keyring-immutable" {
        class: Class::Transition,
        summary: "the keyring's path does not change once encryption is on",
        why: "The keys of the encrypted tables stay at the old path.",
        given: "old: {spec: {tde: {enable: true, keyringPath: /data/keys/a}}}",
        failing: "spec: {tde: {enable: true, keyringPath: /data/keys/b}}",
        passing: "spec: {tde: {enable: true, keyringPath: /data/keys/a}}",
    }
    DN_ENGINE = "polardbx/dn-engine-immutable" {
        class: Class::Transition,
        summary: "the engine of the data nodes does not change",
        why: "One engine cannot read the files of another.",
        given: "old: {}",
        failing: "spec: {topology: {nodes: {dn: {template: {engine: xcluster}}}}}",
        passing: "spec: {topology: {nodes: {dn: {template: {engine: galaxy}}}}}",
    }
    GMS_ENGINE = "polardbx/gms-engine-immutable" {
        class: Class::Transition,
        summary: "the engine of the metadata store does not change",
        why: "One engine cannot read the files of another. With no template of its own, the store has the data nodes' engine.",
        given: "old: {}",
        failing: "spec: {topology: {nodes: {gms: {template: {engine: xcluster}}}}}",
        passing: "spec: {topology: {nodes: {gms: {template: {engine: galaxy}}}}}",
    }
    SECURITY = "polardbx/security-immutable" {
        class: Class::Transition,
        summary: "the TLS settings and the encode key do not change",
        why: "They are read once, when the cluster is set up, and stored passwords depend on the key.",
        given: "old: {spec: {security: {tls: {secretName: orders-tls}}}}",
        failing: "spec: {security: {tls: {generateSelfSigned: true}}}",
        passing: "spec: {security: {tls: {secretName: orders-tls}}}",
    }
    INIT_READONLY = "polardbx/init-readonly-immutable" {
        class: Class::Transition,
        summary: "the list of initial read-only clusters does not change",
        why: "It is acted on once, so a later edit would be ignored. Add a read-only PolarDBXCluster instead.",
        given: "old: {spec: {initReadonly: [{name: reports, cnReplicas: 1}]}}",
        failing: "spec: {initReadonly: [{name: reports, cnReplicas: 2}]}",
        passing: "spec: {initReadonly: [{name: reports, cnReplicas: 1}]}",
    }
    COLD_STORAGE = "polardbx/cold-storage-immutable" {
        class: Class::Transition,
        summary: "the engines of cold data storage do not change",
        why: "Archived tables stay where they were written.",
        given: "old: {spec: {config: {cn: {coldDataFileStorage: [{engine: OSS}]}}}}",
        failing: "spec: {config: {cn: {coldDataFileStorage: [{engine: LOCAL_DISK}]}}}",
        passing: "spec: {config: {cn: {coldDataFileStorage: [{engine: OSS}]}}}",
    }
}

const CANNOT_CHANGE: &str = "cannot be changed";
const DEFAULT_ENGINE: &str = "galaxy";
const DEFAULT_KEYRING: &str = "/data/mysql/mysql-keyring/keyring";

pub fn check<'a>(new: &Section<'a, Spec<'a>>, stored: Value<'a>, arena: &'a Arena, report: &mut Report) {
    if new.place.value().map(Value::raw) == stored.get("spec").map(Value::raw) {
        return;
    }
    let old = Reader::quiet(arena, DIALECT).read::<Cluster<'_>>(stored).spec;
    let mut edit = Edit { specs: [old.model(), new.model()], report };
    let (nodes, old_nodes) = (&new.topology.nodes, &old.topology.nodes);

    edit.keeps(&SHARE_GMS, &new.share_gms, |spec| spec.share_gms.or(false));
    edit.keeps(&READONLY, &new.readonly, |spec| spec.readonly.or(false));
    edit.keeps(&PRIMARY_CLUSTER, &new.primary_cluster, |spec| spec.primary_cluster.or(""));
    edit.keeps(&EXCLUSIVE, &new.exclusive, |spec| spec.exclusive.or(false));
    if old.tde.enable.get() == Some(true) {
        edit.keeps(&TDE_STAYS_ON, &new.tde.enable, |spec| spec.tde.enable.or(false));
        edit.keeps(&TDE_KEYRING, &new.tde.keyring_path, |spec| {
            spec.tde.keyring_path.non_empty_or(DEFAULT_KEYRING)
        });
    }
    edit.keeps(&DN_ENGINE, &nodes.dn.template.engine, |spec| dn_engine(&spec.topology.nodes));
    if nodes.gms.template.is_present() || old_nodes.gms.template.is_present() {
        edit.keeps(&GMS_ENGINE, &nodes.gms.template.engine, |spec| gms_engine(&spec.topology.nodes));
    }
    edit.keeps_whole(&SECURITY, &new.security, |spec| security(&spec.security));
    edit.keeps_whole(&INIT_READONLY, &new.init_readonly, |spec| each(&spec.init_readonly, readonly_cluster));
    edit.keeps_whole(&COLD_STORAGE, &new.config.cn.cold_storage, |spec| {
        each(&spec.config.cn.cold_storage, |storage| storage.engine.or(""))
    });
}

struct Edit<'a, 'r> {
    /// The old one, then the new one.
    specs: [&'a Spec<'a>; 2],
    report: &'r mut Report,
}

impl<'a> Edit<'a, '_> {
    /// What `read` gave before, if it now gives something else.
    fn replaced<T: PartialEq>(&self, read: impl Fn(&'a Spec<'a>) -> Option<T>) -> Option<T> {
        let [old, new] = self.specs.map(read);
        old.filter(|old| new.is_some_and(|new| new != *old))
    }

    fn keeps<T: PartialEq + Into<Shown>>(
        &mut self,
        rule: &'static Rule,
        at: &impl Located,
        read: impl Fn(&'a Spec<'a>) -> Option<T>,
    ) {
        if let Some(old) = self.replaced(read) {
            self.report.forbidden(rule, at, CANNOT_CHANGE).was(old);
        }
    }

    fn keeps_whole<T: PartialEq>(
        &mut self,
        rule: &'static Rule,
        at: &impl Located,
        read: impl Fn(&'a Spec<'a>) -> Option<T>,
    ) {
        if self.replaced(read).is_some() {
            self.report.forbidden(rule, at, CANNOT_CHANGE);
        }
    }
}

fn dn_engine<'a>(nodes: &Nodes<'a>) -> Option<&'a str> {
    nodes.dn.template.engine.non_empty_or(DEFAULT_ENGINE)
}

fn gms_engine<'a>(nodes: &Nodes<'a>) -> Option<&'a str> {
    if nodes.gms.template.is_absent() {
        dn_engine(nodes)
    } else {
        nodes.gms.template.engine.non_empty_or(DEFAULT_ENGINE)
    }
}

fn security<'a>(security: &Section<'a, Security<'a>>) -> Option<impl PartialEq + use<'a>> {
    let (tls, key) = (&security.tls, &security.encode_key);
    Some((
        [security.is_present(), tls.is_present(), key.is_present()],
        (tls.secret_name.or("")?, tls.generate_self_signed.or(false)?),
        (key.name.or("")?, key.key.or("")?, key.optional.readable()?),
    ))
}

fn readonly_cluster<'a>(cluster: &'a ReadonlyCluster<'a>) -> Option<impl PartialEq + use<'a>> {
    cluster.extra_params.readable()?;
    let parameter = |entry: &Field<'a, IntOrString<'a>>| Some((entry.place.key(), entry.get()?));
    let parameters: Vec<(&str, IntOrString<'_>)> =
        cluster.extra_params.entries().iter().map(parameter).collect::<Option<_>>()?;
    Some((cluster.name.or("")?, cluster.cn_replicas.or(0)?.max(0), parameters))
}

fn each<'a, M, T>(list: &List<'a, &'a M>, read: impl Fn(&'a M) -> Option<T>) -> Option<Vec<T>> {
    list.or(&[])?.iter().map(|item| read(item.get()?)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::{findings, table, table_under};

    #[test]
    fn switches_and_names_keep_their_values() {
        table(
            &SHARE_GMS,
            &[
                ("false is absent", "spec: {shareGMS: false}", &[]),
                ("turned on", "spec: {shareGMS: true}", &["spec.shareGMS Forbidden"]),
                ("on create", "{spec: {shareGMS: true}, given: {old: null}}", &[]),
            ],
        );
        table(
            &READONLY,
            &[("removed", "{}", &["spec.readonly Forbidden"]), ("a wrong type", "spec: {readonly: 1}", &[])],
        );
        table(
            &PRIMARY_CLUSTER,
            &[("emptied", "spec: {primaryCluster: ''}", &["spec.primaryCluster Forbidden"])],
        );
        table(&EXCLUSIVE, &[("removed", "{}", &["spec.exclusive Forbidden"])]);
        assert_eq!(
            findings(&PRIMARY_CLUSTER, "{}")[0].message(),
            r#"Forbidden: cannot be changed (was "orders-main")"#
        );
    }

    #[test]
    fn encryption_is_for_good() {
        table(
            &TDE_STAYS_ON,
            &[
                ("turned on", "{spec: {tde: {enable: true}}, given: {old: {}}}", &[]),
                ("removed", "{}", &["spec.tde.enable Forbidden"]),
            ],
        );
        table(
            &TDE_KEYRING,
            &[
                (
                    "while turning it on",
                    "{spec: {tde: {enable: true, keyringPath: /k}}, given: {old: {}}}",
                    &[],
                ),
                ("back to the default", "spec: {tde: {enable: true}}", &["spec.tde.keyringPath Forbidden"]),
            ],
        );
    }

    #[test]
    fn engines_keep_their_values() {
        let nodes = "spec.topology.nodes";
        table_under(
            nodes,
            &DN_ENGINE,
            &[
                ("empty is the default", "dn: {template: {engine: ''}}", &[]),
                ("changed", "dn: {template: {engine: x}}", &[".dn.template.engine Forbidden"]),
            ],
        );
        table_under(
            nodes,
            &GMS_ENGINE,
            &[
                ("no template on either side", "dn: {template: {engine: x}}", &[]),
                (
                    "an empty template does not follow dn",
                    "{dn: {template: {engine: x}}, gms: {template: {}}, given: {old: {dn: {template: {engine: x}}}}}",
                    &[".gms.template.engine Forbidden"],
                ),
            ],
        );
    }

    #[test]
    fn structures_are_compared_as_the_operator_decodes_them() {
        table_under(
            "spec.security",
            &SECURITY,
            &[
                ("false is absent", "{tls: {generateSelfSigned: false}, given: {old: {tls: {}}}}", &[]),
                (
                    "but not in optional",
                    "{encodeKey: {optional: false}, given: {old: {encodeKey: {}}}}",
                    &[" Forbidden"],
                ),
                ("an empty object is present", "{tls: {}, given: {old: {}}}", &[" Forbidden"]),
            ],
        );
        let changed = &[".initReadonly Forbidden"];
        table_under(
            "spec",
            &INIT_READONLY,
            &[
                (
                    "negative is zero",
                    "{initReadonly: [{cnReplicas: -1}], given: {old: {initReadonly: [{}]}}}",
                    &[],
                ),
                (
                    "quoted",
                    "{initReadonly: [{extraParams: {a: 1}}], given: {old: {initReadonly: [{extraParams: {a: '1'}}]}}}",
                    changed,
                ),
                ("removed", "{}", changed),
            ],
        );
        table_under(
            "spec.config.cn",
            &COLD_STORAGE,
            &[
                ("an empty list is absent", "{coldDataFileStorage: [], given: {old: {}}}", &[]),
                (
                    "one more",
                    "{coldDataFileStorage: [{}, {}], given: {old: {coldDataFileStorage: [{}]}}}",
                    &[".coldDataFileStorage Forbidden"],
                ),
            ],
        );
    }

    #[test]
    fn a_pending_restore_may_change_anything() {
        let update = |phase: &str| {
            let old = format!(
                "{{spec: {{restore: {{syncSpecWithOriginalCluster: true}}}}, status: {{phase: {phase}}}}}"
            );
            format!("{{spec: {{shareGMS: true}}, given: {{old: {old}}}}}")
        };
        table(
            &SHARE_GMS,
            &[
                ("pending", &update("Pending"), &[]),
                ("running", &update("Running"), &["spec.shareGMS Forbidden"]),
            ],
        );
    }
}
