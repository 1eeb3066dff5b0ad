apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: rbac-wildcards
cases:
- name: all is named
  object: &good
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: reader}
    rules: [{apiGroups: [apps], resources: [deployments], verbs: [get, list]}]

- name: every verb
  object:
    <<: *good
    rules: [{apiGroups: [apps], resources: [deployments], verbs: ["*"]}]
  causes:
  - {field: "rules[0].verbs[0]", rule: verbs}

- name: everything
  object: &wide
    <<: *good
    kind: ClusterRole
    rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get]}]
  causes:
  - {field: "rules[0].apiGroups[0]", rule: resources}
  - {field: "rules[0].resources[0]", rule: resources}

- name: the API server keeps its own roles
  userInfo: {username: "system:apiserver"}
  object: *wide
