apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: deletion-protection
cases:
- name: without the label it can go
  operation: DELETE
  object: &good
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop}

- name: the label stops a deletion
  operation: DELETE
  object: &protected
    <<: *good
    metadata: {name: shop, labels: {protected: "true"}}
  causes:
  - {field: "metadata.labels[protected]", rule: protected}

- name: the label can be removed
  oldObject: *protected
  object: *good
