# Workloads name their team, pin their images, limit their memory and stay off the host.
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: workload-baseline
spec:
  match:
    kinds:
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: apps/v1, kind: DaemonSet}
    namespaceSelector:
      matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
  - name: team-label
    field: metadata.labels[team]
    required: true
  - field: spec.template.spec
    rules:
    - name: host-namespaces
      fields: [hostNetwork, hostPID, hostIPC]
      oneOf: [false]
    - name: host-path
      field: volumes[name=*].hostPath
      forbidden: true
    - fields: ["containers[name=*]", "initContainers[name=*]"]
      rules:
      - name: pinned-image
        field: image
        pattern: ':[^/]+$'
        notPattern: ':latest$'
        message: must have a digest, or a tag other than latest
      - name: memory-limit
        field: resources.limits[memory]
        required: true
      - name: unprivileged
        field: securityContext.privileged
        oneOf: [false]
      - name: env-once
        field: env[*].name
        unique: Object
        action: Warn
