apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: cluster-admin
cases:
- name: a narrower role
  object: &good
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: on-call}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    subjects:
    - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "on-call"}

- name: cluster-admin
  object: &admin
    <<: *good
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
  causes:
  - {field: "subjects[0]", rule: no-binding}

- name: a stored binding gains no subject
  oldObject: *admin
  object:
    <<: *admin
    subjects:
    - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "interns"}
    - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "on-call"}
  causes:
  - {field: "subjects[0]", rule: no-binding}
