# README.md describes every value, and values.schema.json refuses any other.

image:
  # A placeholder: build the Dockerfile, push the image, and name it here.
  repository: registry.example.com/fieldgate
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

packs:
  polardbx:
    enabled: true
  hazelcast:
    enabled: true
    nodeDiscovery: true
    # The operator's release, in quotes: "5.17". If empty, only what both 5.12 and 5.19 refuse is denied.
    operator: ""
    openshift: null
  gardener:
    enabled: true
  mesos:
    enabled: true
    principalPrefix: "mesos:"
  pacemaker:
    enabled: true

# GLOB=ACTION, and the last match wins: ["*=warn", "polardbx/*=deny"]
actions: []

# Built-in policies to put in force: [pod-security-baseline, image-tags]
library: []

policies:
  fromCluster: true
  # The spec of each FieldPolicy, by its name.
  shipped: {}
  # The spec of each FieldPolicyException, by its name.
  exceptions: {}

lookups:
  onError: warn
  # RBAC cannot limit a read to metadata, so no Secret is looked up until it is allowed here.
  secrets:
    namespaces: []
    allNamespaces: false

rbac:
  # For policies that look objects up: [{apiGroups: [networking.k8s.io], resources: [ingresses]}]
  extraReads: []
  aggregation: true

audit:
  # When a CronJob writes PolicyReports and each policy's count of violators, as in "@hourly". Empty means never.
  schedule: ""
  # For policies on kinds that the audit may not list otherwise: [{apiGroups: [cert-manager.io], resources: [certificates]}]
  extraReads: []
  activeDeadlineSeconds: 3600
  resources:
    requests:
      cpu: 50m
      memory: 128Mi
    limits:
      memory: 512Mi
  podLabels: {}
  podAnnotations: {}
  extraArgs: []

crds:
  install: true

webhook:
  failurePolicy: Fail
  timeoutSeconds: 5
  # kube-system and the release's own namespace are always left out.
  namespaceSelector: {}
  objectSelector: {}
  # No policy applies to these. List whatever else a node needs in order to run Pods, such as its network plugin.
  exemptUsers: []
  exemptGroups: []
  annotations: {}

certificates:
  # selfManaged, certManager or existingSecret
  mode: selfManaged
  lifetime: 2160h
  caLifetime: 26280h
  caOverlap: 1h
  certManager:
    issuerRef: {}
  existingSecret:
    name: ""
    caBundle: ""

# PEM. Only callers with a certificate from this CA are served.
clientCA: ""

# "::" in a cluster whose Services are IPv6.
listenAddress: 0.0.0.0
ports:
  # Private GKE clusters let the control plane reach few other ports.
  webhook: 10250
  ops: 8080
hostNetwork: false

service:
  port: 443
  metricsPort: 8080
  annotations: {}

networkPolicy:
  enabled: false
  webhookFrom: []
  metricsFrom: []

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

log:
  level: info
  format: json

replicaCount: 2
# When empty, a new replica is ready before an old one stops. With hostNetwork, that takes a spare node.
updateStrategy: {}
shutdownDelaySeconds: 5
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

resources:
  requests:
    cpu: 50m
    memory: 64Mi
  # The server's budgets for large reviews assume this limit.
  limits:
    memory: 512Mi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# When empty, replicas spread over nodes as far as the cluster allows.
topologySpreadConstraints: []

nameOverride: ""
fullnameOverride: ""
commonLabels: {}
deploymentAnnotations: {}
podAnnotations: {}
podLabels: {}
serviceAccount:
  annotations: {}
extraArgs: []
extraEnv: []
