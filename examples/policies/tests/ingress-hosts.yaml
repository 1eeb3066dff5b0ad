apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: ingress-hosts
cases:
- name: Ingresses of one namespace share a host
  with:
  - &shop
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web, namespace: shop}
    spec: {rules: [{host: shop.example.com}]}
  object:
    <<: *shop
    metadata: {name: api, namespace: shop}

- name: another namespace cannot take it
  with: [*shop]
  object:
    <<: *shop
    metadata: {name: web, namespace: billing}
    spec: {rules: [{host: billing.example.com}, {host: shop.example.com}]}
  causes:
  - {field: "spec.rules[1].host", reason: Duplicate}

- name: nor catch it without naming it
  object:
    <<: *shop
    spec: {rules: [{host: "*.example.com"}, {}]}
  causes:
  - {field: "spec.rules[0].host", rule: no-wildcard}
  - {field: "spec.rules[1].host", rule: named-host}
