# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
# Deleting these deletes every object of their kinds.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds.yaml
