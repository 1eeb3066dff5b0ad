{{- /* These are templates, as Helm never upgrades what is in a chart's crds/ folder. */}}
{{- if .Values.crds.install }}
{{- $owners := include "fieldgate.packs" . | fromJson | keys | sortAlpha }}
{{- if .Values.policies.fromCluster }}
{{- $owners = append $owners "policies" }}
{{- end }}
{{- range $owners }}
{{- range $path, $_ := $.Files.Glob (printf "generated/crds/%s/*.json" .) }}
{{- $crd := $.Files.Get $path | fromJson }}
{{- $labels := include "fieldgate.labels" $ | fromYaml }}
{{- /* Deleting a CRD deletes its objects, so neither Helm nor Argo CD may. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
---
{{ merge $crd (dict "metadata" (dict "labels" $labels "annotations" $keep)) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
