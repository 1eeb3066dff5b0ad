# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "fieldgate"
  namespace: "fieldgate-system"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
spec:
  maxUnavailable: 1
  # A replica that is not ready serves nobody, and must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "fieldgate"
      app.kubernetes.io/instance: "fieldgate"
