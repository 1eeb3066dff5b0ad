//! The fields of a `PolarDBXCluster` that rules read.

use crate::engine::reader::{Amount, Field, IntOrString, List, Map, Section, model};

pub type Text<'a> = Field<'a, &'a str>;

model! {
    pub struct Cluster<'a> {
        spec: Section<'a, Spec<'a>>,
    }

    pub struct Spec<'a> {
        protocol_version: Field<'a, IntOrString<'a>> = "protocolVersion",
        service_type: Text<'a> = "serviceType",
        upgrade_strategy: Text<'a> = "upgradeStrategy",
        readonly: Field<'a, bool>,
        primary_cluster: Text<'a> = "primaryCluster",
        share_gms: Field<'a, bool> = "shareGMS",
        exclusive: Field<'a, bool>,
        config: Section<'a, Config<'a>>,
        privileges: List<'a, &'a Privilege<'a>>,
        security: Section<'a, Security<'a>>,
        tde: Section<'a, Tde<'a>>,
        init_readonly: List<'a, &'a ReadonlyCluster<'a>> = "initReadonly",
        topology: Section<'a, Topology<'a>>,
    }

    pub struct Config<'a> {
        cn: Section<'a, CnConfig<'a>>,
        dn: Section<'a, DnConfig<'a>>,
    }

    pub struct CnConfig<'a> {
        fixed: Section<'a, StaticConfig<'a>> = "static",
        cold_storage: List<'a, &'a ColdStorage<'a>> = "coldDataFileStorage",
    }

    pub struct StaticConfig<'a> {
        rpc_protocol_version: Field<'a, IntOrString<'a>> = "RPCProtocolVersion",
    }

    pub struct ColdStorage<'a> {
        engine: Text<'a>,
    }

    pub struct DnConfig<'a> {
        mycnf_overwrite: Text<'a> = "mycnfOverwrite",
    }

    pub struct Privilege<'a> {
        username: Text<'a>,
        kind: Text<'a> = "type",
    }

    pub struct Security<'a> {
        tls: Section<'a, Tls<'a>>,
        encode_key: Section<'a, EncodeKey<'a>> = "encodeKey",
    }

    pub struct Tls<'a> {
        secret_name: Text<'a> = "secretName",
        generate_self_signed: Field<'a, bool> = "generateSelfSigned",
    }

    pub struct EncodeKey<'a> {
        name: Text<'a>,
        key: Text<'a>,
        optional: Field<'a, bool>,
    }

    pub struct Tde<'a> {
        enable: Field<'a, bool>,
        keyring_path: Text<'a> = "keyringPath",
    }

    pub struct ReadonlyCluster<'a> {
        name: Text<'a>,
        cn_replicas: Field<'a, i64> = "cnReplicas",
        extra_params: Map<'a, IntOrString<'a>> = "extraParams",
    }

    pub struct Topology<'a> {
        nodes: Section<'a, Nodes<'a>>,
        rules: Section<'a, Rules<'a>>,
    }

    pub struct Nodes<'a> {
        gms: Section<'a, StoreNodes<'a>>,
        dn: Section<'a, StoreNodes<'a>>,
        cn: Section<'a, StatelessNodes<'a>>,
        cdc: Section<'a, CdcNodes<'a>>,
        columnar: Section<'a, StatelessNodes<'a>>,
    }

    pub struct StoreNodes<'a> {
        template: Section<'a, StoreTemplate<'a>>,
    }

    pub struct StoreTemplate<'a> {
        engine: Text<'a>,
        service_type: Text<'a> = "serviceType",
        image_pull_policy: Text<'a> = "imagePullPolicy",
        resources: Field<'a, &'a Resources<'a>>,
    }

    pub struct StatelessNodes<'a> {
        replicas: Field<'a, i32>,
        template: Section<'a, Template<'a>>,
    }

    pub struct CdcNodes<'a> {
        replicas: Field<'a, IntOrString<'a>>,
        x_replicas: Field<'a, i64> = "xReplicas",
        groups: List<'a, &'a CdcGroup<'a>>,
        template: Section<'a, Template<'a>>,
    }

    pub struct CdcGroup<'a> {
        name: Text<'a>,
    }

    pub struct Template<'a> {
        image_pull_policy: Text<'a> = "imagePullPolicy",
        resources: Field<'a, &'a Resources<'a>>,
    }

    pub struct Resources<'a> {
        limits: Map<'a, Amount<'a>>,
        requests: Map<'a, Amount<'a>>,
    }

    pub struct Rules<'a> {
        selectors: List<'a, &'a NamedSelector<'a>>,
        components: Section<'a, Components<'a>>,
    }

    pub struct NamedSelector<'a> {
        name: Text<'a>,
    }

    pub struct Components<'a> {
        gms: Section<'a, StoreLayout<'a>>,
        dn: Section<'a, StoreLayout<'a>>,
        cn: List<'a, &'a StatelessRule<'a>>,
        cdc: List<'a, &'a StatelessRule<'a>>,
        columnar: List<'a, &'a StatelessRule<'a>>,
    }

    pub struct StatelessRule<'a> {
        name: Text<'a>,
        replicas: Field<'a, IntOrString<'a>>,
        selector: Section<'a, Selector<'a>>,
    }

    pub struct StoreLayout<'a> {
        rolling: Field<'a, &'a Rolling<'a>>,
        node_sets: List<'a, &'a NodeSet<'a>> = "nodeSets",
    }

    pub struct Rolling<'a> {
        replicas: Field<'a, i32>,
        selector: Section<'a, Selector<'a>>,
    }

    pub struct NodeSet<'a> {
        name: Text<'a>,
        role: Text<'a>,
        selector: Section<'a, Selector<'a>>,
    }

    pub struct Selector<'a> {
        reference: Text<'a>,
    }
}
