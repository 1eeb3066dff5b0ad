apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: image-digests
cases:
- name: a tag and a digest
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: &spec
      containers:
      - &web
        name: web
        image: web:1.4@sha256:4f8b42c24f8b42c24f8b42c24f8b42c24f8b42c24f8b42c24f8b42c24f8b42c2

- name: only a tag
  object:
    <<: *pod
    spec:
      <<: *spec
      containers: [{name: web, image: "web:1.4"}]
  causes:
  - {field: "spec.containers[0].image", rule: pinned}
