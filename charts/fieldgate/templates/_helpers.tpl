{{- define "fieldgate.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* The name of the Service and the registration, and the first part of every other name. */}}
{{- define "fieldgate.fullname" -}}
{{- $name := include "fieldgate.name" . }}
{{- $derived := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- .Values.fullnameOverride | default $derived | replace "." "-" | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "fieldgate.user" -}}
system:serviceaccount:{{ .Release.Namespace }}:{{ include "fieldgate.fullname" . }}
{{- end }}

{{- define "fieldgate.image" -}}
{{- with .Values.image }}
{{- list (printf "%s:%s" .repository (.tag | default $.Chart.AppVersion)) .digest | compact | join "@" }}
{{- end }}
{{- end }}

{{- define "fieldgate.selectorLabels" -}}
app.kubernetes.io/name: {{ include "fieldgate.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "fieldgate.labels" -}}
{{- $standard := dict
  "app.kubernetes.io/version" .Chart.AppVersion
  "app.kubernetes.io/managed-by" .Release.Service
  "helm.sh/chart" (printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_") }}
{{- merge (include "fieldgate.selectorLabels" . | fromYaml) $standard (.Values.commonLabels | default dict) | toYaml }}
{{- end }}

{{/*
An object's metadata. It takes `root`, and optionally `suffix` for the name, `labels`, `annotations`, and either
`namespace` or `clusterScoped`.
*/}}
{{- define "fieldgate.metadata" -}}
metadata:
  name: {{ list (include "fieldgate.fullname" .root) .suffix | compact | join "-" | quote }}
  {{- if not .clusterScoped }}
  namespace: {{ .namespace | default .root.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- merge (include "fieldgate.labels" .root | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* The Secret that holds the serving certificate. Each mode has its own, as their types differ. */}}
{{- define "fieldgate.secretName" -}}
{{- if eq .Values.certificates.mode "selfManaged" }}
{{- include "fieldgate.fullname" . }}-certificates
{{- else if eq .Values.certificates.mode "certManager" }}
{{- include "fieldgate.fullname" . }}-tls
{{- else }}
{{- required "certificates.existingSecret.name is required when certificates.mode is existingSecret" .Values.certificates.existingSecret.name }}
{{- end }}
{{- end }}

{{/* What the code says of each enabled pack, by name, as JSON. */}}
{{- define "fieldgate.packs" -}}
{{- $enabled := dict }}
{{- range $name, $pack := .Files.Get "generated/packs.json" | fromJson }}
{{- if (index $.Values.packs $name).enabled }}
{{- $_ := set $enabled $name $pack }}
{{- end }}
{{- end }}
{{- toJson $enabled }}
{{- end }}

{{/* The files of the CRDs that the enabled packs and the stored policies need, as JSON. */}}
{{- define "fieldgate.crdFiles" -}}
{{- $owners := include "fieldgate.packs" . | fromJson | keys | sortAlpha }}
{{- if .Values.policies.fromCluster }}
{{- $owners = append $owners "policies" }}
{{- end }}
{{- $files := list }}
{{- range $owners }}
{{- range $path, $_ := $.Files.Glob (printf "generated/crds/%s/*.json" .) }}
{{- $files = append $files $path }}
{{- end }}
{{- end }}
{{- toJson $files }}
{{- end }}

{{/* The shipped policies and exceptions as one file. Helm may leave a null where a later values file removes one. */}}
{{- define "fieldgate.shippedPolicies" -}}
{{- range $name, $spec := .Values.policies.shipped }}
{{- if $spec }}
---
{{ dict "apiVersion" "fieldgate.dev/v1alpha1" "kind" "FieldPolicy" "metadata" (dict "name" $name) "spec" $spec | toYaml }}
{{- end }}
{{- end }}
{{- range $name, $spec := .Values.policies.exceptions }}
{{- if $spec }}
---
{{ dict "apiVersion" "fieldgate.dev/v1alpha1" "kind" "FieldPolicyException" "metadata" (dict "name" $name) "spec" $spec | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* The files of the ConfigMap, as YAML, or nothing. */}}
{{- define "fieldgate.config" -}}
{{- with include "fieldgate.shippedPolicies" . }}
policies.yaml: |
  {{- trim . | nindent 2 }}
{{- end }}
{{- with .Values.clientCA }}
client-ca.crt: {{ quote . }}
{{- end }}
{{- end }}

{{- define "fieldgate.args" -}}
{{- $values := .Values }}
{{- $host := eq $values.listenAddress "::" | ternary "[::]" $values.listenAddress -}}
- serve
- --listen={{ $host }}:{{ $values.ports.webhook }}
- --ops-listen={{ $host }}:{{ $values.ports.ops }}
- --shutdown-delay={{ $values.shutdownDelaySeconds }}
- --log-format={{ $values.log.format }}
- {{ printf "--log-level=%s" $values.log.level | quote }}
- --cluster
- --registration={{ include "fieldgate.fullname" . }}
- --own-user={{ include "fieldgate.user" . }}
{{- if eq $values.certificates.mode "selfManaged" }}
- --certificate-secret={{ .Release.Namespace }}/{{ include "fieldgate.secretName" . }}
- --certificate-lifetime={{ $values.certificates.lifetime }}
- --ca-lifetime={{ $values.certificates.caLifetime }}
- --ca-overlap={{ $values.certificates.caOverlap }}
{{- else }}
- --tls-cert=/etc/fieldgate/tls/tls.crt
- --tls-key=/etc/fieldgate/tls/tls.key
- --require-trust
{{- end }}
{{- if $values.clientCA }}
- --client-ca=/etc/fieldgate/config/client-ca.crt
{{- end }}
{{- include "fieldgate.ruleArgs" . }}
{{- range $values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{/* The rules and the lookups, which the server and the audit share. */}}
{{- define "fieldgate.ruleArgs" }}
{{- $values := .Values }}
{{- range $name, $_ := include "fieldgate.packs" . | fromJson }}
- --pack={{ $name }}
{{- else }}
- --pack=none
{{- end }}
- --hazelcast-node-discovery={{ $values.packs.hazelcast.nodeDiscovery }}
{{- with $values.packs.hazelcast.operator }}
- {{ printf "--hazelcast-operator=%s" . | quote }}
{{- end }}
{{- if kindIs "bool" $values.packs.hazelcast.openshift }}
- --hazelcast-openshift={{ $values.packs.hazelcast.openshift }}
{{- end }}
- {{ printf "--mesos-principal-prefix=%s" $values.packs.mesos.principalPrefix | quote }}
{{- range $values.library }}
- {{ printf "--library=%s" . | quote }}
{{- end }}
{{- range $values.actions }}
- {{ printf "--action=%s" . | quote }}
{{- end }}
{{- if $values.policies.fromCluster }}
- --cluster-policies
{{- end }}
{{- if include "fieldgate.shippedPolicies" . }}
- --policy=/etc/fieldgate/config/policies.yaml
{{- end }}
- --on-lookup-error={{ $values.lookups.onError }}
{{- if $values.lookups.secrets.allNamespaces }}
- --secret-lookups=all
{{- else }}
{{- range $values.lookups.secrets.namespaces }}
- --secret-namespace={{ . }}
{{- else }}
- --secret-lookups=none
{{- end }}
{{- end }}
{{- end }}
