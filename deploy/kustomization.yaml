# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
# Install with `kubectl apply -k deploy`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds
  - server
