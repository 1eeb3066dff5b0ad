apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: probes
cases:
- name: both probes
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: &spec
      containers:
      - &web
        name: web
        image: registry.example.com/web:1.4
        readinessProbe: {httpGet: {path: /ready, port: 8080}}
        livenessProbe: {httpGet: {path: /live, port: 8080}}
  warnings: []

- name: no probes
  object:
    <<: *pod
    spec:
      <<: *spec
      containers: [{name: web, image: "web:1.4"}]
  causes:
  - {field: "spec.containers[0].readinessProbe", rule: readiness}
  warnings:
  - {field: "spec.containers[0].livenessProbe", rule: liveness}

- name: a Pod that runs to its end needs none
  object:
    <<: *pod
    spec:
      <<: *spec
      restartPolicy: Never
      containers: [{name: web, image: "report:1.4"}]
  warnings: []
