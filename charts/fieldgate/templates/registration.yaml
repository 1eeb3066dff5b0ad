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
  # Deletion finishes while the server is down. Another edit gets by only with the last finalizer, and the object
  # is then gone.
  - name: not-finalizer-removal
    expression: |-
      !(request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp)
        && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))
        && (size(object.metadata.?finalizers.orValue([])) == 0
            || has(object.metadata.generation) && object.metadata.generation == oldObject.metadata.generation))
{{- end }}

{{- $name := include "fieldgate.fullname" . }}
{{- $annotations := deepCopy (.Values.webhook.annotations | default dict) }}
{{- if eq .Values.certificates.mode "certManager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" .Release.Namespace $name) }}
{{- end }}
{{- if and (eq .Values.certificates.mode "existingSecret") (not .Values.certificates.existingSecret.caBundle) (not $annotations) }}
{{- fail "certificates.existingSecret.caBundle is required, unless webhook.annotations asks an injector for it" }}
{{- end }}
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
  # The server fills in the rules, from the policies in force.
  - name: policies.fieldgate.dev
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    {{- include "fieldgate.entry" (dict "root" . "path" "/validate/policies" "selected" true) | nindent 4 }}
      # Nodes can join, and the server can start, whatever a policy says.
      - name: not-a-node
        expression: |-
          !(request.userInfo.?username.orValue('').startsWith('system:node:')
            && 'system:nodes' in request.userInfo.?groups.orValue([]))
      - name: not-fieldgate
        expression: request.userInfo.?username.orValue('') != '{{ include "fieldgate.user" . }}'
  # A bad policy can be repaired while the server is down.
  - name: policy-validation.fieldgate.dev
    failurePolicy: Ignore
    rules:
      {{- (.Files.Get "generated/policies.json" | fromJson).rules | toYaml | nindent 6 }}
    {{- include "fieldgate.entry" (dict "root" . "path" "/validate" "selected" false) | nindent 4 }}
