apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: default-namespace
cases:
- name: a team's namespace
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec: &spec
      containers:
      - &web
        name: web
        image: registry.example.com/web:1.4

- name: no namespace is named
  object: &stray
    <<: *pod
    metadata: {name: web}
  causes:
  - {field: spec, rule: not-default}

- name: what is there already can be edited
  oldObject: *stray
  object:
    <<: *stray
    spec: {containers: [{name: web, image: "registry.example.com/web:1.5"}]}
