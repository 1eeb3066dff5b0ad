{{/* Refuses values that are each well formed, and cannot work together. */}}
{{- define "fieldgate.checkValues" -}}
{{- $values := .Values }}
{{- if eq (int $values.ports.webhook) (int $values.ports.ops) }}
{{- fail "ports.webhook and ports.ops must differ" }}
{{- end }}
{{- if eq (int $values.service.port) (int $values.service.metricsPort) }}
{{- fail "service.port and service.metricsPort must differ" }}
{{- end }}
{{- if and $values.hostNetwork (eq (int $values.ports.webhook) 10250) }}
{{- fail "with hostNetwork, ports.webhook must be a port that is free on the nodes: 10250 is the kubelet's" }}
{{- end }}
{{- if and $values.networkPolicy.enabled (not $values.networkPolicy.webhookFrom) }}
{{- fail "networkPolicy.webhookFrom must name the addresses that the API server calls from" }}
{{- end }}
{{- $epoch := toDate "2006-01-02 MST" "1970-01-01 UTC" }}
{{- $seconds := dict }}
{{- range list "lifetime" "caLifetime" "caOverlap" }}
{{- $_ := set $seconds . ($epoch | mustDateModify (index $values.certificates .) | unixEpoch | int64) }}
{{- end }}
{{- if or (lt $seconds.lifetime 10) (gt $seconds.lifetime $seconds.caLifetime) }}
{{- fail "certificates.lifetime must be at least 10s, and at most certificates.caLifetime" }}
{{- end }}
{{- if lt $seconds.caOverlap 1 }}
{{- fail "certificates.caOverlap must be at least 1s" }}
{{- end }}
{{- $existing := $values.certificates.existingSecret }}
{{- if and (ne $values.certificates.mode "existingSecret") (or $existing.name $existing.caBundle) }}
{{- fail "certificates.existingSecret has no effect unless certificates.mode is existingSecret" }}
{{- end }}
{{- $asksInjector := $values.webhook.annotations | default dict | keys | join " " | lower | contains "inject" }}
{{- if and (eq $values.certificates.mode "existingSecret") $existing.name (not $existing.caBundle) (not $asksInjector) }}
{{- fail "certificates.existingSecret.caBundle is required, unless webhook.annotations asks an injector for it, by a key with \"inject\" in it" }}
{{- end }}
{{- if and (ne $values.certificates.mode "certManager") $values.certificates.certManager.issuerRef }}
{{- fail "certificates.certManager has no effect unless certificates.mode is certManager" }}
{{- end }}
{{- $crd := .Files.Get "generated/crds/policies/fieldpolicies.fieldgate.dev.json" | fromJson }}
{{- $schema := (first $crd.spec.versions).schema.openAPIV3Schema.properties.spec }}
{{- range $name, $spec := $values.policies.shipped }}
{{- include "fieldgate.checkShape" (dict "value" $spec "schema" $schema "path" (print "policies.shipped." $name)) }}
{{- end }}
{{- $crd = .Files.Get "generated/crds/policies/fieldpolicyexceptions.fieldgate.dev.json" | fromJson }}
{{- $schema = (first $crd.spec.versions).schema.openAPIV3Schema.properties.spec }}
{{- range $name, $spec := $values.policies.exceptions }}
{{- include "fieldgate.checkShape" (dict "value" $spec "schema" $schema "path" (print "policies.exceptions." $name)) }}
{{- end }}
{{- $library := (.Files.Get "generated/policies.json" | fromJson).library }}
{{- range $values.library }}
{{- if not (hasKey $library .) }}
{{- fail (printf "library has no policy %q; its policies are %s" . (keys $library | sortAlpha | join ", ")) }}
{{- end }}
{{- if get ($values.policies.shipped | default dict) . }}
{{- fail (printf "%s is both in library and in policies.shipped" .) }}
{{- end }}
{{- end }}
{{- end }}

{{/*
Holds `value`, which is at `path`, to the keys, types and choices of a CRD's `schema`. A misspelt key in a shipped
policy then fails the install, and not the replicas.
*/}}
{{- define "fieldgate.checkShape" -}}
{{- $schema := .schema }}
{{- $path := .path }}
{{- $type := kindOf .value | get (dict "map" "object" "slice" "array" "string" "string" "bool" "boolean") }}
{{- if kindIs "invalid" .value }}
{{- else if and (has $schema.type (list "object" "array" "string" "boolean")) (ne $type $schema.type) }}
{{- fail (printf "%s must be of type %s" $path $schema.type) }}
{{- else if and $schema.enum (not (has .value $schema.enum)) }}
{{- fail (printf "%s must be one of %s" $path (join ", " $schema.enum)) }}
{{- else if $schema.items }}
{{- range $index, $item := .value }}
{{- include "fieldgate.checkShape" (dict "value" $item "schema" $schema.items "path" (printf "%s[%d]" $path $index)) }}
{{- end }}
{{- else if or $schema.properties $schema.additionalProperties }}
{{- range $key, $member := .value }}
{{- $known := get ($schema.properties | default dict) $key | default $schema.additionalProperties }}
{{- if not $known }}
{{- fail (printf "%s.%s is not a known key; the keys are %s" $path $key (keys $schema.properties | sortAlpha | join ", ")) }}
{{- end }}
{{- include "fieldgate.checkShape" (dict "value" $member "schema" $known "path" (print $path "." $key)) }}
{{- end }}
{{- range $schema.required }}
{{- if not (hasKey $.value .) }}
{{- fail (printf "%s.%s is required" $path .) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
