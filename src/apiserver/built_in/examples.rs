//! Small valid manifests, which the examples of the rules patch.

pub const POD: &str =
    "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web}]}}";

pub const DEPLOYMENT: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {
    selector: {matchLabels: {app: web}},
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}}}";

pub const STATEFUL_SET: &str = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {
    selector: {matchLabels: {app: db}},
    template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}}}";

pub const JOB: &str = "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {
    template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: 'migrate:1'}]}}}}";

pub const CRON_JOB: &str = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: report}, spec: {schedule: '@daily',
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: report, image: report}]}}}}}}";

pub const SERVICE: &str =
    "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}";

pub const INGRESS: &str = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web},
    spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}";

pub const INGRESS_CLASS: &str =
    "{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge},
    spec: {controller: example.com/edge}}";

pub const CONFIG_MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}";

pub const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: web}}";

pub const CLAIM: &str = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 8Gi}}}}";

pub const VOLUME: &str = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: archive},
    spec: {accessModes: [ReadWriteMany], capacity: {storage: 8Gi}, nfs: {server: files, path: /archive}}}";

pub const STORAGE_CLASS: &str = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk.example.com}";

pub const ROLE: &str = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}}";

pub const ROLE_BINDING: &str =
    "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader},
    roleRef: {kind: Role, name: reader}}";

pub const AUTOSCALER: &str =
    "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
    spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 6}}";

pub const BUDGET: &str = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web},
    spec: {selector: {matchLabels: {app: web}}, minAvailable: 1}}";

pub const PRIORITY_CLASS: &str =
    "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}";

pub const NAMESPACE: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}";
