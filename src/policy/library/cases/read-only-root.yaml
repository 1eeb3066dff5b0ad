apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: read-only-root
cases:
- name: a read-only root
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: &spec
      containers:
      - &web
        name: web
        image: registry.example.com/web:1.4
        securityContext: {readOnlyRootFilesystem: true}

- name: by default it can be written
  object:
    <<: *pod
    spec:
      <<: *spec
      containers: [{name: web, image: "web:1.4"}]
  causes:
  - {field: "spec.containers[0].securityContext.readOnlyRootFilesystem", rule: read-only}

- name: or it is asked for
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {readOnlyRootFilesystem: false}}
  causes:
  - {field: "spec.containers[0].securityContext.readOnlyRootFilesystem", rule: read-only}

- name: Windows has no such setting
  object:
    <<: *pod
    spec:
      <<: *spec
      os: {name: windows}
      containers: [{name: web, image: "web:1.4"}]
