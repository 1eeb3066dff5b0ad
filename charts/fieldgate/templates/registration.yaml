{{- /*
Helm can neither rename nor remove an entry in which the server owns a field, and fails on any value for such a field,
even an empty one. So the three names are for ever, and the self-managed caBundle and the policies' rules are left out.
*/}}

{{- /* What every entry has. It takes `root` and `path`, and `selected` if the user's selectors apply. */}}
{{- define "fieldgate.entry" -}}
{{- $values := .root.Values }}
{{- $selectors := .selected | ternary $values.webhook dict }}
{{- $namespaces := $selectors.namespaceSelector | default dict }}
{{- $exempt := list "kube-system" .root.Release.Namespace | uniq }}
{{- $expression := dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" $exempt -}}
admissionReviewVersions: [v1]
sideEffects: None
matchPolicy: Equivalent
timeoutSeconds: {{ $values.webhook.timeoutSeconds }}
clientConfig:
  service:
    name: {{ include "fieldgate.fullname" .root | quote }}
    namespace: {{ .root.Release.Namespace | quote }}
    port: {{ $values.service.port }}
    path: {{ .path }}
  {{- with $values.certificates.existingSecret.caBundle }}
  caBundle: {{ b64enc . }}
  {{- end }}
namespaceSelector:
  {{- with $namespaces.matchLabels }}
  matchLabels:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  matchExpressions:
    {{- prepend ($namespaces.matchExpressions | default list) $expression | toYaml | nindent 4 }}
{{- with $selectors.objectSelector }}
objectSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
matchConditions:
  {{- include "fieldgate.finalizerCondition" . | nindent 2 }}
{{- end }}

{{- $name := include "fieldgate.fullname" . }}
{{- $annotations := deepCopy (.Values.webhook.annotations | default dict) }}
{{- if eq .Values.certificates.mode "certManager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" .Release.Namespace $name) }}
{{- end }}
{{- /* Otherwise AKS edits each namespaceSelector, and Helm's next server-side apply conflicts with it. */}}
{{- $annotations = merge $annotations (dict "admissions.enforcer/disabled" "true") }}
{{- $packRules := list }}
{{- range include "fieldgate.packs" . | fromJson }}
{{- $packRules = concat $packRules .rules }}
{{- end -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "fieldgate.metadata" (dict "root" . "clusterScoped" true "annotations" $annotations) }}
webhooks:
  - name: packs.fieldgate.dev
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    {{- with $packRules }}
    rules:
      {{- toYaml . | nindent 6 }}
    {{- end }}
    {{- include "fieldgate.entry" (dict "root" . "path" "/validate/packs" "selected" true) | nindent 4 }}
  # The server fills in the rules, from the policies in force. For those that select by labels or cannot deny, it
  # adds copies of this entry.
  - name: policies.fieldgate.dev
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    {{- include "fieldgate.entry" (dict "root" . "path" "/validate/policies" "selected" true) | nindent 4 }}
      {{- include "fieldgate.lockOutConditions" . | nindent 6 }}
  # A bad policy can be repaired while the server is down.
  - name: policy-validation.fieldgate.dev
    failurePolicy: Ignore
    rules:
      {{- (.Files.Get "generated/policies.json" | fromJson).rules | toYaml | nindent 6 }}
    {{- include "fieldgate.entry" (dict "root" . "path" "/validate" "selected" false) | nindent 4 }}
