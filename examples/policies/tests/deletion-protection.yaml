apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: deletion-protection
cases:
- name: the label can be set
  object: &protected
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop, labels: {protected: "true"}}

- name: it stops a deletion
  operation: DELETE
  object: *protected
  causes:
  - {field: "metadata.labels[protected]", reason: Forbidden}

- name: but not by the break-glass group
  operation: DELETE
  object: *protected
  userInfo: {username: on-call, groups: [break-glass]}

- name: without it the object can go
  operation: DELETE
  object:
    <<: *protected
    metadata: {name: shop}
