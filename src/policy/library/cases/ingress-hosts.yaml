apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: ingress-hosts
cases:
- name: Ingresses of one namespace share a host
  with:
  - &good
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web, namespace: shop}
    spec: {rules: [{host: shop.example.com}]}
  object:
    <<: *good
    metadata: {name: api, namespace: shop}

- name: another namespace cannot take it
  with: [*good]
  object:
    <<: *good
    metadata: {name: web, namespace: billing}
    spec: {rules: [{host: billing.example.com}, {host: shop.example.com}]}
  causes:
  - {field: "spec.rules[1].host", rule: own-host}

- name: nor catch it with a wildcard
  object:
    <<: *good
    spec: {rules: [{host: "*.example.com"}]}
  causes:
  - {field: "spec.rules[0].host", rule: no-wildcard}

- name: nor by naming no host
  object:
    <<: *good
    spec: {rules: [{}]}
  causes:
  - {field: "spec.rules[0].host", rule: named-host}
