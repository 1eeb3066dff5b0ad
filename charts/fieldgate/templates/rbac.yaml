{{- /* Binds a role to the ServiceAccounts in `accounts`, or to the server's. It also takes `kind`, and what "fieldgate.metadata" takes. */}}
{{- define "fieldgate.binding" -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
{{- $metadata := include "fieldgate.metadata" . }}
{{ $metadata }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ (fromYaml $metadata).metadata.name | quote }}
subjects:
  {{- range .accounts | default (list (include "fieldgate.fullname" .root)) }}
  - kind: ServiceAccount
    name: {{ quote . }}
    namespace: {{ $.root.Release.Namespace | quote }}
  {{- end }}
{{- end }}
{{- /* Whoever runs the rules makes their lookups. */}}
{{- $readers := list (include "fieldgate.fullname" .) }}
{{- if (.Values.audit).schedule }}
{{- $readers = append $readers (printf "%s-audit" (include "fieldgate.fullname" .)) }}
{{- end }}
{{- $policies := .Files.Get "generated/policies.json" | fromJson -}}
apiVersion: v1
kind: ServiceAccount
{{ include "fieldgate.metadata" (dict "root" . "annotations" .Values.serviceAccount.annotations) }}
automountServiceAccountToken: false
---
{{- $role := dict "root" . "kind" "ClusterRole" "clusterScoped" true }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "fieldgate.metadata" $role }}
rules:
  # Its own registration: the caBundle, and the rules of the policies entry.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ include "fieldgate.fullname" . | quote }}]
    verbs: [get, list, watch, patch]
  {{- range $name, $pack := include "fieldgate.packs" . | fromJson }}
  {{- with $pack.reads }}
  # What the {{ $name }} pack looks up.
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- end }}
  # What any policy may need: Namespaces, CRDs for schemas, the parents of /scale, and the owners of Pods.
  {{- toYaml $policies.reads | nindent 2 }}
  {{- $libraryReads := list }}
  {{- range .Values.library }}
  {{- $libraryReads = concat $libraryReads (get $policies.library . | default list) }}
  {{- end }}
  {{- with uniq $libraryReads }}
  # What the chosen policies of the library look up.
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- if .Values.policies.fromCluster }}
  # FieldPolicies and their exceptions, and their Ready condition.
  {{- toYaml $policies.access | nindent 2 }}
  {{- end }}
  {{- if .Values.lookups.secrets.allNamespaces }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  {{- end }}
  {{- range .Values.rbac.extraReads }}
  - apiGroups: {{ toJson .apiGroups }}
    resources: {{ toJson .resources }}
    verbs: [get, list, watch]
  {{- end }}
{{ include "fieldgate.binding" $role }}

{{- if .Values.rbac.aggregation }}
---
{{- $role := dict "root" . "kind" "ClusterRole" "clusterScoped" true "suffix" "aggregated" "accounts" $readers }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "fieldgate.metadata" $role }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        fieldgate.dev/aggregate-to-fieldgate: "true"
{{ include "fieldgate.binding" $role }}
{{- end }}

{{- if eq .Values.certificates.mode "selfManaged" }}
---
{{- $role := dict "root" . "kind" "Role" "suffix" "certificates" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "fieldgate.metadata" $role }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "fieldgate.secretName" . | quote }}]
    verbs: [get, list, watch, patch]
{{ include "fieldgate.binding" $role }}
{{- end }}

{{- if not .Values.lookups.secrets.allNamespaces }}
{{- range .Values.lookups.secrets.namespaces }}
---
{{- $role := dict "root" $ "kind" "Role" "suffix" "secret-lookups" "namespace" . "accounts" $readers }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "fieldgate.metadata" $role }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
{{ include "fieldgate.binding" $role }}
{{- end }}
{{- end }}
