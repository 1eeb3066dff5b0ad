apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: deployment-baseline}
spec:
  match:
    kinds: [{apiVersion: apps/v1, kind: Deployment}]
  rules:
  - {name: team-label, field: "metadata.labels[team]", required: true}
  - {name: fixed-name, field: "metadata.labels[app.kubernetes.io/name]", mayOnly: Set}
  - fields: ["spec.template.spec.containers[name=*]", "spec.template.spec.initContainers[name=*]"]
    rules:
    - {name: registry, field: image, pattern: '^registry\.example\.com/'}
    - {name: no-latest, field: image, notPattern: ':latest$'}
    - {name: limits, fields: ["resources.limits[cpu]", "resources.limits[memory]"], required: true}
