{{- /* These are templates, as Helm never upgrades what is in a chart's crds/ folder. */}}
{{- if .Values.crds.install }}
{{- range include "fieldgate.crdFiles" . | fromJsonArray }}
{{- $crd := $.Files.Get . | fromJson }}
{{- $labels := include "fieldgate.labels" $ | fromYaml }}
{{- /* Deleting a CRD deletes its objects, so none of Helm, Argo CD and Flux may. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
---
{{ merge $crd (dict "metadata" (dict "labels" $labels "annotations" $keep)) | toYaml }}
{{- end }}
{{- end }}
