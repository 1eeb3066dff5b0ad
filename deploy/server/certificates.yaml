# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
---
# The replicas fill it. With no `data` here, applying it again leaves theirs alone.
apiVersion: v1
kind: Secret
metadata:
  name: "fieldgate-certificates"
  namespace: "fieldgate-system"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
type: Opaque
