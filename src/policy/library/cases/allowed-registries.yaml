apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: allowed-registries
cases:
- name: the cluster's registry
  with: &settings
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: fieldgate-library, namespace: kube-system}, data: {allowed-registries: "registry.example.com"}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {fieldgate.dev/allowed-registries: "images.example.org/shop/, mirror.example.org/shop"}}}
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec: &spec
      containers:
      - &web
        name: web
        image: registry.example.com/web:1.4

- name: the team's own
  with: *settings
  object:
    <<: *pod
    spec:
      <<: *spec
      containers: [{name: web, image: "images.example.org/shop/web:1.4"}]

- name: a name that only starts like a listed one
  with: *settings
  object:
    <<: *pod
    spec:
      <<: *spec
      containers: [{name: web, image: "registry.example.com.example.net/web:1.4"}]
  causes:
  - {field: "spec.containers[0].image", rule: listed, message: "[registry.example.com, images.example.org/shop/, mirror.example.org/shop]"}

- name: without a list, nothing is allowed
  object: *pod
  causes:
  - {field: "spec.containers[0].image", rule: listed}
