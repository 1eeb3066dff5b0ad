apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: image-tags
cases:
- name: a version
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: &spec
      containers:
      - &web
        name: web
        image: registry.example.com/web:1.4

- name: a port is no tag
  object:
    <<: *pod
    spec:
      <<: *spec
      containers: [{name: web, image: "registry.example.com:5000/web"}]
  causes:
  - {field: "spec.containers[0].image", rule: tagged}

- name: latest
  object:
    <<: *pod
    spec:
      <<: *spec
      containers: [{name: web, image: "web:latest"}]
  causes:
  - {field: "spec.containers[0].image", rule: not-latest}

- name: a digest pins even latest
  object:
    <<: *pod
    spec:
      <<: *spec
      containers: [{name: web, image: "web:latest@sha256:4f8b42c24f8b42c24f8b42c24f8b42c24f8b42c24f8b42c24f8b42c24f8b42c2"}]
