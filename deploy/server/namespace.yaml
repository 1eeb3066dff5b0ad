# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
apiVersion: v1
kind: Namespace
metadata:
  name: fieldgate-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
