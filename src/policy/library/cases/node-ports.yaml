apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: node-ports
cases:
- name: inside the cluster
  object: &good
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec: {ports: [{port: 80}]}

- name: on every node
  object:
    <<: *good
    spec: {type: NodePort, ports: [{port: 80}]}
  causes:
  - {field: spec.type, rule: type}
