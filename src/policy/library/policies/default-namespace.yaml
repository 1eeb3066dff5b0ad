apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: default-namespace
spec:
  description: No new Pod or workload goes into the namespace default.
  match:
    pods: true
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: default}
    condition: request.operation == 'CREATE'
  rules:
  - name: not-default
    summary: the Pod or workload is in a namespace of its own
    description: What lands in default usually does so by mistake, outside its team's quotas, roles and NetworkPolicies.
    field: spec
    forbidden: true
    message: may not run in the namespace default
