apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: required-labels
cases:
- name: both labels
  with: &settings
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: fieldgate-library, namespace: kube-system}, data: {required-labels: "team"}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {fieldgate.dev/required-labels: "cost-center"}}}
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop, labels: {team: shop, cost-center: "42"}}
    spec: &spec
      containers:
      - &web
        name: web
        image: registry.example.com/web:1.4

- name: an empty label is none
  with: *settings
  object: &unlabelled
    <<: *pod
    metadata: {name: web, namespace: shop, labels: {team: ""}}
  causes:
  - {field: metadata, rule: present, message: "must have the labels team, cost-center"}

- name: without a list, nothing is required
  object: *unlabelled
