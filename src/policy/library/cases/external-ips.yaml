apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: external-ips
cases:
- name: listed addresses
  with: &settings
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: fieldgate-library, namespace: kube-system}, data: {allowed-external-ips: "192.0.2.10"}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {fieldgate.dev/allowed-external-ips: "192.0.2.20"}}}
  object: &good
    apiVersion: v1
    kind: Service
    metadata: {name: web, namespace: shop}
    spec: {externalIPs: [192.0.2.10, 192.0.2.20], ports: [{port: 80}]}

- name: somebody else's address
  with: *settings
  object:
    <<: *good
    spec: {externalIPs: [192.0.2.1], ports: [{port: 80}]}
  causes:
  - {field: "spec.externalIPs[0]", rule: listed}
