apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: growing-volumes
cases:
- name: a smaller number in a larger unit is growth
  oldObject: &claim
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {resources: {requests: {storage: 900Gi}}}
  object:
    <<: *claim
    spec: {resources: {requests: {storage: 1Ti}}}

- name: a larger number in a smaller unit is not
  oldObject: *claim
  object:
    <<: *claim
    spec: {resources: {requests: {storage: 950G}}}
  causes:
  - {field: "spec.resources.requests[storage]", reason: Forbidden, message: may only increase}

- name: past the limit
  object:
    <<: *claim
    spec: {resources: {requests: {storage: 4097Gi}}}
  causes:
  - {field: "spec.resources.requests[storage]", reason: Invalid}
