apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: workload-baseline
cases:
- name: a Deployment that meets every rule
  object:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, labels: {team: shop}}
    spec:
      template:
        spec:
          hostNetwork: false
          containers:
          - {name: web, image: "registry.example.com:5000/web:1.4", resources: {limits: {memory: 256Mi}}}
  warnings: []

- name: every fault is reported at once
  object: &bad
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      template:
        spec:
          hostPID: true
          volumes: [{name: root, hostPath: {path: /}}]
          initContainers:
          - {name: setup, image: "registry.example.com:5000/setup", resources: {limits: {memory: 64Mi}}}
          containers:
          - name: agent
            image: agent:latest
            securityContext: {privileged: true}
            env: [{name: MODE, value: a}, {name: MODE, value: b}]
  causes:
  - {field: "metadata.labels[team]", rule: team-label}
  - {field: spec.template.spec.hostPID, rule: host-namespaces}
  - {field: "spec.template.spec.volumes[0].hostPath", rule: host-path}
  - {field: "spec.template.spec.initContainers[0].image", rule: pinned-image}
  - {field: "spec.template.spec.containers[0].image", rule: pinned-image}
  - {field: "spec.template.spec.containers[0].resources.limits[memory]", rule: memory-limit}
  - {field: "spec.template.spec.containers[0].securityContext.privileged", rule: unprivileged}
  warnings:
  - {field: "spec.template.spec.containers[0].env[1].name", reason: Duplicate}

- name: an old violator can be put right step by step
  oldObject: *bad
  object:
    <<: *bad
    metadata: {name: agent, labels: {team: platform}}

- name: kube-system is left alone
  object:
    <<: *bad
    metadata: {name: agent, namespace: kube-system}
  warnings: []
