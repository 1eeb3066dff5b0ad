apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: growing-volumes
cases:
- name: a smaller number in a larger unit is growth
  oldObject: &good
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 900Gi}}}
  object:
    <<: *good
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Ti}}}

- name: a larger number in a smaller unit is not
  oldObject: *good
  object:
    <<: *good
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 950G}}}
  causes:
  - {field: "spec.resources.requests[storage]", rule: size}
