# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
# Uninstall with `kubectl delete -k deploy/server`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - certificates.yaml
  - deployment.yaml
  - namespace.yaml
  - pod-disruption-budget.yaml
  - rbac.yaml
  - registration.yaml
  - service.yaml
