# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "fieldgate"
  namespace: "fieldgate-system"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "fieldgate"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
rules:
  # Its own registration: the caBundle, and the rules of the policies entry.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: ["fieldgate"]
    verbs: [get, list, watch, patch]
  # What the hazelcast pack looks up.
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
  - apiGroups:
    - hazelcast.com
    resources:
    - hotbackups
    verbs:
    - get
  - apiGroups:
    - hazelcast.com
    resources:
    - hazelcasts
    verbs:
    - get
    - list
    - watch
  # What the mesos pack looks up.
  - apiGroups:
    - mesos.fieldgate.dev
    resources:
    - mesosagents
    - mesosframeworks
    - mesosoffers
    verbs:
    - get
    - list
    - watch
  # What the polardbx pack looks up.
  - apiGroups:
    - polardbx.aliyun.com
    resources:
    - polardbxclusters
    - polardbxparametertemplates
    verbs:
    - get
  - apiGroups:
    - polardbx.aliyun.com
    resources:
    - polardbxparameters
    verbs:
    - get
    - list
    - watch
  # What any policy may need: Namespaces, CRDs for schemas, the parents of /scale, and the owners of Pods.
  - apiGroups:
    - ""
    resources:
    - replicationcontrollers
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apiextensions.k8s.io
    resources:
    - customresourcedefinitions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - controllerrevisions
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
    verbs:
    - get
  - apiGroups:
    - batch
    resources:
    - cronjobs
    - jobs
    verbs:
    - get
  # FieldPolicies and their exceptions, and their Ready condition.
  - apiGroups:
    - fieldgate.dev
    resources:
    - fieldpolicies
    - fieldpolicyexceptions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - fieldgate.dev
    resources:
    - fieldpolicies/status
    - fieldpolicyexceptions/status
    verbs:
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "fieldgate-aggregated"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        fieldgate.dev/aggregate-to-fieldgate: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "fieldgate"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "fieldgate"
subjects:
  - kind: ServiceAccount
    name: "fieldgate"
    namespace: "fieldgate-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "fieldgate-aggregated"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "fieldgate-aggregated"
subjects:
  - kind: ServiceAccount
    name: "fieldgate"
    namespace: "fieldgate-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "fieldgate-certificates"
  namespace: "fieldgate-system"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: ["fieldgate-certificates"]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "fieldgate-certificates"
  namespace: "fieldgate-system"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "fieldgate-certificates"
subjects:
  - kind: ServiceAccount
    name: "fieldgate"
    namespace: "fieldgate-system"
