//! The fields of a Pod that the rules read.

use crate::apiserver::built_in::storage::ClaimSpec;
use crate::apiserver::built_in::subject::{Flag, Int32, Int64, IntOrText, Objects, Optional, Text};
use crate::engine::reader::{List, Place, Section, model};

model! {
    /// A Pod, or the template of one.
    pub struct Template<'a> {
        metadata: Section<'a, TemplateMetadata<'a>>,
        spec: Section<'a, PodSpec<'a>>,
    }
    pub struct TemplateMetadata<'a> {
        labels: Place<'a>,
        annotations: Place<'a>,
    }
    pub struct PodSpec<'a> {
        containers: Objects<'a, Container<'a>>,
        init_containers: Objects<'a, Container<'a>> = "initContainers",
        ephemeral_containers: Place<'a> = "ephemeralContainers",
        volumes: Objects<'a, Volume<'a>>,
        restart_policy: Text<'a> = "restartPolicy",
        active_deadline: Int64<'a> = "activeDeadlineSeconds",
        dns_policy: Text<'a> = "dnsPolicy",
        dns_config: Optional<'a, DnsConfig<'a>> = "dnsConfig",
        host_aliases: Objects<'a, HostAlias<'a>> = "hostAliases",
        hostname: Text<'a>,
        subdomain: Text<'a>,
        service_account_name: Text<'a> = "serviceAccountName",
        node_name: Text<'a> = "nodeName",
        priority_class_name: Text<'a> = "priorityClassName",
        runtime_class_name: Text<'a> = "runtimeClassName",
        node_selector: Place<'a> = "nodeSelector",
        tolerations: Objects<'a, Toleration<'a>>,
        host_network: Flag<'a> = "hostNetwork",
        host_pid: Flag<'a> = "hostPID",
        share_process_namespace: Flag<'a> = "shareProcessNamespace",
        security_context: Optional<'a, SecurityContext<'a>> = "securityContext",
    }
    pub struct DnsConfig<'a> {
        nameservers: List<'a, &'a str>,
    }
    pub struct HostAlias<'a> {
        ip: Text<'a>,
    }
    pub struct Toleration<'a> {
        key: Text<'a>,
        operator: Text<'a>,
        value: Text<'a>,
        effect: Text<'a>,
        seconds: Int64<'a> = "tolerationSeconds",
    }
    /// That of a Pod or of a container. Decoding reports a field that is in the wrong one.
    pub struct SecurityContext<'a> {
        run_as_user: Int64<'a> = "runAsUser",
        run_as_group: Int64<'a> = "runAsGroup",
        fs_group: Int64<'a> = "fsGroup",
        supplemental_groups: List<'a, i64> = "supplementalGroups",
        privileged: Flag<'a>,
        allow_privilege_escalation: Flag<'a> = "allowPrivilegeEscalation",
        seccomp_profile: Optional<'a, Profile<'a>> = "seccompProfile",
        app_armor_profile: Optional<'a, Profile<'a>> = "appArmorProfile",
    }
    pub struct Profile<'a> {
        kind: Text<'a> = "type",
        localhost_profile: Text<'a> = "localhostProfile",
    }

    pub struct Container<'a> {
        name: Text<'a>,
        image: Text<'a>,
        restart_policy: Text<'a> = "restartPolicy",
        ports: Objects<'a, Port<'a>>,
        env: Objects<'a, Variable<'a>>,
        env_from: Objects<'a, EnvFrom<'a>> = "envFrom",
        resources: Optional<'a, Resources<'a>>,
        mounts: Objects<'a, Mount<'a>> = "volumeMounts",
        liveness_probe: Optional<'a, Probe<'a>> = "livenessProbe",
        readiness_probe: Optional<'a, Probe<'a>> = "readinessProbe",
        startup_probe: Optional<'a, Probe<'a>> = "startupProbe",
        lifecycle: Optional<'a, Lifecycle<'a>>,
        security_context: Optional<'a, SecurityContext<'a>> = "securityContext",
    }
    pub struct Port<'a> {
        name: Text<'a>,
        container_port: Int32<'a> = "containerPort",
        host_port: Int32<'a> = "hostPort",
        host_ip: Text<'a> = "hostIP",
        protocol: Text<'a>,
    }
    pub struct Variable<'a> {
        name: Text<'a>,
        value: Text<'a>,
        value_from: Optional<'a, ValueFrom<'a>> = "valueFrom",
    }
    pub struct ValueFrom<'a> {
        field: Optional<'a, FieldRef<'a>> = "fieldRef",
        resource: Optional<'a, ResourceRef<'a>> = "resourceFieldRef",
        config_map_key: Optional<'a, KeyRef<'a>> = "configMapKeyRef",
        secret_key: Optional<'a, KeyRef<'a>> = "secretKeyRef",
        file_key: Place<'a> = "fileKeyRef",
    }
    pub struct FieldRef<'a> {
        path: Text<'a> = "fieldPath",
    }
    pub struct ResourceRef<'a> {
        resource: Text<'a>,
    }
    pub struct KeyRef<'a> {
        name: Text<'a>,
        key: Text<'a>,
    }
    pub struct EnvFrom<'a> {
        prefix: Text<'a>,
        config_map: Optional<'a, Named<'a>> = "configMapRef",
        secret: Optional<'a, Named<'a>> = "secretRef",
    }
    pub struct Named<'a> {
        name: Text<'a>,
    }
    pub struct Resources<'a> {
        limits: Place<'a>,
        requests: Place<'a>,
    }
    pub struct Mount<'a> {
        name: Text<'a>,
        path: Text<'a> = "mountPath",
        sub_path: Text<'a> = "subPath",
        sub_path_expr: Text<'a> = "subPathExpr",
        propagation: Text<'a> = "mountPropagation",
    }
    pub struct Lifecycle<'a> {
        post_start: Optional<'a, Probe<'a>> = "postStart",
        pre_stop: Optional<'a, Probe<'a>> = "preStop",
    }
    /// A probe, or a lifecycle hook, which has only a handler.
    pub struct Probe<'a> {
        exec: Optional<'a, Exec<'a>>,
        http_get: Optional<'a, Endpoint<'a>> = "httpGet",
        tcp_socket: Optional<'a, Endpoint<'a>> = "tcpSocket",
        grpc: Optional<'a, Grpc<'a>>,
        sleep: Place<'a>,
        initial_delay: Int32<'a> = "initialDelaySeconds",
        timeout: Int32<'a> = "timeoutSeconds",
        period: Int32<'a> = "periodSeconds",
        success_threshold: Int32<'a> = "successThreshold",
        failure_threshold: Int32<'a> = "failureThreshold",
    }
    pub struct Exec<'a> {
        command: Place<'a>,
    }
    pub struct Endpoint<'a> {
        port: IntOrText<'a>,
    }
    pub struct Grpc<'a> {
        port: Int32<'a>,
    }

    pub struct Volume<'a> {
        name: Text<'a>,
        config_map: Optional<'a, Files<'a>> = "configMap",
        secret: Optional<'a, Files<'a>>,
        downward_api: Optional<'a, Files<'a>> = "downwardAPI",
        projected: Optional<'a, Projected<'a>>,
        host_path: Optional<'a, HostPath<'a>> = "hostPath",
        claim: Optional<'a, ClaimRef<'a>> = "persistentVolumeClaim",
        ephemeral: Optional<'a, Ephemeral<'a>>,
    }
    /// A ConfigMap, a Secret or the downward API as files.
    pub struct Files<'a> {
        name: Text<'a>,
        secret_name: Text<'a> = "secretName",
        default_mode: Int32<'a> = "defaultMode",
        items: Objects<'a, File<'a>>,
    }
    pub struct File<'a> {
        key: Text<'a>,
        path: Text<'a>,
        mode: Int32<'a>,
    }
    pub struct Projected<'a> {
        default_mode: Int32<'a> = "defaultMode",
        sources: Objects<'a, Projection<'a>>,
    }
    pub struct Projection<'a> {
        config_map: Optional<'a, Files<'a>> = "configMap",
        secret: Optional<'a, Files<'a>>,
        token: Optional<'a, Token<'a>> = "serviceAccountToken",
    }
    pub struct Token<'a> {
        path: Text<'a>,
        expiration: Int64<'a> = "expirationSeconds",
    }
    pub struct HostPath<'a> {
        path: Text<'a>,
    }
    pub struct ClaimRef<'a> {
        name: Text<'a> = "claimName",
    }
    pub struct Ephemeral<'a> {
        template: Optional<'a, ClaimTemplate<'a>> = "volumeClaimTemplate",
    }
    pub struct ClaimTemplate<'a> {
        metadata: Section<'a, Named<'a>>,
        spec: Section<'a, ClaimSpec<'a>>,
    }
}

impl<'a> Template<'a> {
    /// Its labels, unless something above them has the wrong type.
    pub fn labels(&self) -> Option<&Place<'a>> {
        (!self.metadata.is_unreadable()).then_some(&self.metadata.labels)
    }
}

impl<'a> PodSpec<'a> {
    /// The containers, and then the init containers.
    pub fn all_containers(&self) -> impl Iterator<Item = &'a Container<'a>> + use<'a> {
        self.containers.values().chain(self.init_containers.values())
    }
}
