# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
---
apiVersion: v1
kind: Service
metadata:
  name: "fieldgate"
  namespace: "fieldgate-system"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
spec:
  selector:
    app.kubernetes.io/name: "fieldgate"
    app.kubernetes.io/instance: "fieldgate"
  ports:
    - name: https
      port: 443
      targetPort: webhook
    - name: metrics
      port: 8080
      targetPort: ops
