# What the library's policies would read from a cluster.
apiVersion: v1
kind: ConfigMap
metadata: {name: fieldgate-library, namespace: kube-system}
data:
  allowed-registries: registry.example.com
  required-labels: app, team
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {kubernetes.io/metadata.name: shop}
