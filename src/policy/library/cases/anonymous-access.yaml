apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: anonymous-access
cases:
- name: a team
  object: &good
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: viewers}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    subjects:
    - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "shop"}

- name: anybody
  object:
    <<: *good
    subjects:
    - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:unauthenticated"}
  causes:
  - {field: "subjects[0].name", rule: no-binding}
