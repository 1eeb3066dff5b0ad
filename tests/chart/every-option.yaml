# The chart's options, each away from its default.
image:
  repository: mirror.example.com/fieldgate
  tag: "1.2"
  digest: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
  pullPolicy: Always
imagePullSecrets: [{name: mirror}]
packs:
  gardener: {enabled: false}
  hazelcast: {nodeDiscovery: false, operator: "5.17", openshift: false}
  mesos: {principalPrefix: ""}
actions: ["polardbx/*=audit", "*-exists=warn"]
library: [allowed-registries, required-labels, ingress-hosts]
policies:
  exceptions:
    removed: null
    long-jobs: {rules: [large-numbers/*], objects: [{namespace: batch}], reason: They run for months, expires: 2099-01-01}
  shipped:
    removed: null
    large-numbers:
      match: {kinds: [{apiVersion: batch/v1, kind: Job}], objectSelector: {matchLabels: {tier: batch}}}
      rules:
        - {field: spec.activeDeadlineSeconds, maximum: 10000000, message: "yes: {{ no }} # not a comment"}
lookups:
  onError: deny
  secrets: {namespaces: [kube-public]}
rbac:
  extraReads: [{apiGroups: [networking.k8s.io], resources: [ingresses]}]
  aggregation: false
audit:
  schedule: "17 * * * *"
  extraReads: [{apiGroups: [cert-manager.io], resources: [certificates]}]
  activeDeadlineSeconds: 1000000
  resources: {limits: {cpu: 1}}
  podLabels: {tier: audit}
  podAnnotations: {example.com/note: audit}
  extraArgs: [--action=gardener/*=off]
webhook:
  failurePolicy: Ignore
  timeoutSeconds: 10
  namespaceSelector: {matchExpressions: [{key: example.com/unchecked, operator: DoesNotExist}]}
  objectSelector: {matchExpressions: [{key: example.com/unchecked, operator: DoesNotExist}]}
  exemptUsers: ["system:serviceaccount:calico-system:calico-node", "O'Neil <\"ops\">"]
  exemptGroups: [system:serviceaccounts:calico-system]
  annotations: {example.com/note: registration}
certificates: {lifetime: 24h, caLifetime: 240h30m, caOverlap: 10m}
listenAddress: "::"
ports: {webhook: 19443, ops: 19080}
hostNetwork: true
service: {port: 8443, metricsPort: 9090, annotations: {example.com/note: service}}
networkPolicy:
  enabled: true
  webhookFrom: [{ipBlock: {cidr: 192.0.2.0/28}}]
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
log: {level: "warn,fieldgate=debug", format: text}
replicaCount: 3
updateStrategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
shutdownDelaySeconds: 0
podDisruptionBudget: {maxUnavailable: 34%}
resources: {limits: {cpu: 2}}
podSecurityContext: {runAsUser: null, runAsGroup: null}
priorityClassName: system-cluster-critical
nodeSelector: {pool: system}
tolerations: [{key: CriticalAddonsOnly, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: example.com/spot, operator: DoesNotExist}]}}
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}
commonLabels: {team: platform}
podLabels: {tier: admission}
deploymentAnnotations: {example.com/note: deployment}
podAnnotations: {example.com/note: pod}
serviceAccount: {annotations: {example.com/note: account}}
extraArgs: [--threads=1]
extraEnv: [{name: NO_COLOR, value: "1"}]
